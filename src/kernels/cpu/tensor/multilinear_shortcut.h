/* The scalar shortcut on multilinear cells, whose Jacobian is recomputed line by line. */
#pragma once

#include "kernels/cpu/scalar_shortcut.h"
#include "kernels/tensor/multilinear.h"

CELL_INLINE void weigh_multilinear(int dim, const cell_view *cell, scalar_shortcut factors, point_arrays at)
{
    const int n = cell->plan->tensor.points;
    const bool value = cell->plan->in->value;
    const real *x = cell->tables;
    for (int q = 0, j = at.first / n % n, k = at.first / (n * n); q < at.n;) {
        const line_map map = map_line(cell->geometry, dim, 0, x[j], x[k]);
        for (int i = 0; i < n; i++, q++) {
            simd_matrix cofactors;
            const simd determinant = line_cofactors(&map, dim, 0, x[i], &cofactors);
            diffuse_point(&cofactors, dim, false, factors.diffusion * at.weights[q] / determinant, &at, q);
            if (value) at.values[q] *= factors.mass * at.weights[q] * determinant;
        }
        k += j == n - 1;
        j = j == n - 1 ? 0 : j + 1;
    }
}

/* As apply_scalar_shortcut, at whole lines of points. */
CELL_FUNCTION void apply_multilinear_shortcut(const cell_view *cell, const scalar_shortcut *factors,
                                              const point_arrays *at)
{
    if (cell->plan->dim == 3)
        weigh_multilinear(3, cell, *factors, *at);
    else
        weigh_multilinear(2, cell, *factors, *at);
}
