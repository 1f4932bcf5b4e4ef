/* Compiling and launching kernels on a CUDA device. Nothing here needs the toolkit's headers. */
#pragma once

#include "device/device.h"

/** A file that device code includes as `name`. tools/embed.py makes lists of them that end in a NULL name. */
typedef struct {
    const char *name;
    const char *text;
} source_file;

typedef struct {
    int architecture; /* for which kernels are compiled: 90 for sm_90 */
    int multiprocessors;
    int shared_bytes; /* the most that one thread block can opt in to */
} cuda_properties;

cuda_properties cuda_get_properties(const sumac_device *device);

typedef struct cuda_module cuda_module;

/** Compiles `text` as C++, or takes the result from the disk cache, and loads it. Functions without an
 *  execution space are device functions. The text can include "device/cuda/prelude.cuh" and the files of both
 *  lists; either list may be NULL. A failure carries the compiler's messages. */
sumac_status cuda_module_create(sumac_device *device, const char *text, const source_file *embedded,
                                const source_file *generated, cuda_module **module);
/** Safe while its kernels are still enqueued. */
void cuda_module_destroy(sumac_device *device, cuda_module *module);

/** Lives as long as its module. */
typedef struct {
    void *function;
    int threads;      /* in a thread block */
    int shared_bytes; /* dynamic, for a thread block */
} cuda_kernel;

/** Finds a kernel declared with KERNEL(), and opts in to its shared memory. */
sumac_status cuda_kernel_find(sumac_device *device, cuda_module *module, const char *name, int threads,
                              int shared_bytes, cuda_kernel *kernel);

/** Launches are made between these two, which push and pop the device's context. */
sumac_status cuda_enter(sumac_device *device);
void cuda_leave(sumac_device *device);

/** Enqueues a kernel, copying its one argument; does nothing for 0 blocks. With `dependent`, from sm_90 on,
 * it may start as soon as the launch before it allows, and must call wait_for_previous_launch(). */
sumac_status cuda_launch(sumac_device *device, const cuda_kernel *kernel, int64_t blocks, bool dependent,
                         const void *argument);

/** A kernel without shared memory, by its source. `text` and `embedded` are as for cuda_module_create. */
typedef struct {
    const char *text;
    const source_file *embedded;
    const char *name;
    int threads;
} kernel_text;

enum {
    CUDA_KEPT_KERNELS = 16
};

/** Enqueues a kernel, and compiles it first if the device has not kept it. A device keeps the latest
 *  CUDA_KEPT_KERNELS, and until it closes all that a graph has captured. It needs no cuda_enter. */
sumac_status cuda_launch_text(sumac_device *device, const kernel_text *text, int64_t blocks,
                              const void *argument);

/** The device's CUstream, for other libraries. */
void *cuda_get_stream(const sumac_device *device);
