/* The stand-in driver's entry point, its GPUs and their contexts. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/cuda/driver.h"
#include "emulator/emulator.h"
#include "support/driver.h"

enum {
    DEEPEST_STACK = 16
};

struct CUctx_st {
    int owners;
};

static struct CUctx_st contexts[MOST_GPUS];
static _Thread_local CUcontext stack[DEEPEST_STACK];
static _Thread_local int depth;
static char fault_message[512];
static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

int lock(void)
{
    return pthread_mutex_lock(&mutex);
}

void unlock(const int *held)
{
    pthread_mutex_unlock(&mutex);
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory) abort();
    return memory;
}

int64_t read_setting(const char *variable, int64_t otherwise)
{
    const char *text = getenv(variable);
    return text && *text ? strtoll(text, NULL, 10) : otherwise;
}

void fault(const char *format, ...)
{
    if (has_fault()) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault_message, sizeof fault_message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "emulator: %s\n", fault_message);
}

bool has_fault(void)
{
    return *fault_message;
}

CUresult context_status(void)
{
    if (!depth || !stack[depth - 1]->owners) return CUDA_ERROR_INVALID_CONTEXT;
    return has_fault() ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

int current_gpu(void)
{
    return (int)(stack[depth - 1] - contexts);
}

static int architecture(void)
{
    return (int)SETTING("ARCH", 90);
}

int shared_memory_limit(void)
{
    return (architecture() >= 90 ? 227 : architecture() == 80 ? 163 : 99) * 1024;
}

CUresult cuInit(unsigned Flags)
{
    return SETTING("GPUS", 2) ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = (int)SETTING("DRIVER", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    switch (error) {
    case CUDA_ERROR_LAUNCH_FAILED:
        *pStr = fault_message;
        break;
    case CUDA_ERROR_NO_DEVICE:
        *pStr = "no CUDA-capable device is detected";
        break;
    case CUDA_ERROR_OUT_OF_MEMORY:
        *pStr = "out of memory";
        break;
    case CUDA_ERROR_INVALID_CONTEXT:
        *pStr = "no context is current, or the wrong one";
        break;
    case CUDA_ERROR_INVALID_HANDLE:
        *pStr = "a stream or kernel is gone, or belongs to another GPU";
        break;
    case CUDA_ERROR_NOT_FOUND:
        *pStr = "named symbol not found";
        break;
    case CUDA_ERROR_NOT_SUPPORTED:
        *pStr = "the emulator cannot run a real cubin";
        break;
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
        *pStr = "not permitted while a graph is captured";
        break;
    default:
        *pStr = "invalid argument";
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = (int)(SETTING("GPUS", 2) < MOST_GPUS ? SETTING("GPUS", 2) : MOST_GPUS);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    int count = 0;
    cuDeviceGetCount(&count);
    *device = ordinal;
    return ordinal >= 0 && ordinal < count ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, (size_t)len, "emulated GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    switch (attrib) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *pi = architecture() / 10;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *pi = architecture() % 10;
        break;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *pi = 4;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
        *pi = shared_memory_limit();
        break;
    default:
        return CUDA_ERROR_INVALID_VALUE;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    LOCKED;
    *pctx = &contexts[dev];
    contexts[dev].owners++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    LOCKED;
    if (!contexts[dev].owners) return CUDA_ERROR_INVALID_CONTEXT;
    contexts[dev].owners--;
    int owners = 0;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++) owners += contexts[gpu].owners;
    if (!owners) *fault_message = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    if (!ctx || depth == DEEPEST_STACK) return CUDA_ERROR_INVALID_CONTEXT;
    stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
    *pctx = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = depth ? stack[depth - 1] : NULL;
    return CUDA_SUCCESS;
}

#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags);

/* The conditional makes the compiler check that a version's signature is that of the function in cuda.h. */
CUresult cuGetProcAddress(const char *symbol, void **pfn, int cudaVersion, cuuint64_t flags)
{
    static const struct {
        const char *name;
        int version;
        void *function;
    } known[] = {
#define ENTRY(name, version) {"cu" #name, version, (void *)(1 ? cu##name : (PFN_cu##name##_v##version)0)},
        DRIVER_FUNCTIONS(ENTRY) TEST_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    *pfn = NULL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (!strcmp(symbol, known[i].name) && cudaVersion == known[i].version &&
            cudaVersion <= SETTING("DRIVER", CUDA_VERSION))
            *pfn = known[i].function;
    return CUDA_SUCCESS;
}
