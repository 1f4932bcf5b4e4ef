/* A GPU as a device: its memory and its stream. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "device/cuda/context.h"

static CUresult read_properties(CUdevice gpu, cuda_properties *out)
{
    const PFN_cuDeviceGetAttribute_v2000 ask = driver->DeviceGetAttribute;
    int major = 0, minor = 0;
    CUresult result = ask(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, gpu);
    if (!result) result = ask(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, gpu);
    if (!result) result = ask(&out->multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu);
    if (!result) result = ask(&out->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu);
    out->architecture = 10 * major + minor;
    return result;
}

static sumac_status open_gpu(sumac_device *device, int index)
{
    sumac_status status = context_open(device, index);
    if (status) return status;
    cuda_context *gpu = context_of(device);
    char model[128] = "";
    size_t memory = 0;
    CUresult result = read_properties(gpu->handle, &gpu->properties);
    if (!result) result = driver->DeviceGetName(model, sizeof model - 1, gpu->handle);
    if (!result) result = driver->DeviceTotalMem(&memory, gpu->handle);
    status = driver_check(result, "describe the GPU");
    device->memory = (int64_t)memory;
    (void)snprintf(device->name, sizeof device->name, "cuda:%d", index);
    (void)snprintf(device->description, sizeof device->description, "%s, sm_%d, %d multiprocessors", model,
                   gpu->properties.architecture, gpu->properties.multiprocessors);
    /* A GPU for which nothing can be compiled is of no use, and "auto" must learn that now. */
    if (!status) status = target_choose(gpu->properties.architecture, &gpu->target);
    gpu->properties.architecture = gpu->target.architecture;
    const size_t length = strlen(device->description);
    if (gpu->target.ptx)
        (void)snprintf(device->description + length, sizeof device->description - length,
                       ", through PTX for compute_%d from NVRTC %d.%d", gpu->target.architecture,
                       gpu->target.nvrtc.major, gpu->target.nvrtc.minor);
    return status;
}

static sumac_status wait_for_stream(sumac_device *device)
{
    const sumac_status status = cuda_enter(device);
    if (status) return status;
    return context_leave_with(device, driver->StreamSynchronize(device->stream), "finish its work");
}

static sumac_status order_streams(sumac_device *other, void *first, sumac_device *device, void *then)
{
    if (context_of(device)->context == context_of(other)->context && first == then) return SUMAC_OK;
    sumac_status status = cuda_enter(other);
    if (status) return status;
    CUevent event = NULL;
    CUresult result = driver->EventCreate(&event, CU_EVENT_DISABLE_TIMING);
    if (!result) result = driver->EventRecord(event, first);
    status = driver_check(result, "record an event");
    if (!status) status = cuda_enter(device);
    if (!status)
        status = context_leave_with(device, driver->StreamWaitEvent(then, event, 0), "order two streams");
    /* The driver keeps an event for as long as a stream waits for it. */
    if (event) (void)driver->EventDestroy(event);
    cuda_leave(other);
    return status;
}

static sumac_status allocate(sumac_device *device, int64_t bytes, void **data)
{
    const sumac_status status = cuda_enter(device);
    if (status) return status;
    CUdeviceptr address = 0;
    const CUresult result =
        bytes > device->memory ? CUDA_ERROR_OUT_OF_MEMORY : driver->MemAlloc(&address, (size_t)bytes);
    *data = result ? NULL : (void *)(uintptr_t)address;
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return context_leave_with(device, result, "allocate memory");
    size_t available = 0, total = 0;
    (void)driver->MemGetInfo(&available, &total);
    cuda_leave(device);
    return FAIL(SUMAC_ERROR_MEMORY,
                "out of device memory on %s: %.4g MB more are needed, and %.0f of %.0f MB are free",
                device->name, (double)bytes * 1e-6, (double)available * 1e-6, (double)device->memory * 1e-6);
}

static void release(sumac_device *device, void *data)
{
    if (!context_enter_idle(device)) return;
    (void)driver->MemFree((uintptr_t)data);
    cuda_leave(device);
}

/* The driver leaves zeros for memory that it does not know. */
typedef struct {
    unsigned type; /* a CUmemorytype */
    unsigned managed;
    int ordinal;
    CUdeviceptr on_device;
    CUdeviceptr start;
    size_t size;
} pointer_facts;

static sumac_status describe_pointer(sumac_device *device, CUdeviceptr address, pointer_facts *facts)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&facts->type,      &facts->managed, &facts->ordinal,
                       &facts->on_device, &facts->start,   &facts->size};
    const sumac_status status = cuda_enter(device);
    if (status) return status;
    const CUresult result =
        driver->PointerGetAttributes(sizeof asked / sizeof *asked, asked, answers, address);
    /* That is how a query of one attribute answers for memory that kernels cannot reach. */
    return context_leave_with(device, result == CUDA_ERROR_INVALID_VALUE ? CUDA_SUCCESS : result,
                              "look up a pointer");
}

static sumac_status check_pointer(const sumac_device *device, const void *data, int64_t bytes,
                                  const char *what)
{
    const CUdeviceptr address = (uintptr_t)data;
    pointer_facts facts = {0};
    const sumac_status status = describe_pointer((sumac_device *)device, address, &facts);
    if (status) return status;
    const bool on_a_gpu = facts.type == CU_MEMORYTYPE_DEVICE && !facts.managed;
    const bool mapped = facts.type == CU_MEMORYTYPE_HOST && facts.on_device == address;
    if (on_a_gpu && facts.ordinal != device->index)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s is memory of the device cuda:%d, not of %s", what,
                    facts.ordinal, device->name);
    if (!on_a_gpu && !facts.managed && !mapped)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "%s is not memory of the device %s: pass device, managed or mapped pinned memory", what,
                    device->name);
    const uint64_t offset = address - facts.start;
    if (offset < facts.size && (uint64_t)bytes > facts.size - offset)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "%s must have %" PRId64 " bytes, but its allocation ends after %" PRIu64, what, bytes,
                    facts.size - offset);
    return SUMAC_OK;
}

/* The driver finds the direction from the addresses, also for managed and mapped memory and between GPUs. */
static sumac_status copy(sumac_device *device, void *to, const void *from, int64_t bytes)
{
    const sumac_status status = cuda_enter(device);
    if (status) return status;
    const CUresult result =
        from ? driver->MemcpyAsync((uintptr_t)to, (uintptr_t)from, (size_t)bytes, device->stream)
             : driver->MemsetD8Async((uintptr_t)to, 0, (size_t)bytes, device->stream);
    return context_leave_with(device, result, from ? "copy memory" : "clear memory");
}

const device_backend cuda_backend = {
    .name = "cuda",
    .kind = DEVICE_CUDA,
    .open = open_gpu,
    .close = context_close,
    .wait = wait_for_stream,
    .order_streams = order_streams,
    .allocate = allocate,
    .free = release,
    .check_pointer = check_pointer,
    .copy = copy,
};
