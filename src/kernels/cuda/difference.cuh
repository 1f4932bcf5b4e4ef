// The derivative of a function, entry by entry.
#pragma once

#define UNROLL_ROW UNROLL

#include "kernels/point/physics.h"

KERNEL(sumac_difference, evaluation_arguments, ENTRY_THREADS, 1)
{
    const int64_t i = (int64_t)blockIdx.x * ENTRY_THREADS + threadIdx.x;
    const point_physics physics = {0};
    if (i < args.n_points)
        ((real *)args.out)[i] = differentiate_entry(&physics, (real)args.typical, ((const real *)args.in)[i]);
}
