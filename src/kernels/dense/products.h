/* The general kernel's dense basis: products with tables of all shape functions at all points. */
#pragma once

#include "kernels/point/run.h"

/* The points that a thread takes at a time. SIMD lanes call the physics through a loop, which should not be
 * short. With one lane the team has many threads to keep busy. */
#define DENSE_RUN_POINTS (LANES > 1 ? 16 : 1)

/* [point][local index] */
CELL_INLINE const real *dense_table(const cell_view *cell, const plan_component *component, int along)
{
    return cell->tables + component->dense + (along - THE_VALUE) * cell->plan->n_points * component->n_dofs;
}

/* These two are basis_evaluate and basis_integrate of general/stages.h. */
CELL_FUNCTION void dense_evaluate(const cell_view *cell, const plan_component *component, int along,
                                  const simd *from, simd *at_points)
{
    const real *table = dense_table(cell, component, along);
    const int n = component->n_dofs;
    TEAM_FOR (q, cell->plan->n_points) {
        simd sum = spread(0);
        for (int i = 0; i < n; i++) sum += table[q * n + i] * from[i];
        at_points[q] = sum;
    }
    TEAM_SYNC();
}

CELL_FUNCTION void dense_integrate(const cell_view *cell, const plan_component *component, int along,
                                   int times, const simd *from, simd *sums)
{
    const real *table = dense_table(cell, component, along);
    const real *factor = times == NO_FACTOR ? 0 : dense_table(cell, component, times);
    const int n = component->n_dofs, n_points = cell->plan->n_points;
    TEAM_FOR (i, n) {
        simd sum = sums[i];
        for (int q = 0, e = i; q < n_points; q++, e += n)
            sum += (factor ? table[e] * factor[e] : table[e]) * from[q];
        sums[i] = sum;
    }
    TEAM_SYNC();
}

/* Sets JxW, the position and the normal. */
CELL_FUNCTION void dense_geometry(const cell_view *cell, const point_run *run)
{
    load_geometry(cell, run, cell->plan->dim, 0, run->n, 1, cell->tables + run->first);
}
