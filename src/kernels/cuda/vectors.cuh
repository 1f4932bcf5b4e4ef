// The tuned kernels' reads of x and writes of y. A thread does several at a time, so that their latencies
// overlap.
#pragma once

#include "kernels/cuda/order.cuh"
#include "kernels/sum/entries.h"

CELL_INLINE real read_free(const cell_source &source, uint32_t dof)
{
    const uint32_t index = dof & ~DOF_FIRST_WRITE;
    return index < source.n_free ? load_constant((const real *)source.data + index) : 0;
}

// Comes after read_free, which has left zeros for these.
template <int COUNT>
CELL_INLINE void read_fixed(const cell_source &source, const uint32_t *dofs, real *values)
{
    if (!source.n_fixed) return;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const uint32_t fixed = dofs[k] - source.first_fixed;
        if (fixed < source.n_fixed) values[k] = ((const real *)source.data)[source.fixed[fixed]];
    }
}

// For a thread that is the only writer of these entries.
template <int COUNT>
CELL_INLINE void add_to_entries(const cell_arguments &args, const uint32_t *dofs, const real *sums)
{
    real *y = (real *)args.y, before[COUNT];
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const uint32_t index = dofs[k] & ~DOF_FIRST_WRITE;
        const real factor = dofs[k] & DOF_FIRST_WRITE ? (real)args.beta : 1;
        before[k] = index < args.y_length && factor != 0 ? factor * y[index] : 0;
    }
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const uint32_t index = dofs[k] & ~DOF_FIRST_WRITE;
        if (index < args.y_length) y[index] = fma((real)args.alpha, sums[k], before[k]);
    }
}

// `each(visit)` calls visit(dof, value) for each result.
//
// The first writer of an unknown stores it, and need not wait for other thread blocks. Later ones add, in the
// order of the colors. The addition is atomic only so that the thread need not wait for the old value.
template <class F>
CELL_INLINE void scatter_add(const cell_arguments &args, const write_order &order, const F &each)
{
    real *y = (real *)args.y;
    const auto is_first = [&](uint32_t dof) { return dof - DOF_FIRST_WRITE < args.y_length; };
    each([&](uint32_t, real &value) { value *= (real)args.alpha; });
    if (args.beta != 0)
        each([&](uint32_t dof, real &value) {
            if (is_first(dof)) value += (real)args.beta * y[dof - DOF_FIRST_WRITE];
        });

    each([&](uint32_t dof, real value) {
        if (is_first(dof)) y[dof - DOF_FIRST_WRITE] = value;
    });
    order.wait();
    each([&](uint32_t dof, real value) {
        if (dof < args.y_length) add_without_waiting(y + dof, value);
    });
}
