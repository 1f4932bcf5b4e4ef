// The physics alone, with a thread for each point. program.c defines DERIVATIVE as the argument of that name.
#pragma once

#define UNROLL_ROW UNROLL

#include "kernels/point/physics.h"

KERNEL(sumac_evaluation, evaluation_arguments, ENTRY_THREADS, 1)
{
    const int64_t i = (int64_t)blockIdx.x * ENTRY_THREADS + threadIdx.x;
    if (i >= args.n_points) return;
    const point_physics physics = {DERIVATIVE ? 0 : args.tags[i]};
    if constexpr (DERIVATIVE)
        ((real *)args.out)[i] = differentiate_entry(&physics, (real)args.typical, ((const real *)args.in)[i]);
    else
        call_physics(&physics, 1, (int)args.n_points, (const real *)args.in + i, (real *)args.out + i);
}
