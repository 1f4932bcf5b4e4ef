/* Memory, copies and ordering on a device. Work is ordered on the device's stream. */
#pragma once

#include <sumac/device.h>

#include "core/memory.h"

/** Only device/, kernels/ and linalg/ may ask for this. */
typedef enum {
    DEVICE_HOST,
    DEVICE_CUDA
} device_kind;

device_kind device_get_kind(const sumac_device *device);

/** Adds an owner, who calls sumac_device_destroy. */
sumac_device *device_retain(sumac_device *device);

/** Such as "cpu" or "cuda:0". */
const char *device_name(const sumac_device *device);

/** Whether memory of one is memory of the other: two handles may name one device. */
bool device_same_memory(const sumac_device *a, const sumac_device *b);

/** Zeroed means empty. */
typedef struct {
    void *data; /* owned; aligned to 64 bytes; NULL if bytes is 0 */
    int64_t bytes;
} device_array;

/** The contents are undefined. */
sumac_status device_allocate(sumac_device *device, int64_t bytes, device_array *array);
/** Safe while enqueued work still uses the array. Leaves it empty. */
void device_free(sumac_device *device, device_array *array);

/** Host memory that threads fill, and that then becomes a device array. Zeroed means empty. */
typedef struct {
    void *host; /* owned; aligned to 64 bytes; contents undefined at first; NULL if bytes is 0 */
    int64_t bytes;
} device_mirror;

sumac_status device_mirror_create(sumac_device *device, int64_t bytes, device_mirror *mirror);
/** One counted copy, unless the mirror is empty; on the host the mirror becomes the array. Leaves the mirror
 *  empty, also on failure. */
sumac_status device_mirror_commit(sumac_device *device, device_mirror *mirror, device_array *array);
void device_mirror_free(sumac_device *device, device_mirror *mirror);

/** A counted copy from the host; `from` is free on return. */
sumac_status device_upload(sumac_device *device, void *to, const void *from, int64_t bytes);
/** A copy to the host, complete on return. */
sumac_status device_download(sumac_device *device, void *to, const void *from, int64_t bytes);
/** These two only enqueue. */
sumac_status device_copy(sumac_device *device, void *to, const void *from, int64_t bytes);
sumac_status device_zero(sumac_device *device, void *to, int64_t bytes);

/** How many counted copies this handle has made. */
int64_t device_copy_count(const sumac_device *device);

/** Refuses a caller's array, called `what`, that is NULL, not aligned to `alignment` or, as far as the driver
 *  can tell, not `bytes` of this device's memory. It neither waits nor disturbs a graph capture. */
sumac_status device_check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  size_t alignment, const char *what);
