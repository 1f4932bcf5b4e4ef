/* A thread takes one unit at a time. The including file defines `real` and the function's name, TRANSFER_CPU.
 */
#pragma once

#include "core/threads.h"
#include "kernels/prolongation/cpu.h"

#define CELL_INLINE static inline __attribute__((always_inline, unused))
#define UNROLL
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares i
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++)
#define TEAM_SYNC() ((void)0)
#define load_constant(address) (*(address))
#define add_without_waiting(address, value) (*(address) += (value))

#include "kernels/prolongation/tensor/steps.h"

enum {
    CHUNK_UNITS = 64,
    PARALLEL_NODES = 20000 /* with fewer, waking the threads costs more than they save */
};

CELL_INLINE void run_units(transfer_shape shape, bool restricts, const transfer_arguments *args,
                           int64_t first)
{
    real values[TRANSFER_MOST_NODES * TRANSFER_MOST_NODES * TRANSFER_MOST_NODES];
    for (int64_t unit = first; unit < first + CHUNK_UNITS && unit < args->n_units; unit++) {
        const unit_group group = {shape, 1, unit, values};
        if (restricts)
            restrict_group(args, group);
        else
            prolong_group(args, group);
    }
}

/* The shapes that multigrid makes up to degree 8 in 3D, and up to degree 4 in 2D. */
// clang-format off
#define USUAL_SHAPES(X)                                                                                      \
    X(3, 2, 2) X(3, 3, 2) X(3, 4, 2) X(3, 5, 3) X(3, 6, 3) X(3, 7, 4) X(3, 8, 4) X(3, 9, 5)                  \
    X(2, 2, 2) X(2, 3, 2) X(2, 4, 2) X(2, 5, 3)
// clang-format on

static void run_chunk(transfer_shape shape, bool restricts, const transfer_arguments *args, int64_t first)
{
#define RUN_IF_EQUAL(d, f, c)                                                                                \
    if (shape.dim == (d) && shape.fine == (f) && shape.coarse == (c)) {                                      \
        run_units((transfer_shape){d, f, c}, restricts, args, first);                                        \
        return;                                                                                              \
    }
    USUAL_SHAPES(RUN_IF_EQUAL)
    run_units(shape, restricts, args, first);
}

void TRANSFER_CPU(transfer_shape shape, bool restricts, const transfer_arguments *args)
{
    const int32_t n_sums = restricts ? args->n_coarse : 0;
#pragma omp parallel num_threads(threads_if(args->n_units *raised(shape.fine, shape.dim) > PARALLEL_NODES))
    {
#pragma omp for schedule(static)
        for (int64_t first = 0; first < args->n_units; first += CHUNK_UNITS)
            run_chunk(shape, restricts, args, first);
#pragma omp for schedule(static) nowait
        for (int32_t unknown = 0; unknown < n_sums; unknown++) sum_parts(args, unknown);
    }
}
