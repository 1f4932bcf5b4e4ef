/* The launch shape of the tuned kernel, by a table. lines.cuh explains the layout. */
#pragma once

#include "device/cuda/launch.h"
#include "kernels/kernels.h"

typedef struct {
    int cells; /* in a block; 0 if the tuned kernel cannot take the plan */
    int group; /* repeats that a block takes at once */
    int threads;
    int step_a, step_b;
    int shared_bytes;
} block_shape;

block_shape shape_for_plan(const cell_plan *plan, sumac_precision precision, cuda_properties gpu);

/** Chooses between colors and deferred sums, unless SUMAC_CUDA_SUMS does, and the size of a slab. */
sumac_status shape_choose_sums(const cell_plan *plan, sumac_precision precision, int64_t n_cells,
                               setup_packing *packing);

/** How many blocks the compiler must leave registers for. `forms` has a bit for each form of geometry that
 * occurs. */
int shape_resident_blocks(const block_shape *shape, const cell_kernels *kernels, int forms);
