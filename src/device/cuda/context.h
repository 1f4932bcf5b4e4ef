/* What the files of the CUDA back end share about an open GPU. */
#pragma once

#include "device/backend.h"
#include "device/cuda/cache.h"
#include "device/cuda/driver.h"
#include "device/cuda/launch.h"
#include "device/cuda/target.h"

typedef struct kept_kernel kept_kernel;

/** The `state` of a CUDA device, and of pinned memory. */
typedef struct {
    CUdevice handle;
    CUcontext context; /* the primary one, retained: the runtime API and its users share it */
    cuda_properties properties;
    compile_target target;
    kept_kernel *kept; /* a list, owned, under the lock of the workspace */
} cuda_context;

static inline cuda_context *context_of(const sumac_device *device)
{
    return device->state;
}

/** Gives the device a state with the context of GPU `index`. */
sumac_status context_open(sumac_device *device, int index);
void context_close(sumac_device *device);

void kept_kernels_free(sumac_device *device);

/** What the driver loads for the sources of cuda_module_create. */
sumac_status compiler_make_image(const compile_target *target, const char *text, const source_file *embedded,
                                 const source_file *generated, module_image *image);

/** Leaves the context, and gives the status for the result of the call that was made in it. */
sumac_status context_leave_with(sumac_device *device, CUresult result, const char *action);

/** Enters the context once all its streams are idle, to release something that they may use. The device's
 *  stream alone would not do: the caller may have changed or destroyed it. */
bool context_enter_idle(sumac_device *device);
