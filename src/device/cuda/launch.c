/* Modules, their kernels, and launches. A cuda_module is the driver's CUmodule. */
#include <inttypes.h>

#include "device/cuda/context.h"

enum {
    DEPENDENT_ARCHITECTURE = 90,
    DEPENDENT_DRIVER = 12030 /* the first that captures a dependent launch in a graph */
};

sumac_status cuda_module_create(sumac_device *device, const char *text, const source_file *embedded,
                                const source_file *generated, cuda_module **module)
{
    module_image image = {0};
    CUmodule loaded = NULL;
    sumac_status status = compiler_make_image(&context_of(device)->target, text, embedded, generated, &image);
    if (!status) status = cuda_enter(device);
    if (!status)
        status = context_leave_with(device, driver->ModuleLoadData(&loaded, image.bytes), "load kernels");
    free(image.bytes);
    *module = status ? NULL : (cuda_module *)loaded;
    return status;
}

void cuda_module_destroy(sumac_device *device, cuda_module *module)
{
    if (!module || !context_enter_idle(device)) return;
    (void)driver->ModuleUnload((CUmodule)module);
    cuda_leave(device);
}

static sumac_status fit_block(CUfunction function, int threads, int shared_bytes)
{
    const CUfunction_attribute shared_limit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    int most_threads = 0, most_shared = 0;
    CUresult result =
        driver->FuncGetAttribute(&most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (!result) result = driver->FuncGetAttribute(&most_shared, shared_limit, function);
    if (!result && shared_bytes > most_shared)
        result = driver->FuncSetAttribute(function, shared_limit, shared_bytes);
    if (!result && threads > most_threads)
        return FAIL(SUMAC_ERROR_LIMIT, "a thread block needs %d threads, and can have %d", threads,
                    most_threads);
    return driver_check(result, "reserve shared memory");
}

sumac_status cuda_kernel_find(sumac_device *device, cuda_module *module, const char *name, int threads,
                              int shared_bytes, cuda_kernel *kernel)
{
    *kernel = (cuda_kernel){0};
    const int most_shared = context_of(device)->properties.shared_bytes;
    if (shared_bytes > most_shared)
        return FAIL(SUMAC_ERROR_LIMIT,
                    "kernel %s: a thread block needs %d bytes of shared memory, and %s has %d", name,
                    shared_bytes, device->name, most_shared);
    sumac_status status = cuda_enter(device);
    if (status) return status;
    CUfunction function = NULL;
    status = driver_check(driver->ModuleGetFunction(&function, (CUmodule)module, name), "find it");
    if (!status) status = fit_block(function, threads, shared_bytes);
    cuda_leave(device);
    if (status) return FAIL(status, "kernel %s: %s", name, sumac_last_error());
    *kernel = (cuda_kernel){function, threads, shared_bytes};
    return SUMAC_OK;
}

sumac_status cuda_launch(sumac_device *device, const cuda_kernel *kernel, int64_t blocks, bool dependent,
                         const void *argument)
{
    if (!blocks) return SUMAC_OK;
    if (blocks < 0 || blocks > INT32_MAX)
        return FAIL(SUMAC_ERROR_LIMIT, "a launch cannot have %" PRId64 " thread blocks", blocks);
    const cuda_context *gpu = context_of(device);
    const bool overlaps = dependent && gpu->target.architecture >= DEPENDENT_ARCHITECTURE &&
                          driver->version >= DEPENDENT_DRIVER;
    CUlaunchAttribute overlap = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {
        .gridDimX = (unsigned)blocks,
        .gridDimY = 1,
        .gridDimZ = 1,
        .blockDimX = (unsigned)kernel->threads,
        .blockDimY = 1,
        .blockDimZ = 1,
        .sharedMemBytes = (unsigned)kernel->shared_bytes,
        .hStream = device->stream,
        .attrs = overlaps ? &overlap : NULL,
        .numAttrs = overlaps,
    };
    void *arguments[] = {(void *)argument};
    return driver_check(driver->LaunchKernelEx(&config, kernel->function, arguments, NULL),
                        "launch a kernel");
}
