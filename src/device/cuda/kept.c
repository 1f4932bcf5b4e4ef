/* Kernels that no object owns. A device keeps them, so that a second launch neither loads nor waits. */
#include "device/cuda/context.h"

struct kept_kernel {
    kept_kernel *next; /* the most recently used comes first */
    cache_key key;
    cuda_module *module;
    cuda_kernel kernel;
    bool captured; /* a graph may launch it at any time */
};

static void discard(sumac_device *device, kept_kernel **link)
{
    kept_kernel *kept = *link;
    *link = kept->next;
    cuda_module_destroy(device, kept->module);
    free(kept);
}

/* Leaves room for one more. */
static void discard_oldest(sumac_device *device)
{
    int count = 0;
    for (kept_kernel **link = &context_of(device)->kept; *link;)
        if (!(*link)->captured && ++count >= CUDA_KEPT_KERNELS)
            discard(device, link);
        else
            link = &(*link)->next;
}

static sumac_status load(sumac_device *device, const kernel_text *text, kept_kernel **out)
{
    discard_oldest(device);
    sumac_status status = ALLOCATE(*out, 1);
    if (status) return status;
    status = cuda_module_create(device, text->text, text->embedded, NULL, &(*out)->module);
    if (!status)
        status = cuda_kernel_find(device, (*out)->module, text->name, text->threads, 0, &(*out)->kernel);
    if (status) discard(device, out);
    return status;
}

/* Makes it the first of the list. */
static sumac_status find(sumac_device *device, const kernel_text *text)
{
    cache_key key = {0};
    cache_key_add(&key, text->text);
    cache_key_add(&key, text->name);
    kept_kernel **first = &context_of(device)->kept, **link = first;
    while (*link && !XXH128_isEqual((*link)->key, key)) link = &(*link)->next;
    kept_kernel *kept = *link;
    if (kept) *link = kept->next;
    const sumac_status status = kept ? SUMAC_OK : load(device, text, &kept);
    if (status) return status;
    kept->key = key;
    kept->next = *first;
    *first = kept;
    return SUMAC_OK;
}

sumac_status cuda_launch_text(sumac_device *device, const kernel_text *text, int64_t blocks,
                              const void *argument)
{
    device_workspace *workspace = NULL;
    sumac_status status = device_lock_workspace(device, &workspace);
    if (status) return status;
    status = find(device, text);
    if (!status) status = cuda_enter(device);
    if (!status) {
        const cuda_context *gpu = context_of(device);
        CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
        status = driver_check(driver->StreamIsCapturing(device->stream, &capture), "use the stream");
        gpu->kept->captured |= !status && capture != CU_STREAM_CAPTURE_STATUS_NONE;
        if (!status) status = cuda_launch(device, &gpu->kept->kernel, blocks, false, argument);
        cuda_leave(device);
    }
    device_unlock_workspace(device);
    return status;
}

void kept_kernels_free(sumac_device *device)
{
    while (context_of(device)->kept) discard(device, &context_of(device)->kept);
}
