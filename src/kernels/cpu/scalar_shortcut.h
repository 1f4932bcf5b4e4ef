/* Shortcuts for a physics that comes to  m u v + c grad u . grad v,  with m and c constant in each cell.
 *
 * The physics is compiled apart from the kernels, so calling it at every point means three passes through
 * memory: mapping the gradients, the physics, and mapping the fluxes. A linear physics whose inputs do not
 * vary within a cell is instead asked for its matrix, and if that is of this kind, one pass in registers does
 * the same work. The answer alone decides, so a user's physics gains as a built-in one does. */
#pragma once

#include "kernels/cpu/gather_scatter.h"

typedef struct {
    bool holds;
    simd mass, diffusion; /* m and c */
} scalar_shortcut;

/* The shortcuts multiply or divide a coefficient by a cell's volume, for which float32 needs room. */
CELL_INLINE simd_bits is_extreme(simd coefficient)
{
    const simd size = simd_abs(coefficient);
    return (size > (real)0x1p44) | ((size < (real)0x1p-44) & (size > 0));
}

/* The field has n numbers at a point. Gives the j-th unit vector to the j-th point of the run. */
CELL_INLINE void probe_physics(int n, const cell_view *cell, const point_run *run,
                               const point_physics *physics, scalar_shortcut *shortcut)
{
    const cell_plan *plan = cell->plan;
    const ptrdiff_t value = plan->in->value, stride = run->stride;
    simd *in = run->in + plan->in->point_offset * stride;
    const simd *out = run->out + plan->out->point_offset * stride, zero = spread(0);
    for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++) in[k * stride + j] = spread((real)(j == k));
    const point_set set = {*physics, 0, 0, n, run->stride};
    work_at_points(&set, plan->point.mode, run->in, run->out, run->work);

    const simd mass = value ? out[0] : zero, diffusion = n > value ? out[value * (stride + 1)] : zero;
    simd_bits differs = {0};
    for (int k = 0; k < n; k++)
        for (int j = 0; j < n; j++)
            differs |= out[k * stride + j] != (j != k ? zero : k ? diffusion : out[0]);
    if (sizeof(real) == sizeof(float)) differs |= is_extreme(mass) | is_extreme(diffusion);
    shortcut->holds = !any_lane(differs);
    shortcut->mass = mass;
    shortcut->diffusion = diffusion;
}

/* The run has at least dim + 1 points and holds the parameters. If those vary by cell, this comes with every
 * batch, so its loops have constant lengths. */
CELL_FUNCTION void find_scalar_shortcut(const cell_view *cell, const point_run *run,
                                        const point_physics *physics, scalar_shortcut *shortcut)
{
    const int n = component_numbers(cell->plan->in, cell->plan->dim);
    if (n == 4)
        probe_physics(4, cell, run, physics, shortcut);
    else if (n == 3)
        probe_physics(3, cell, run, physics, shortcut);
    else if (n == 2)
        probe_physics(2, cell, run, physics, shortcut);
    else
        probe_physics(1, cell, run, physics, shortcut);
}

/* One component's values and reference derivatives at the points first .. first + n of a cell. */
typedef struct {
    int first, n;
    const real *weights;
    simd *values;
    simd *derivatives[3];
} point_arrays;

/* K may lack a factor, if `diffusion` has its square instead. */
CELL_INLINE void diffuse_point(const simd_matrix *k, int dim, bool triangular, simd diffusion,
                               const point_arrays *at, int q)
{
    simd reference[3], physical[3];
    for (int a = 0; a < dim; a++) reference[a] = at->derivatives[a][q];
    gradient_to_physical(k, dim, triangular, reference, physical);
    flux_to_reference(k, dim, triangular, diffusion, physical, reference);
    for (int a = 0; a < dim; a++) at->derivatives[a][q] = reference[a];
}

CELL_INLINE void weigh_tabulated(int dim, bool triangular, bool stored, const cell_view *cell,
                                 scalar_shortcut factors, point_arrays at)
{
    const cell_plan *plan = cell->plan;
    const int first = at.first, n = at.n, step = stored ? plan->n_points : 1;
    const int entries = INVERSE_ENTRIES(triangular ? INVERSE_TRIANGULAR : INVERSE_FULL, dim);
    const bool value = plan->in->value;
    for (int q = 0; q < n; q++) {
        const simd *record = cell->geometry + (stored ? first + q : 0);
        if (stored) prefetch_stored(cell, entries + !triangular, first + q, 1);
        const simd_matrix k = load_inverse(record, step, dim, triangular);
        const simd jxw = !stored      ? at.weights[q] * record[entries]
                         : triangular ? triangular_jxw(&k, dim, at.weights[q])
                                      : record[entries * step];
        diffuse_point(&k, dim, triangular, factors.diffusion * jxw, &at, q);
        if (value) at.values[q] *= factors.mass * jxw;
    }
}

/* Replaces values and derivatives by what multiplies those of the test functions. The plan has gradients, and
 * the geometry is affine or stored. */
CELL_FUNCTION void apply_scalar_shortcut(const cell_view *cell, const scalar_shortcut *factors,
                                         const point_arrays *at)
{
    const int dim = cell->plan->dim;
    const bool triangular = cell->plan->inverse_kind == INVERSE_TRIANGULAR;
    if (cell->storage == GEOMETRY_AFFINE)
        WITH_INVERSE_KIND(weigh_tabulated, dim, triangular, false, cell, *factors, *at);
    else
        WITH_INVERSE_KIND(weigh_tabulated, dim, triangular, true, cell, *factors, *at);
}
