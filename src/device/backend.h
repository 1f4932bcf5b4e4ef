/* What a back end provides. Only the files of device/ see this. */
#pragma once

#include <pthread.h>

#include "device/device.h"

/** The sizes that these functions get are positive, and the pointers are not NULL unless stated. A back end
 *  without streams or state leaves out `close`, `wait`, `order_streams` and `check_pointer`. */
typedef struct {
    const char *name;
    device_kind kind;

    /** Fills the device's name, description, memory and state. `close` follows even if it fails. */
    sumac_status (*open)(sumac_device *device, int index);
    void (*close)(sumac_device *device);
    sumac_status (*wait)(sumac_device *device);
    /** Later work on `then`, a stream of `device`, waits for all that is now on `first`, one of `other`. */
    sumac_status (*order_streams)(sumac_device *other, void *first, sumac_device *device, void *then);

    sumac_status (*allocate)(sumac_device *device, int64_t bytes, void **data);
    void (*free)(sumac_device *device, void *data);
    sumac_status (*check_pointer)(const sumac_device *device, const void *data, int64_t bytes,
                                  const char *what);

    /** Optional: allocates an array together with host memory for filling it. `free` releases both, until
     *  `commit` has succeeded, which replaces `data`, the host memory, by the array. */
    sumac_status (*mirror)(sumac_device *device, int64_t bytes, void **host);
    sumac_status (*commit)(sumac_device *device, void **data);

    /** Enqueues a copy or, if `from` is NULL, a fill with zeros. */
    sumac_status (*copy)(sumac_device *device, void *to, const void *from, int64_t bytes);
    /** Optional: enqueues a copy to the host or from it. Without this, `copy` does that too. */
    sumac_status (*copy_across)(sumac_device *device, bool to_host, void *to, const void *from,
                                int64_t bytes);
} device_backend;

struct sumac_device {
    owners owners;
    device_backend backend;       /* a copy, since Kokkos replaces some of the functions */
    void *stream;                 /* borrowed */
    void *state;                  /* the back end's own */
    int index;                    /* among the back end's devices */
    struct kokkos_device *kokkos; /* NULL on other back ends */
    char name[32];
    char description[256];
    char note[512];
    int64_t memory;
    _Atomic int64_t bytes_in_use;
    _Atomic int64_t copies;
    int fork_depth;       /* of the process that opened it */
    pthread_mutex_t lock; /* of the workspace */
    device_workspace workspace;
    device_ranks ranks;
};

extern const device_backend host_backend, cuda_backend, pinned_backend;

sumac_status device_open_backend(const device_backend *backend, int index, sumac_device **out);

/** Ordinary host memory, aligned to 64 bytes, to release with free(). `held` bytes are known to be taken. */
sumac_status host_allocate(int64_t bytes, int64_t held, void **data);

sumac_status host_open(sumac_device *device, int index);
sumac_status host_copy(sumac_device *device, void *to, const void *from, int64_t bytes);

sumac_status cuda_count_devices(int *count);
