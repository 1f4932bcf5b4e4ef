/* The functions of the CUDA driver that sumac calls. */
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include "core/status.h"

/* Each with the version that fixes its signature. */
#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(Init, 2000)                                                                                            \
    X(DriverGetVersion, 2020)                                                                                \
    X(GetErrorString, 6000)                                                                                  \
    X(DeviceGetCount, 2000)                                                                                  \
    X(DeviceGet, 2000)                                                                                       \
    X(DeviceGetName, 2000)                                                                                   \
    X(DeviceGetAttribute, 2000)                                                                              \
    X(DeviceTotalMem, 3020)                                                                                  \
    X(DevicePrimaryCtxRetain, 7000)                                                                          \
    X(DevicePrimaryCtxRelease, 11000)                                                                        \
    X(CtxPushCurrent, 4000)                                                                                  \
    X(CtxPopCurrent, 4000)                                                                                   \
    X(CtxSynchronize, 2000)                                                                                  \
    X(MemAlloc, 3020)                                                                                        \
    X(MemFree, 3020)                                                                                         \
    X(MemGetInfo, 3020)                                                                                      \
    X(MemHostAlloc, 2020)                                                                                    \
    X(MemFreeHost, 2000)                                                                                     \
    X(MemcpyAsync, 4000)                                                                                     \
    X(MemsetD8Async, 3020)                                                                                   \
    X(PointerGetAttributes, 7000)                                                                            \
    X(StreamSynchronize, 2000)                                                                               \
    X(StreamIsCapturing, 10000)                                                                              \
    X(StreamWaitEvent, 3020)                                                                                 \
    X(EventCreate, 2000)                                                                                     \
    X(EventRecord, 2000)                                                                                     \
    X(EventDestroy, 4000)                                                                                    \
    X(ModuleLoadData, 2000)                                                                                  \
    X(ModuleUnload, 2000)                                                                                    \
    X(ModuleGetFunction, 2000)                                                                               \
    X(FuncGetAttribute, 2020)                                                                                \
    X(FuncSetAttribute, 9000)                                                                                \
    X(LaunchKernelEx, 11060)

typedef struct {
    int version; /* 12040 for 12.4 */
    PFN_cuGetProcAddress_v11030 GetProcAddress;
#define DECLARE(name, version) PFN_cu##name##_v##version name;
    DRIVER_FUNCTIONS(DECLARE)
#undef DECLARE
} cuda_driver;

/** Valid, and constant, once driver_load has succeeded. */
extern const cuda_driver *const driver;

/** Loads and starts the driver on the first call. */
sumac_status driver_load(void);

/** The status for a result of the driver; a message says that `action`, such as "copy memory", failed. */
sumac_status driver_check(CUresult result, const char *action);
