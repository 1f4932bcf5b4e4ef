// A transfer on a GPU: a block takes UNITS units. The including text defines `real`, DIM, FINE, COARSE and
// UNITS.
#pragma once

#include "device/cuda/prelude.cuh"
#include "kernels/prolongation/arguments.h"

#define CELL_INLINE __forceinline__
#define TEAM_SYNC() __syncthreads()
// Unrolled, so that a thread has all its loads in flight together.
#define TEAM_FOR(i, count)                                                                                   \
    UNROLL                                                                                                   \
    for (int turn = 0; turn < ((count) + TRANSFER_THREADS - 1) / TRANSFER_THREADS; turn++)                   \
        if (const int i = turn * TRANSFER_THREADS + threadIdx.x; i < (count))

#include "kernels/prolongation/tensor/steps.h"

__forceinline__ unit_group group_of_block()
{
    return {{DIM, FINE, COARSE}, UNITS, int64_t(blockIdx.x) * UNITS, shared_memory<real>()};
}

KERNEL(prolong, transfer_arguments, TRANSFER_THREADS, 4)
{
    prolong_group(&args, group_of_block());
}

KERNEL(restrict_to_parts, transfer_arguments, TRANSFER_THREADS, 4)
{
    restrict_group(&args, group_of_block());
}

KERNEL(sum_coarse, transfer_arguments, TRANSFER_THREADS, 4)
{
    const int64_t unknown = int64_t(blockIdx.x) * TRANSFER_THREADS + threadIdx.x;
    if (unknown < args.n_coarse) sum_parts(&args, int32_t(unknown));
}
