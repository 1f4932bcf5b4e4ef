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

/* From the nodes to the points on one axis, or back, for the value or the derivative `along` an axis. */
CELL_INLINE axis_matrix basis_matrix(const cell_view *cell, const tensor_basis *basis, bool transposed,
                                     int axis, int along)
{
    const int points = cell->plan->tensor.points, n = basis->nodes;
    const bool across = cell->plan->tensor.face && axis == cell->plan->dim - 1;
    const real *table =
        cell->tables + (along == axis ? basis->derivatives : basis->values) + (across ? points * n : 0);
    const axis_matrix forth = {table, 0, across ? 1 : points, n, n, 1},
                      back = {table, 0, n, forth.rows, 1, n};
    return transposed ? back : forth;
}

/* basis_evaluate of general/stages.h, or if `transposed` basis_integrate. A product of two shape functions is
 * again a tensor product, so `times` costs no more contractions. `temporary` has 2 * plan->largest numbers.
 */
CELL_INLINE void tensor_apply(const cell_view *cell, const plan_component *component, bool transposed,
                              int along, int times, const simd *from, simd *result, simd *temporary)
{
    const int last = cell->plan->dim - 1, size = transposed ? cell->plan->n_points : component->n_dofs;
    for (int axis = 0, inner = 1, outer = size; axis <= last; axis++) {
        axis_matrix matrix = basis_matrix(cell, &component->tensor, transposed, axis, along);
        if (times != NO_FACTOR)
            matrix.factor = basis_matrix(cell, &component->tensor, transposed, axis, times).at;
        simd *to = axis == last ? result : temporary + axis * cell->plan->largest;
        outer /= matrix.columns;
        contract(matrix, inner, outer, from, to, transposed && axis == last);
        inner *= matrix.rows;
        from = to;
    }
}
