// The passes on a GPU. The including text defines `real`.
#pragma once

#include "device/cuda/prelude.cuh"
#include "linalg/kernels/list.h"
#include "linalg/kernels/listed.h"
#include "linalg/kernels/row.h"

constexpr int TILE = PASS_THREAD_BYTES / sizeof(real);
#define TILE_INLINE __forceinline__

#include "linalg/kernels/strip.h"

// Joins a number from each thread in a fixed order. Thread 0 gets the result.
__forceinline__ double join_block(bool largest, double mine, double *shared)
{
    constexpr int GROUP = 16;
    shared[threadIdx.x] = mine;
    __syncthreads();
    if (threadIdx.x < GROUP)
        shared[threadIdx.x] = join_all(largest, shared + threadIdx.x, PASS_THREADS / GROUP, GROUP);
    __syncthreads();
    return threadIdx.x ? 0 : join_all(largest, shared, GROUP, 1);
}

template <pass_kind kind, int n_sums>
__forceinline__ void run_pass(const pass_arguments &args)
{
    constexpr int64_t SPAN = TILE * PASS_THREADS;
    const pass_scalars scalars = read_scalars(kind, &args);
    double sums[PASS_SUMS][TILE] = {};
    int64_t at = blockIdx.x * SPAN + threadIdx.x;
    _Pragma("unroll 1") for (; at + SPAN - PASS_THREADS < scalars.length; at += gridDim.x * SPAN)
        run_tile(kind, &args, &scalars, at, PASS_THREADS, TILE, sums);
    _Pragma("unroll 1") for (; at < scalars.length; at += PASS_THREADS)
        run_tile(kind, &args, &scalars, at, 0, 1, sums);
    UNROLL
    for (int k = 0; k < n_sums; k++) {
        const double mine = join_all(kind == PASS_LARGEST, sums[k], TILE, 1);
        const double sum = join_block(kind == PASS_LARGEST, mine, shared_memory<double>() + k * PASS_THREADS);
        if (!threadIdx.x) args.sums[k * PASS_MOST_BLOCKS + blockIdx.x] = sum;
    }
}

#define PASS_KERNEL(name, letters, written, first_read, sums)                                                \
    KERNEL(pass_##name, pass_arguments, PASS_THREADS, 4)                                                     \
    {                                                                                                        \
        run_pass<PASS_##name, sums>(args);                                                                   \
    }
PASSES(PASS_KERNEL)

KERNEL(join_blocks, join_arguments, PASS_THREADS, 1)
{
    wait_for_previous_launch();
    const double *parts = args.parts + blockIdx.x * PASS_MOST_BLOCKS;
    double mine[PASS_MOST_BLOCKS / PASS_THREADS];
    UNROLL
    for (int i = 0; i < PASS_MOST_BLOCKS / PASS_THREADS; i++) {
        const int at = i * PASS_THREADS + threadIdx.x;
        mine[i] = at < args.n_parts ? parts[at] : 0;
    }
    const double sum =
        join_block(args.largest, join_all(args.largest, mine, PASS_MOST_BLOCKS / PASS_THREADS, 1),
                   shared_memory<double>());
    if (!threadIdx.x) args.sums[blockIdx.x] = sum;
}

KERNEL(scatter, scatter_arguments, PASS_THREADS, 1)
{
    const int64_t k = int64_t(blockIdx.x) * PASS_THREADS + threadIdx.x;
    if (k < args.count)
        static_cast<real *>(args.data)[args.indices[k]] = args.values ? real(args.values[k]) : 0;
}

KERNEL(move_entries, listed_arguments, PASS_THREADS, 1)
{
    const int64_t k = int64_t(blockIdx.x) * PASS_THREADS + threadIdx.x;
    if (k < args.count) move_listed(&args, k);
}

KERNEL(answer_check, answer_arguments, 1, 1)
{
    pass_answer(&args);
}

KERNEL(measure_rows, row_arguments, PASS_THREADS, 1)
{
    const int64_t row = (int64_t)blockIdx.x * PASS_THREADS + threadIdx.x;
    if (row < args.rows) measure_row(&args, row);
}
