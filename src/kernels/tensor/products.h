/* The general kernel's sum factorization, for any sizes and for faces. */
#pragma once

#include "kernels/sum/cells.h"

/* A matrix whose entry (i, j) is at[i * row_step + j * column_step], times that of `factor` if it is set. */
typedef struct {
    const real *at, *factor;
    int rows, columns, row_step, column_step;
} axis_matrix;

/* `in` is [outer][columns][inner] and `out` [outer][rows][inner]. */
CELL_FUNCTION void contract(axis_matrix matrix, int inner, int outer, const simd *in, simd *out, bool add)
{
    TEAM_FOR (line, inner * outer) {
        const simd *from = in + line / inner * matrix.columns * inner + line % inner;
        simd *to = out + line / inner * matrix.rows * inner + line % inner;
        for (int i = 0; i < matrix.rows; i++) {
            simd sum = add ? to[i * inner] : spread(0);
            for (int j = 0, e = i * matrix.row_step; j < matrix.columns; j++, e += matrix.column_step)
                sum += (matrix.factor ? matrix.at[e] * matrix.factor[e] : matrix.at[e]) * from[j * inner];
            to[i * inner] = sum;
        }
    }
    TEAM_SYNC();
}

/* From the nodes to the points on one axis, for the value or the derivative `along` an axis. */
CELL_INLINE axis_matrix basis_matrix(const cell_view *cell, const tensor_basis *basis, int axis, int along)
{
    const int points = cell->plan->tensor.points, n = basis->nodes;
    const bool across = cell->plan->tensor.face && axis == cell->plan->dim - 1;
    const real *table = cell->tables + (along == axis ? basis->derivatives : basis->values);
    const axis_matrix matrix = {across ? table + points * n : table, 0, across ? 1 : points, n, n, 1};
    return matrix;
}

/* These two are basis_evaluate and basis_integrate of general/stages.h. `temporary` has two arrays of
 * plan->largest numbers. */
CELL_FUNCTION void tensor_evaluate(const cell_view *cell, const plan_component *component, int along,
                                   const simd *from, simd *at_points, simd *temporary)
{
    const int dim = cell->plan->dim;
    for (int axis = 0, inner = 1, outer = component->n_dofs; axis < dim; axis++) {
        const axis_matrix matrix = basis_matrix(cell, &component->tensor, axis, along);
        simd *to = axis == dim - 1 ? at_points : temporary + axis * cell->plan->largest;
        outer /= matrix.columns;
        contract(matrix, inner, outer, from, to, false);
        inner *= matrix.rows;
        from = to;
    }
}

/* A product of two shape functions is again a tensor product, so `times` costs no more contractions. */
CELL_FUNCTION void tensor_integrate(const cell_view *cell, const plan_component *component, int along,
                                    int times, const simd *from, simd *sums, simd *temporary)
{
    const int dim = cell->plan->dim;
    for (int axis = 0, inner = 1, outer = cell->plan->n_points; axis < dim; axis++) {
        const axis_matrix forth = basis_matrix(cell, &component->tensor, axis, along);
        const real *factor = times == NO_FACTOR ? 0 : basis_matrix(cell, &component->tensor, axis, times).at;
        const axis_matrix back = {forth.at, factor, forth.columns, forth.rows, 1, forth.row_step};
        simd *to = axis == dim - 1 ? sums : temporary + axis * cell->plan->largest;
        outer /= back.columns;
        contract(back, inner, outer, from, to, axis == dim - 1);
        inner *= back.rows;
        from = to;
    }
}
