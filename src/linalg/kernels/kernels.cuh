// The vector and matrix kernels on a GPU. The including text defines `real`.
#pragma once

#include "device/cuda/prelude.cuh"
#include "linalg/kernels/list.h"
#include "linalg/kernels/listed.h"
#include "linalg/kernels/row.h"

constexpr int STRIP = FUSED_THREAD_BYTES / sizeof(real);
#define STRIP_INLINE __forceinline__

#include "linalg/kernels/strip.h"

// Joins a number from each thread in a fixed order. Thread 0 gets the result.
__forceinline__ double join_threads(bool largest, double mine, double *shared)
{
    constexpr int GROUP = 16;
    shared[threadIdx.x] = mine;
    __syncthreads();
    if (threadIdx.x < GROUP)
        shared[threadIdx.x] = join_all(largest, shared + threadIdx.x, FUSED_THREADS / GROUP, GROUP);
    __syncthreads();
    return threadIdx.x ? 0 : join_all(largest, shared, GROUP, 1);
}

template <fused_kind kind, int n_sums>
__forceinline__ void run_fused(const fused_arguments &args)
{
    constexpr int64_t SPAN = STRIP * FUSED_THREADS;
    const fused_scalars scalars = read_scalars(kind, &args);
    double sums[FUSED_SUMS][STRIP] = {};
    int64_t at = blockIdx.x * SPAN + threadIdx.x;
    _Pragma("unroll 1") for (; at + SPAN - FUSED_THREADS < scalars.length; at += gridDim.x * SPAN)
        run_strip(kind, &args, &scalars, at, FUSED_THREADS, STRIP, sums);
    _Pragma("unroll 1") for (; at < scalars.length; at += FUSED_THREADS)
        run_strip(kind, &args, &scalars, at, 0, 1, sums);
    UNROLL
    for (int k = 0; k < n_sums; k++) {
        const double mine = join_all(kind == FUSED_LARGEST, sums[k], STRIP, 1);
        const double sum =
            join_threads(kind == FUSED_LARGEST, mine, shared_memory<double>() + k * FUSED_THREADS);
        if (!threadIdx.x) args.sums[k * FUSED_MOST_GRID + blockIdx.x] = sum;
    }
}

#define FUSED_KERNEL(name, letters, written, first_read, sums)                                               \
    KERNEL(fused_##name, fused_arguments, FUSED_THREADS, 4)                                                  \
    {                                                                                                        \
        run_fused<FUSED_##name, sums>(args);                                                                 \
    }
FUSED_KERNELS(FUSED_KERNEL)

KERNEL(join_sums, join_arguments, FUSED_THREADS, 1)
{
    wait_for_previous_launch();
    const double *partial = args.partial_sums + blockIdx.x * FUSED_MOST_GRID;
    double mine[FUSED_MOST_GRID / FUSED_THREADS];
    UNROLL
    for (int i = 0; i < FUSED_MOST_GRID / FUSED_THREADS; i++) {
        const int at = i * FUSED_THREADS + threadIdx.x;
        mine[i] = at < args.n_partial_sums ? partial[at] : 0;
    }
    const double sum =
        join_threads(args.largest, join_all(args.largest, mine, FUSED_MOST_GRID / FUSED_THREADS, 1),
                     shared_memory<double>());
    if (!threadIdx.x) args.sums[blockIdx.x] = sum;
}

KERNEL(scatter, scatter_arguments, FUSED_THREADS, 1)
{
    const int64_t k = int64_t(blockIdx.x) * FUSED_THREADS + threadIdx.x;
    if (k < args.count)
        static_cast<real *>(args.data)[args.indices[k]] = args.values ? real(args.values[k]) : 0;
}

KERNEL(move_entries, listed_arguments, FUSED_THREADS, 1)
{
    const int64_t k = int64_t(blockIdx.x) * FUSED_THREADS + threadIdx.x;
    if (k < args.count) move_listed(&args, k);
}

KERNEL(answer_check, answer_arguments, 1, 1)
{
    fused_answer(&args);
}

KERNEL(measure_rows, row_arguments, FUSED_THREADS, 1)
{
    const int64_t row = (int64_t)blockIdx.x * FUSED_THREADS + threadIdx.x;
    if (row < args.rows) measure_row(&args, row);
}
