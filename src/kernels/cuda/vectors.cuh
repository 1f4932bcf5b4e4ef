// Reads and writes several entries of a vector, so that no access waits for the one before.
#pragma once

#include "kernels/cuda/order.cuh"

CELL_INLINE real read_free(const cell_source &source, uint32_t code)
{
    const uint32_t index = code & ~DOF_FIRST_WRITE;
    return index < source.n_free ? load_constant((const real *)source.data + index) : 0;
}

// Comes after read_free, which has left zeros for these.
template <int COUNT>
CELL_INLINE void read_fixed(const cell_source &source, const uint32_t *codes, real *values)
{
    if (!source.n_fixed) return;
    UNROLL
    for (int k = 0; k < COUNT; k++) {
        const uint32_t fixed = codes[k] - source.first_fixed;
        if (fixed < source.n_fixed) values[k] = ((const real *)source.data)[source.fixed[fixed]];
    }
}

// `each(visit)` calls visit(code, value) for each result.
//
// First writers need not wait for other blocks. The colors fix the order of the additions, so a thread
// need not wait for their results either.
template <class F>
CELL_INLINE void scatter(const cell_arguments &args, const block_order &order, const F &each)
{
    real *y = (real *)args.y;
    const auto is_first = [&](uint32_t code) { return code - DOF_FIRST_WRITE < args.y_length; };
    each([&](uint32_t, real &value) { value *= (real)args.alpha; });
    if (args.beta != 0)
        each([&](uint32_t code, real &value) {
            if (is_first(code)) value += (real)args.beta * y[code - DOF_FIRST_WRITE];
        });

    each([&](uint32_t code, real value) {
        if (is_first(code)) y[code - DOF_FIRST_WRITE] = value;
    });
    order.wait();
    each([&](uint32_t code, real value) {
        if (code < args.y_length) add_without_waiting(y + code, value);
    });
}
