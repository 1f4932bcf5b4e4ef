/** @file
 * The place where vectors live and operators run.
 */
#ifndef SUMAC_DEVICE_H
#define SUMAC_DEVICE_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** Opens "cpu", "cuda", "cuda:N", "kokkos", "kokkos:portable" or "auto", which alone falls back to the CPU.
 *  "pinned" is the CPU with page-locked memory, to and from which a GPU copies without waiting. */
SUMAC_API sumac_status sumac_device_open(const char *name, sumac_device **device);
SUMAC_API void sumac_device_destroy(sumac_device *device);

/** What sumac_device_get_info fills. */
typedef struct {
    size_t size;
    const char *backend;     /**< "cpu", "cuda" or "kokkos" */
    const char *name;        /**< what opens this device again, such as "cuda:0" */
    const char *description; /**< the hardware, for people */
    const char *note;        /**< why "auto" took the CPU; otherwise empty */
    int64_t memory;          /**< bytes in all */
    int64_t bytes_in_use;    /**< by this handle's arrays and vectors */
    int64_t copies;          /**< to the device, through this handle, so far */
    int gpu;                 /**< the number of the GPU whose memory this is; -1 for the host's */
    void *stream;            /**< the one that work is enqueued on; NULL for the default, and on the CPU */
} sumac_device_info;

/** The strings live as long as the device. */
SUMAC_API sumac_status sumac_device_get_info(const sumac_device *device, sumac_device_info *info);

/** How many GPUs "cuda:N" can name. Fails, and says what is missing, if CUDA cannot be used at all. */
SUMAC_API sumac_status sumac_device_count_gpus(int *count);

/** Later work is enqueued on this borrowed cudaStream_t or CUstream. At first, and after NULL, that is the
 *  default stream. Work on the stream before it is not waited for. The CPU takes only NULL. The calls on one
 * handle share scratch memory, so open a handle for each stream that runs at the same time as others. */
SUMAC_API sumac_status sumac_device_set_stream(sumac_device *device, void *stream);

/** Later work on the stream `then` starts after the work that is now on `first`, with no wait on the host.
 * Both are streams of the device's GPU, or NULL for the default one. The CPU takes only NULL. */
SUMAC_API sumac_status sumac_device_order_streams(sumac_device *device, void *first, void *then);

/** Waits for the work on the device's stream. */
SUMAC_API sumac_status sumac_device_wait(sumac_device *device);

SUMAC_END_C

#endif
