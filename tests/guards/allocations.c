#include "guards/allocations.h"

#include <errno.h>
#include <fcntl.h>
#include <hdf5.h>
#include <stdlib.h>

enum {
    MOST_DESCRIPTORS = 128
};

static _Atomic int64_t on_host, on_gpu, number, bytes_so_far;
static int64_t failing_number;
static bool host_is_numbered = true;

static bool is_refused(size_t bytes)
{
    bytes_so_far += (int64_t)bytes;
    return ++number == failing_number;
}

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
void __real_free(void *memory);
__typeof__(__real_calloc) __wrap_calloc;
__typeof__(__real_realloc) __wrap_realloc;
__typeof__(__real_posix_memalign) __wrap_posix_memalign;
__typeof__(__real_free) __wrap_free;

void *__wrap_calloc(size_t count, size_t size)
{
    void *memory = host_is_numbered && is_refused(count * size) ? NULL : __real_calloc(count, size);
    on_host += memory != NULL;
    return memory;
}

void *__wrap_realloc(void *memory, size_t size)
{
    const bool is_new = !memory;
    void *moved = host_is_numbered && is_refused(size) ? NULL : __real_realloc(memory, size);
    on_host += moved && is_new;
    return moved;
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size)
{
    const int error =
        host_is_numbered && is_refused(size) ? ENOMEM : __real_posix_memalign(memory, alignment, size);
    on_host += !error;
    return error;
}

void __wrap_free(void *memory)
{
    on_host -= memory != NULL;
    __real_free(memory);
}

#ifdef SUMAC_TOOLKIT

#include "device/cuda/driver.h"

static cuda_driver real;

static CUresult count(CUresult result, int change)
{
    if (!result) on_gpu += change;
    return result;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes)
{
    return is_refused(bytes) ? CUDA_ERROR_OUT_OF_MEMORY : count(real.MemAlloc(address, bytes), 1);
}

static CUresult release(CUdeviceptr address)
{
    return count(real.MemFree(address), -1);
}

static CUresult allocate_pinned(void **memory, size_t bytes, unsigned flags)
{
    return is_refused(bytes) ? CUDA_ERROR_OUT_OF_MEMORY : count(real.MemHostAlloc(memory, bytes, flags), 1);
}

static CUresult release_pinned(void *memory)
{
    return count(real.MemFreeHost(memory), -1);
}

static CUresult load(CUmodule *module, const void *image)
{
    return is_refused(0) ? CUDA_ERROR_OUT_OF_MEMORY : count(real.ModuleLoadData(module, image), 1);
}

static CUresult unload(CUmodule module)
{
    return count(real.ModuleUnload(module), -1);
}

static CUresult retain(CUcontext *context, CUdevice gpu)
{
    return is_refused(0) ? CUDA_ERROR_OUT_OF_MEMORY : count(real.DevicePrimaryCtxRetain(context, gpu), 1);
}

static CUresult let_go(CUdevice gpu)
{
    return count(real.DevicePrimaryCtxRelease(gpu), -1);
}

void allocations_watch_gpu(void)
{
    cuda_driver *table = (cuda_driver *)driver;
    real = *table;
    table->MemAlloc = allocate;
    table->MemFree = release;
    table->MemHostAlloc = allocate_pinned;
    table->MemFreeHost = release_pinned;
    table->ModuleLoadData = load;
    table->ModuleUnload = unload;
    table->DevicePrimaryCtxRetain = retain;
    table->DevicePrimaryCtxRelease = let_go;
}

#else

void allocations_watch_gpu(void)
{
}

#endif

void allocations_number_host(bool numbered)
{
    host_is_numbered = numbered;
}

void allocations_start(int64_t failing)
{
    number = bytes_so_far = 0;
    failing_number = failing;
}

void allocations_stop(int64_t *count, int64_t *bytes)
{
    failing_number = 0;
    *count = number;
    *bytes = bytes_so_far;
}

holdings allocations_held(void)
{
    holdings held = {on_host, on_gpu, 0, H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL)};
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        held.descriptors += fcntl(descriptor, F_GETFD) >= 0;
    return held;
}
