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

/** As sumac_device_open, but a name without a number takes the GPU `place` modulo the number of GPUs. */
sumac_status device_open_at(const char *name, int place, sumac_device **device);

/** What comm/ keeps with a device whose vectors span ranks; zeroed in any other. */
typedef struct {
    sumac_comm *comm;
    void (*release)(sumac_comm *comm); /* when the device closes */
} device_ranks;

device_ranks *device_ranks_of(const sumac_device *device);

/** Opens the host memory through which a GPU's messages pass. */
sumac_status device_open_staging(const sumac_device *gpu, sumac_device **staging);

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
/** Copies the mirror to a new array, which device_copies counts unless it is empty; on the host the mirror
 * becomes the array. Leaves the mirror empty, also on failure. */
sumac_status device_mirror_commit(sumac_device *device, device_mirror *mirror, device_array *array);
void device_mirror_free(sumac_device *device, device_mirror *mirror);

/** A copy from the host, which is counted too; `from` is free on return. */
sumac_status device_upload(sumac_device *device, void *to, const void *from, int64_t bytes);
/** A copy to the host, complete on return. */
sumac_status device_download(sumac_device *device, void *to, const void *from, int64_t bytes);
/** These two only enqueue. */
sumac_status device_copy(sumac_device *device, void *to, const void *from, int64_t bytes);
sumac_status device_zero(sumac_device *device, void *to, int64_t bytes);

/** Later work on `device` starts after the work that is now enqueued on `other`. */
sumac_status device_follow(sumac_device *device, sumac_device *other);
/** Enqueues a copy between any two devices, after the pending work of both and before their later work. Host
 *  memory is in use until the other device has been waited for. */
sumac_status device_transfer(sumac_device *target, void *to, sumac_device *source, const void *from,
                             int64_t bytes);

/** How many counted copies this handle has made. */
int64_t device_copy_count(const sumac_device *device);

/** Refuses a caller's array, called `what`, that is NULL, not aligned to `alignment` or, as far as the driver
 *  can tell, not `bytes` of this device's memory. It neither waits nor disturbs a graph capture. */
sumac_status device_check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  size_t alignment, const char *what);

enum {
    DEVICE_SCRATCH_BYTES = 16 << 20
};

/** What linalg/ keeps with a device between calls. It does not count as bytes in use. */
typedef struct {
    /* DEVICE_SCRATCH_BYTES of the device's memory; it never moves, so a graph may refer to it. */
    void *scratch;
    void *state; /* NULL at first; if set, it goes to `release` when the device closes */
    void (*release)(sumac_device *device, void *state);
} device_workspace;

/** On success the calling thread holds the workspace until it unlocks it. Locks nest. The first call
 * allocates. */
sumac_status device_lock_workspace(sumac_device *device, device_workspace **workspace);
void device_unlock_workspace(sumac_device *device);
