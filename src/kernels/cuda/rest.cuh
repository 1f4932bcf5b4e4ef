// The entries of y that no cell writes.
#pragma once

#include "kernels/cell/entries.h"

KERNEL(sumac_rest, rest_arguments, ENTRY_THREADS, 1)
{
    allow_next_launch();
    const int64_t k = (int64_t)blockIdx.x * ENTRY_THREADS + threadIdx.x;
    if (k < args.n_entries) write_rest(&args, (int32_t)k);
}
