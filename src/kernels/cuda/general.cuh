// The general path: each block takes one cell at a time, with scratch space in global memory. It reads its
// plan at run time, so one compilation serves all sizes and jobs.
#pragma once

#include "kernels/cuda/finish.cuh"

// Lengths are not known here, and unrolling would only slow the compiler.
#define UNROLL_ROW
#undef UNROLL
#define UNROLL

#include "kernels/cell/jobs.h"

KERNEL(sumac_cells, cell_arguments, GENERAL_THREADS, GENERAL_RESIDENT)
{
    real *scratch = (real *)args.scratch + blockIdx.x * GENERAL_SCRATCH(args.plan);
    const int64_t first = (int64_t)args.first_batch * args.batch_cells;
    for (int64_t slot = first + blockIdx.x; slot < first + (int64_t)args.n_batches * args.batch_cells;
         slot += gridDim.x) {
        const point_physics physics = {args.arrays.tags ? args.arrays.tags[slot] : 0};
        if (args.arrays.rows[slot] >= 0) run_generally(&args, slot, &physics, scratch);
    }
}
