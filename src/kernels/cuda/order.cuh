// Orders the additions to y when one launch has all colors. A thread block gathers and computes at once, and
// adds to y only when the earlier ones that write its unknowns have ended. kernels/layout.h has the lists.
//
// CUDA may start thread blocks in any order, so each takes its number from a ticket and not from blockIdx.
// All that it waits for have lower tickets, and so have started. A thread block releases its writes when it
// ends, and acquires those of the others before it adds to them.
#pragma once

#include "kernels/cuda/constants.cuh"

// Each thread watches one other thread block. A kernel calls the four steps far apart, so that what one of
// them loads has arrived by the next.
struct write_order {
    const wait_arrays &lists;
    int own, watched; // thread blocks; the second is -1 if there is none
    uint32_t own_count, watched_count;

    __device__ __forceinline__ uint32_t *count_of(int block) const
    {
        return lists.counts + (int64_t)block * COUNT_STEP;
    }

    // The k-th thread block that this one waits for, or -1.
    __device__ __forceinline__ int awaited(int k) const
    {
        const int32_t *start = lists.starts + own / BLOCKS_PER_BATCH;
        const int entry = load_constant(start) + k / BLOCKS_PER_BATCH;
        if (entry >= load_constant(start + 1)) return -1;
        return load_once(lists.batches + entry) * BLOCKS_PER_BATCH + k % BLOCKS_PER_BATCH;
    }

    // Counts may wrap around. If two applies ran at once by mistake, both would still end.
    __device__ __forceinline__ void wait_for(int block, uint32_t count) const
    {
        while ((int32_t)(count - own_count) <= 0) count = read_count_again(count_of(block));
        acquire_count(count_of(block));
    }

    __device__ __forceinline__ void load_watched()
    {
        watched = awaited(threadIdx.x);
    }

    __device__ __forceinline__ void load_counts()
    {
        if (watched < 0) return;
        own_count = read_count(count_of(own));
        watched_count = read_count(count_of(watched));
    }

    __device__ __forceinline__ void wait() const
    {
        if (watched >= 0) wait_for(watched, watched_count);
        UNROLL_IF(false)
        for (int k = threadIdx.x + THREADS; MANY_WAITS && awaited(k) >= 0; k += THREADS)
            wait_for(awaited(k), read_count(count_of(awaited(k))));
        __syncthreads();
    }

    __device__ __forceinline__ void release() const
    {
        __syncthreads();
        if (threadIdx.x == 0) raise_count(count_of(own));
    }
};
