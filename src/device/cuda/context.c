#include "device/cuda/context.h"

sumac_status cuda_count_devices(int *count)
{
    const sumac_status status = driver_load();
    return status ? status : driver_check(driver->DeviceGetCount(count), "count the GPUs");
}

sumac_status context_open(sumac_device *device, int index)
{
    int count = 0;
    sumac_status status = cuda_count_devices(&count);
    if (status) return status;
    if (index >= count)
        return FAIL(SUMAC_ERROR_DEVICE, "there is no GPU %d: CUDA sees %d, numbered from 0", index, count);
    cuda_context *gpu = NULL;
    status = ALLOCATE(gpu, 1);
    if (!status) status = driver_check(driver->DeviceGet(&gpu->handle, index), "find the GPU");
    if (!status)
        status = driver_check(driver->DevicePrimaryCtxRetain(&gpu->context, gpu->handle), "open the GPU");
    if (status)
        free(gpu);
    else
        device->state = gpu;
    return status;
}

void context_close(sumac_device *device)
{
    cuda_context *gpu = context_of(device);
    if (!gpu) return;
    kept_kernels_free(device);
    (void)driver->DevicePrimaryCtxRelease(gpu->handle);
    free(gpu);
}

sumac_status cuda_enter(sumac_device *device)
{
    return driver_check(driver->CtxPushCurrent(context_of(device)->context), "enter the GPU's context");
}

void cuda_leave(sumac_device *device)
{
    (void)device;
    CUcontext popped = NULL;
    (void)driver->CtxPopCurrent(&popped);
}

sumac_status context_leave_with(sumac_device *device, CUresult result, const char *action)
{
    cuda_leave(device);
    return driver_check(result, action);
}

/* This runs during the clean-up of failed calls, so it leaves the thread's message alone. */
bool context_enter_idle(sumac_device *device)
{
    if (driver->CtxPushCurrent(context_of(device)->context)) return false;
    (void)driver->CtxSynchronize();
    return true;
}

cuda_properties cuda_get_properties(const sumac_device *device)
{
    return context_of(device)->properties;
}
