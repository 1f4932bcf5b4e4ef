/* What linalg/ keeps with a GPU's handle: its kernels, loaded on first use, and scratch memory. */
#pragma once

#include "device/cuda/launch.h"
#include "device/cuda/sparse.h"
#include "linalg/kernels/list.h"

/** The kernels in which each thread takes one entry or one row. */
typedef enum {
    GPU_SCATTER,
    GPU_MEASURE_ROWS,
    GPU_MOVE_ENTRIES,
    N_ENTRY_KERNELS
} entry_kernel;

typedef struct {
    cuda_module *module;
    cuda_kernel fused[N_FUSED_KERNELS];
    cuda_kernel join_sums;
    cuda_kernel answer_check;
    cuda_kernel by_entry[N_ENTRY_KERNELS];
} gpu_kernels;

typedef struct {
    gpu_kernels kernels[2]; /* by precision */
    void *scratch;          /* DEVICE_SCRATCH_BYTES; what it holds lasts only until gpu_state_leave */
    sparse_handle *sparse;  /* NULL until the first product with a matrix */
} gpu_state;

/** Locks the state, enters the GPU's context and loads the kernels of one precision. Calls may nest. */
sumac_status gpu_state_enter(sumac_device *device, sumac_precision precision, gpu_state **state);
void gpu_state_leave(sumac_device *device);

/** Enters, enqueues one kernel with `count` threads, and leaves. */
sumac_status gpu_state_launch(sumac_device *device, sumac_precision precision, entry_kernel kernel,
                              int64_t count, const void *arguments);
