// The general kernel: each thread block takes one cell at a time, with scratch space in global memory. It
// reads its plan at run time, so one compilation serves all sizes and jobs.
#pragma once

// Lengths are not known here, and unrolling would only slow the compiler.
#define UNROLL_ROW
#undef UNROLL
#define UNROLL

#include "kernels/general/jobs.h"

// With patches the records of a batch are interleaved, so the cell's own is copied out first.
CELL_INLINE const real *copy_record(const cell_view &cell, real *copy)
{
    const int size = geometry_record_size(cell.plan, cell.storage);
    const int cells = cell.args->batch_cells, lane = cell.position % cells;
    TEAM_FOR (e, size) copy[e] = cell.geometry[e * cells + lane - lane * size];
    TEAM_SYNC();
    return copy;
}

KERNEL(sumac_cells, cell_arguments, GENERAL_THREADS, GENERAL_RESIDENT)
{
    real *scratch = (real *)args.scratch + blockIdx.x * GENERAL_BLOCK_SCRATCH(args.plan);
    const int64_t first = (int64_t)args.first_batch * args.batch_cells;
    const int64_t end = first + (int64_t)args.n_batches * args.batch_cells;
    // The cells of a patch write the same unknowns, so one thread block takes them one after another. With
    // paired sums, no job that writes y comes here.
    const int run = args.plan->sums == SUM_PATCHES && args.y ? args.batch_cells : 1;
    for (int64_t start = first + (int64_t)blockIdx.x * run; start < end; start += (int64_t)gridDim.x * run)
        for (int64_t position = start; position < start + run && args.arrays.rows[position] >= 0;
             position++) {
            const point_physics physics = {args.arrays.tags ? args.arrays.tags[position] : 0};
            cell_view cell = view_cells(&args, position);
            if (args.plan->sums == SUM_PATCHES || args.plan->sums == SUM_PAIRED)
                cell.geometry = copy_record(cell, scratch + GENERAL_SCRATCH(args.plan));
            run_general(cell, &physics, scratch);
        }
}
