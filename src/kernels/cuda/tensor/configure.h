/* The launch shapes of the tuned kernels, by tables. lines.cuh and patches.cuh explain the layouts. */
#pragma once

#include "device/cuda/launch.h"
#include "kernels/kernels.h"

typedef struct {
    int cells;  /* in a block; 0 if no tuned kernel can take the plan */
    int group;  /* repeats that a thread takes */
    int rounds; /* blocks for one batch */
    int threads;
    int step_a, step_b;
    int shared_bytes;
    int spilled; /* numbers in global memory, for a block whose arrays do not fit shared memory */
} block_shape;

/** Also sets the kernels' packing. SUMAC_CUDA_SUMS can name the way in which it sums, and SUMAC_CUDA_SHARED
 * can lower the bytes of shared memory that a block by lines may take. */
sumac_status shape_choose(cell_kernels *kernels, int64_t n_cells, block_shape *shape);

/** How many blocks the compiler must leave registers for. `forms` has a bit for each form of geometry that
 * occurs. */
int shape_resident_blocks(const block_shape *shape, const cell_kernels *kernels, int storages);

/** Whether the program has the kernel of separable.cuh too, and the same for that. */
bool shape_separates(const cell_kernels *kernels, const cell_schedule *schedule);
int shape_resident_separable(const block_shape *shape, const cell_kernels *kernels);
