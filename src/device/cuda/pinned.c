/* The CPU with page-locked memory, which every GPU can copy and map. */
#include <stdio.h>

#include "device/cuda/context.h"

static sumac_status open_pinned(sumac_device *device, int index)
{
    sumac_status status = context_open(device, index);
    if (!status) status = host_open(device, index);
    (void)snprintf(device->name, sizeof device->name, "pinned:%d", index);
    return status;
}

static sumac_status allocate(sumac_device *device, int64_t bytes, void **data)
{
    const sumac_status status = cuda_enter(device);
    if (status) return status;
    const unsigned flags = CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP;
    const bool fits = bytes <= device->memory - device->bytes_in_use;
    const CUresult result =
        fits ? driver->MemHostAlloc(data, (size_t)bytes, flags) : CUDA_ERROR_OUT_OF_MEMORY;
    if (result) *data = NULL;
    return context_leave_with(device, result, "allocate pinned host memory");
}

static void release(sumac_device *device, void *data)
{
    if (!context_enter_idle(device)) return;
    (void)driver->MemFreeHost(data);
    cuda_leave(device);
}

const device_backend pinned_backend = {
    .name = "cpu",
    .kind = DEVICE_HOST,
    .open = open_pinned,
    .close = context_close,
    .allocate = allocate,
    .free = release,
    .copy = host_copy,
};
