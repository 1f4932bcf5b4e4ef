/* The geometry of a run of points in a tensor-product cell, which consists of whole lines along x. */
#pragma once

#include "kernels/point/run.h"
#include "kernels/tensor/multilinear.h"

/* For the line that starts at the run's point `start`, with the coordinates y and z and their weight. */
CELL_INLINE void compute_multilinear(const cell_view *cell, const point_run *run, int dim, int start, real y,
                                     real z, real weight)
{
    const cell_plan *plan = cell->plan;
    const int n = plan->tensor.points, stride = run->stride, position = plan->point.position;
    const real *x = cell->tables, *w = x + plan->tensor.weights;
    const line_map map = map_line(cell->geometry, dim, 0, y, z);
    simd *jxw = run->geometry + start;
    simd_matrix k;
    if (plan->inverse_kind == INVERSE_NONE) {
        for (int q = 0; q < n; q++) jxw[q] = weight * w[q] * line_cofactors(&map, dim, 0, x[q], &k);
    } else {
        for (int q = 0; q < n; q++) {
            const simd determinant = line_cofactors(&map, dim, 0, x[q], &k),
                       inverse = reciprocal(determinant);
            jxw[q] = weight * w[q] * determinant;
            UNROLL
            for (int e = 0; e < dim * dim; e++) jxw[(1 + e) * stride + q] = inverse * k.at[e / dim][e % dim];
        }
    }
    if (position < 0) return;
    UNROLL
    for (int i = 0; i < dim; i++)
        for (int q = 0; q < n; q++)
            run->in[(position + i) * stride + start + q] = line_position(&map, 0, x[q], i);
}

CELL_INLINE void fill_lines(const cell_view *cell, const point_run *run, int first_line, int dim)
{
    const int n = cell->plan->tensor.points;
    const real *x = cell->tables, *w = x + cell->plan->tensor.weights;
    for (int start = 0, j = first_line % n, k = first_line / n; start < run->n; start += n) {
        const real weight = dim == 3 ? w[j] * w[k] : w[j];
        if (cell->storage == GEOMETRY_MULTILINEAR)
            compute_multilinear(cell, run, dim, start, x[j], x[k], weight);
        else
            load_geometry(cell, run, dim, start, n, weight, w);
        k += j == n - 1;
        j = j == n - 1 ? 0 : j + 1;
    }
}

/* Sets JxW, the position and the normal, and the inverse Jacobian unless the record has it. */
CELL_FUNCTION void tensor_geometry(const cell_view *cell, const point_run *run, int first_line)
{
    if (cell->plan->dim == 3)
        fill_lines(cell, run, first_line, 3);
    else
        fill_lines(cell, run, first_line, 2);
}
