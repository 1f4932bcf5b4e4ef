// Sum factorization in the kernels by lines. Interpolation contracts one axis after another, last to first:
//
//     a thread's line runs along    the thread (i, j) is at    it passes the result through
//     z (in 2D, y)                  (x, y)                     B (in 2D, A)
//     y, in 3D only                 (x, z)                     A
//     x                             (y, z)
//
// The gradient is then taken from the values at the points, by the derivative matrix of the points.
#pragma once

#include "kernels/cuda/tensor/lines.cuh"
#include "kernels/tensor/even_odd.h"
#include "kernels/tensor/separable.h"

// Multiplies a line in registers by the even-odd M x N matrix at `table`.
template <int M, int N, int SIGN>
CELL_INLINE void multiply(int table, real *line)
{
    real in[N];
    UNROLL
    for (int k = 0; k < N; k++) in[k] = line[k];
    line_product(TABLES + table, M, N, SIGN, in, line);
}

// From a line of nodes to the values at the points, or the transpose. The separable kernel has the modes in
// place of the points.
template <bool TRANSPOSED, class C>
CELL_INLINE void apply_basis(C c, real *line)
{
    if constexpr (CONFIG.separable)
        modes_product(TABLES + c.to_modes, Q, TRANSPOSED, line);
    else if constexpr (TRANSPOSED)
        multiply<c.nodes, Q, 1>(c.to_nodes, line);
    else
        multiply<Q, c.nodes, 1>(c.to_points, line);
}

CELL_INLINE void interpolate(line_index at, own_lines &own)
{
    each_input([&](auto c) { // along the last axis
        if (!has_nodes(c, at)) return;
        apply_basis<false>(c, own.value[c.index]);
        (DIM == 3 ? across_b(c, at) : across_a(c, at)).template put<Q>(own.value[c.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_input([&](auto c) { // along y
            if (c.nodes < Q && at.i >= c.nodes) return;
            real line[Q];
            own_b(c).template get<c.nodes>(line);
            apply_basis<false>(c, line);
            across_a(c, at).template put<Q>(line);
        });
        __syncthreads();
    }
    each_input([&](auto c) { // along x
        own_a(c).template get<c.nodes>(own.value[c.index]);
        apply_basis<false>(c, own.value[c.index]);
    });
}

// The transpose.
CELL_INLINE void integrate_values(line_index at, own_lines &own)
{
    each_output([&](auto c) { // along x
        apply_basis<true>(c, own.value[c.index]);
        own_a(c).template put<c.nodes>(own.value[c.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_output([&](auto c) { // along y
            if (c.nodes < Q && at.i >= c.nodes) return;
            real line[Q];
            across_a(c, at).template get<Q>(line);
            apply_basis<true>(c, line);
            own_b(c).template put<c.nodes>(line);
        });
        __syncthreads();
    }
    each_output([&](auto c) { // along the last axis
        if (!has_nodes(c, at)) return;
        (DIM == 3 ? across_b(c, at) : across_a(c, at)).template get<Q>(own.value[c.index]);
        apply_basis<true>(c, own.value[c.index]);
    });
}

constexpr int DERIVATIVE = PLAN.tensor.derivative, DERIVATIVE_TRANSPOSED = PLAN.tensor.derivative_back;

CELL_INLINE void differentiate_shared(int table, shared_line shared)
{
    real line[Q];
    shared.get<Q>(line);
    multiply<Q, Q, -1>(table, line);
    shared.put<Q>(line);
}

// Differentiates A along AXIS_A and B along AXIS_B, in place; for the outputs, the transpose.
template <bool OUTPUT>
CELL_INLINE void differentiate_across(line_index at)
{
    constexpr int table = OUTPUT ? DERIVATIVE_TRANSPOSED : DERIVATIVE;
    __syncthreads();
    each_component<OUTPUT>([&](auto c) {
        if (c.gradient) differentiate_shared(table, across_a(c, at));
        if (c.gradient && DIM == 3) differentiate_shared(table, across_b(c, at));
    });
    __syncthreads();
}

// Leaves the derivative along OWN_AXIS in own.slope, and those along AXIS_A and AXIS_B in own_a and own_b.
CELL_INLINE void evaluate_gradients(line_index at, own_lines &own)
{
    each_input([&](auto c) {
        if (!c.gradient) return;
        own_a(c).template put<Q>(own.value[c.index]);
        if (DIM == 3) own_b(c).template put<Q>(own.value[c.index]);
        UNROLL
        for (int q = 0; q < Q; q++) own.slope[c.index][q] = own.value[c.index][q];
        multiply<Q, Q, -1>(DERIVATIVE, own.slope[c.index]);
    });
    differentiate_across<false>(at);
}

// The transpose, which adds to own.value.
CELL_INLINE void integrate_gradients(line_index at, own_lines &own)
{
    each_output([&](auto c) {
        if (!c.gradient) return;
        real *value = own.value[c.index], *slope = own.slope[c.index];
        multiply<Q, Q, -1>(DERIVATIVE_TRANSPOSED, slope);
        UNROLL
        for (int q = 0; q < Q; q++) value[q] = c.value ? value[q] + slope[q] : slope[q];
    });
    differentiate_across<true>(at);
    each_output([&](auto c) {
        if (!c.gradient) return;
        UNROLL
        for (int q = 0; q < Q; q++) {
            own.value[c.index][q] += own_a(c).at[q * STEP_A];
            if (DIM == 3) own.value[c.index][q] += own_b(c).at[q * STEP_B];
        }
    });
}
