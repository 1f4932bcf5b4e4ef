/* A Kokkos device is the CPU or a GPU with Kokkos's memory and stream. */
#pragma once

#include "device/device.h"
#include "device/kokkos/shim.h"

typedef struct kokkos_device {
    const sumac_kokkos_shim *shim;
    shim_space *space; /* owned */
    shim_facts facts;
    bool portable;
    const sumac_kokkos_kernels *kernels; /* the application's own, or NULL */
} kokkos_device;

/** NULL for a device of another back end. */
const kokkos_device *kokkos_of(const sumac_device *device);

static inline bool kokkos_is_portable(const sumac_device *device)
{
    return kokkos_of(device) && kokkos_of(device)->portable;
}

/** Passes on a status of the shim, with its message. */
sumac_status kokkos_check(sumac_status status, const shim_message *message);
