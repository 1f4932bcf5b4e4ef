// The physics alone, with a thread for each point.
#pragma once

#include "kernels/arguments.h"

KERNEL(sumac_evaluation, evaluation_arguments, ENTRY_THREADS, 1)
{
    const int i = blockIdx.x * ENTRY_THREADS + threadIdx.x;
    if (i < args.n_points)
        sumac_point((const real *)args.in + i, (real *)args.out + i, (int)args.n_points, args.tags[i]);
}
