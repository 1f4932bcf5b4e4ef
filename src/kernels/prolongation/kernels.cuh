// The prolongation on a GPU: a thread block takes one batch. The including text defines `real`, AXES, FINE,
// COARSE and BATCH.
#pragma once

#include "device/cuda/prelude.cuh"
#include "kernels/prolongation/arguments.h"

#define CELL_INLINE __forceinline__
#define TEAM_SYNC() __syncthreads()
// Unrolled, so that a thread has all its loads in flight together.
#define TEAM_FOR(i, count)                                                                                   \
    UNROLL                                                                                                   \
    for (int round = 0; round < ((count) + PROLONGATION_THREADS - 1) / PROLONGATION_THREADS; round++)        \
        if (const int i = round * PROLONGATION_THREADS + threadIdx.x; i < (count))

constexpr int ENTRY_THREADS = PROLONGATION_THREADS, RESULTS_AT_ONCE = 1;
typedef real results;

#include "kernels/cuda/finish.cuh"
#include "kernels/prolongation/steps.h"

__forceinline__ record_batch own_batch()
{
    return {{AXES, FINE, COARSE}, BATCH, int64_t(blockIdx.x) * BATCH, shared_memory<real>()};
}

KERNEL(prolongation, prolongation_arguments, PROLONGATION_THREADS, 4)
{
    prolong_batch(&args, own_batch());
}

KERNEL(restriction, prolongation_arguments, PROLONGATION_THREADS, 4)
{
    restrict_batch(&args, own_batch());
}
