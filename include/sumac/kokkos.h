/** @file
 * The C side of sumac/kokkos.hpp, which is what an application includes.
 */
#ifndef SUMAC_KOKKOS_H
#define SUMAC_KOKKOS_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** The table of functions through which sumac calls Kokkos. */
typedef struct sumac_kokkos_shim sumac_kokkos_shim;
/** The portable kernels for some physics, as sumac-kokkos-physics writes them. */
typedef struct sumac_kokkos_kernels sumac_kokkos_kernels;

/** Which kernels a Kokkos device runs. */
typedef enum {
    SUMAC_KOKKOS_AUTO = 0,    /**< the tuned kernels on host and CUDA spaces, the portable ones elsewhere */
    SUMAC_KOKKOS_PORTABLE = 1 /**< the portable ones on any space */
} sumac_kokkos_choice;

/** This function alone is in the library sumac_kokkos. An application that links it shares one Kokkos with
 * sumac. */
SUMAC_API const sumac_kokkos_shim *sumac_kokkos_get_shim(void);

/** For sumac_device_open_kokkos. */
typedef struct {
    size_t size;
    const sumac_kokkos_shim *shim; /**< default: load the library sumac_kokkos */
    const void *space; /**< a Kokkos::DefaultExecutionSpace, which is copied; default: the default instance */
    sumac_kokkos_choice choice;
    const sumac_kokkos_kernels *kernels; /**< for physics beside the built-in ones */
} sumac_kokkos_options;
#define SUMAC_KOKKOS(...) SUMAC_OPTIONS(sumac_kokkos_options, __VA_ARGS__)

/** Joins a running Kokkos, and the device must then be destroyed before the application ends that. Otherwise
 * starts one, which ends with the process. */
SUMAC_API sumac_status sumac_device_open_kokkos(const sumac_kokkos_options *options, sumac_device **device);

/** sumac_vector_wrap for a View of `length` entries within `span`; it is refused unless they are equal. */
SUMAC_API sumac_status sumac_kokkos_wrap(sumac_device *device, void *data, int64_t length, int64_t span,
                                         sumac_precision precision, sumac_vector **vector);

SUMAC_END_C

#endif
