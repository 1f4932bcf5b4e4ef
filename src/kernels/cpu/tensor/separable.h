/* The separable kernel on the CPU. tensor/separable.h has the algorithm. */
#pragma once

#include <float.h>

#include "kernels/cpu/scalar_shortcut.h"
#include "kernels/cpu/tensor/sweeps.h"
#include "kernels/tensor/separable.h"

/* Mode (i, j, k) is multiplied by mass + axis[0] L_i + axis[1] L_j + axis[2] L_k. */
typedef struct {
    simd mass, axis[3];
} mode_factors;

/* In place, along x or y. */
CELL_INLINE void sweep_modes(const real *restrict to_modes, int n, bool transposed, int axis, int n_lines,
                             simd *restrict values)
{
    const int step = axis ? n : 1;
    for (int l = 0; l < n_lines; l++) {
        simd line[MOST_NODES], *start = values + (axis ? l / n * n * n + l % n : l * n);
        for (int k = 0; k < n; k++) line[k] = start[k * step];
        modes_product(to_modes, n, transposed, line);
        for (int k = 0; k < n; k++) start[k * step] = line[k];
    }
}

/* Along the last axis a line goes to the modes, is scaled and comes back without leaving the registers. */
CELL_INLINE void scale_modes(const real *restrict to_modes, const real *restrict eigenvalues, int n, int dim,
                             mode_factors factors, simd *restrict values)
{
    const int n_lines = dim == 3 ? n * n : n;
    const simd slope = dim == 3 ? factors.axis[2] : factors.axis[1];
    for (int l = 0; l < n_lines; l++) {
        const simd base = factors.mass + eigenvalues[l % n] * factors.axis[0] +
                          (dim == 3 ? eigenvalues[l / n] : 0) * factors.axis[1];
        simd line[MOST_NODES];
        for (int k = 0; k < n; k++) line[k] = values[l + k * n_lines];
        modes_product(to_modes, n, false, line);
        for (int k = 0; k < n; k++) line[k] *= base + eigenvalues[k] * slope;
        modes_product(to_modes, n, true, line);
        for (int k = 0; k < n; k++) values[l + k * n_lines] = line[k];
    }
}

CELL_INLINE void apply_in_modes(const cell_view *cell, int n, const mode_factors *factors, simd *values)
{
    const tensor_basis *basis = &cell->plan->in->tensor;
    const real *to_modes = cell->tables + basis->to_modes;
    const int dim = cell->plan->dim, n_lines = dim == 3 ? n * n : n;
    sweep_modes(to_modes, n, false, 0, n_lines, values);
    if (dim == 3) sweep_modes(to_modes, n, false, 1, n * n, values);
    scale_modes(to_modes, cell->tables + basis->eigenvalues, n, dim, *factors, values);
    if (dim == 3) sweep_modes(to_modes, n, true, 1, n * n, values);
    sweep_modes(to_modes, n, true, 0, n_lines, values);
}

#define SEPARABLE(n)                                                                                         \
    static void separable_##n(const cell_view *cell, const mode_factors *factors, simd *values)              \
    {                                                                                                        \
        apply_in_modes(cell, n, factors, values);                                                            \
    }
#define SEPARABLE_ROW(n) [n] = separable_##n,

EACH_TUNED_SIZE(SEPARABLE)
static void (*const separable_by_size[MOST_NODES + 1])(const cell_view *, const mode_factors *,
                                                       simd *) = {EACH_TUNED_SIZE(SEPARABLE_ROW)};

/* Sets the diagonal of K K^T, and says whether the rest is zero up to rounding: the edges meet at right
 * angles. */
CELL_INLINE bool find_metric(int dim, bool triangular, const simd *record, simd *metric)
{
    const real tolerance = 8 * (real)(sizeof(real) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
    const simd_matrix k = load_inverse(record, 1, dim, triangular);
    simd_bits skewed = {0};
    for (int a = 0; a < dim; a++)
        for (int b = a; b >= 0; b--) {
            simd product = spread(0);
            for (int i = triangular ? a : 0; i < dim; i++) product += k.at[a][i] * k.at[b][i];
            if (b == a)
                metric[a] = product;
            else
                skewed |=
                    (simd_abs(product) > tolerance * metric[a]) | (simd_abs(product) > tolerance * metric[b]);
        }
    return !any_lane(skewed);
}

/* Returns false unless these cells are separable. */
CELL_INLINE bool find_mode_factors(const cell_view *cell, const scalar_shortcut *shortcut,
                                   mode_factors *factors)
{
    const cell_plan *plan = cell->plan;
    simd metric[3] = {{0}};
    if (cell->storage != GEOMETRY_AFFINE || !separable_by_size[plan->in->tensor.nodes]) return false;
    if (plan->inverse_kind != INVERSE_NONE &&
        !WITH_INVERSE_KIND(find_metric, plan->dim, plan->inverse_kind == INVERSE_TRIANGULAR, cell->geometry,
                           metric))
        return false;
    const simd determinant = cell->geometry[INVERSE_ENTRIES(plan->inverse_kind, plan->dim)];
    factors->mass = determinant * shortcut->mass;
    for (int a = 0; a < 3; a++) factors->axis[a] = determinant * metric[a] * shortcut->diffusion;
    return true;
}

/* Returns `values` or `other`, whichever holds the result. Without gradients all modes have the same factor,
 * so W^T W is applied as one matrix, M. If the points are the nodes, M is the diagonal of the `weights`. */
CELL_INLINE simd *apply_separable(const cell_view *cell, const mode_factors *factors, const real *weights,
                                  simd *values, simd *other)
{
    const plan_component *in = cell->plan->in;
    const int n = in->tensor.nodes;
    const simd mass = factors->mass;
    if (in->gradient) {
        separable_by_size[n](cell, factors, values);
    } else if (cell->plan->tensor.collocated) {
        for (int i = 0; i < in->n_dofs; i++) values[i] = weights[i] * (mass * values[i]);
    } else {
        for (int i = 0; i < in->n_dofs; i++) values[i] *= mass;
        values = sweep_all_axes((even_odd_matrix){cell->tables + in->tensor.mass, n, n}, cell->plan->dim,
                                values, other);
    }
    return values;
}
