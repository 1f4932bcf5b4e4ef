// One launch has all colors. A block gathers and computes at once, and adds to y when the batches that it
// waits for have ended. kernels/layout.h has the lists.
//
// CUDA may start blocks in any order, so a block takes its number from a ticket and not from blockIdx. All
// that it waits for have lower tickets, and so have started. A block releases its writes when it ends, and
// acquires those of the others before it adds to them.
//
// The program defines ROUNDS, the blocks for one batch, and MANY_WAITS: whether some block waits for more
// blocks than it has threads.
#pragma once

#include "kernels/sum/entries.h"

// Each thread watches one block. The steps lie far apart in a kernel, so that none waits for memory.
struct block_order {
    const wait_arrays &lists;
    int own, watched; // blocks; the second is -1 if there is none
    uint32_t own_count, watched_count;

    __device__ __forceinline__ uint32_t *count_of(int block) const
    {
        return lists.counts + (int64_t)block * COUNT_STEP;
    }

    // The k-th block that this one waits for, or -1.
    __device__ __forceinline__ int awaited(int k) const
    {
        const int32_t *start = lists.starts + own / ROUNDS;
        const int place = load_constant(start) + k / ROUNDS;
        return place < load_constant(start + 1) ? load_once(lists.batches + place) * ROUNDS + k % ROUNDS : -1;
    }

    __device__ __forceinline__ void begin()
    {
        watched = awaited(threadIdx.x);
    }

    __device__ __forceinline__ void look()
    {
        if (watched < 0) return;
        own_count = read_count(count_of(own));
        watched_count = read_count(count_of(watched));
    }

    // Counts may wrap round. If two applies ran at once by mistake, both would still end.
    __device__ __forceinline__ void wait_for(int block, uint32_t count) const
    {
        while ((int32_t)(count - own_count) <= 0) count = read_count_again(count_of(block));
        acquire_count(count_of(block));
    }

    __device__ __forceinline__ void wait() const
    {
        if (watched >= 0) wait_for(watched, watched_count);
        UNROLL_IF(false)
        for (int k = threadIdx.x + THREADS; MANY_WAITS && awaited(k) >= 0; k += THREADS)
            wait_for(awaited(k), read_count(count_of(awaited(k))));
        __syncthreads();
    }

    __device__ __forceinline__ void end() const
    {
        __syncthreads();
        if (threadIdx.x == 0) raise_count(count_of(own));
    }
};
