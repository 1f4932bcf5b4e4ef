// The kernel for the deferred sums of one color, and for the entries that no cell writes.
#pragma once

constexpr int SOURCES_AT_ONCE = 8; // a vertex of a lattice has this many

#include "kernels/sum/deferred.h"

KERNEL(sumac_finish, finish_arguments, ENTRY_THREADS, 2048 / ENTRY_THREADS)
{
    allow_next_launch();
    finish_entry(&args, (int64_t)blockIdx.x * ENTRY_THREADS + threadIdx.x);
}
