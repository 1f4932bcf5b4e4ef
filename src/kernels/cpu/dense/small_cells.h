/* The scalar shortcut on affine triangles and tetrahedra of degrees 1 and 2, whose modes fit the registers.
 *
 * At these sizes the matrix products of tuned.h spend as many instructions on their loops as on arithmetic.
 * Here all sizes are constants, so a batch goes from its DoFs to its sums without a loop. */
#pragma once

#include "kernels/cpu/scalar_shortcut.h"
#include "kernels/dense/products.h"

enum {
    SMALL_CELL_DOFS = 10
};

/* Values have as many modes as DoFs, and gradients only the first `gradient_modes` of those. */
typedef struct {
    int dim, n_dofs, gradient_modes;
} small_cell;

/* By `count` tables that are `step` apart. All sums advance together, so that none waits for itself. */
CELL_INLINE void evaluate_modes(const real *tables, int count, ptrdiff_t step, int n_modes, int n_dofs,
                                const simd *dofs, simd (*modes)[SMALL_CELL_DOFS])
{
    for (int i = 0; i < n_dofs; i++)
        for (int k = 0; k < count; k++)
            for (int m = 0; m < n_modes; m++) {
                const simd term = (tables + k * step)[m * n_dofs + i] * dofs[i];
                modes[k][m] = i ? modes[k][m] + term : term;
            }
}

CELL_INLINE void integrate_modes(const real *table, int n_modes, int n_dofs, const simd *modes, simd *sums,
                                 bool add)
{
    for (int m = 0; m < n_modes; m++)
        for (int i = 0; i < n_dofs; i++)
            sums[i] =
                add || m ? sums[i] + table[m * n_dofs + i] * modes[m] : table[m * n_dofs + i] * modes[m];
}

CELL_INLINE void diffuse_modes(small_cell size, bool triangular, const cell_view *cell, simd factor,
                               simd (*modes)[SMALL_CELL_DOFS])
{
    const simd_matrix k = load_inverse(cell->geometry, 1, size.dim, triangular);
    const point_arrays at = {.derivatives = {modes[0], modes[1], modes[2]}};
    for (int m = 0; m < size.gradient_modes; m++) diffuse_point(&k, size.dim, triangular, factor, &at, m);
}

CELL_INLINE void apply_to_modes(small_cell size, bool mass, const cell_view *cell,
                                const scalar_shortcut *shortcut, const simd *dofs, simd *results)
{
    const cell_plan *plan = cell->plan;
    const int n = size.n_dofs, step = (mass ? n : size.gradient_modes) * n;
    const real *in = dense_table(cell, plan->in, THE_VALUE), *out = dense_table(cell, plan->out, THE_VALUE);
    const simd volume = cell->geometry[INVERSE_ENTRIES(plan->inverse_kind, size.dim)];
    simd modes[3][SMALL_CELL_DOFS], sums[SMALL_CELL_DOFS];
    evaluate_modes(in + step, size.dim, step, size.gradient_modes, n, dofs, modes);
    if (plan->inverse_kind == INVERSE_TRIANGULAR)
        diffuse_modes(size, true, cell, shortcut->diffusion * volume, modes);
    else
        diffuse_modes(size, false, cell, shortcut->diffusion * volume, modes);
    for (int a = 0; a < size.dim; a++)
        integrate_modes(out + (1 + a) * step, size.gradient_modes, n, modes[a], sums, a > 0);
    if (mass) {
        evaluate_modes(in, 1, step, n, n, dofs, modes);
        for (int m = 0; m < n; m++) modes[0][m] *= shortcut->mass * volume;
        integrate_modes(out, n, n, modes[0], sums, true);
    }
    for (int i = 0; i < n; i++) results[i] = sums[i];
}

CELL_INLINE bool apply_if_size(small_cell size, const cell_view *cell, const scalar_shortcut *shortcut,
                               const simd *dofs, simd *sums)
{
    const cell_plan *plan = cell->plan;
    const bool mass = plan->in->value;
    const bool fits = plan->dim == size.dim && plan->n_columns == size.n_dofs &&
                      plan->n_rows == size.n_dofs &&
                      plan->n_points == (mass ? size.n_dofs : size.gradient_modes);
    if (fits && mass)
        apply_to_modes(size, true, cell, shortcut, dofs, sums);
    else if (fits)
        apply_to_modes(size, false, cell, shortcut, dofs, sums);
    return fits;
}

/* For other batches it does nothing, and returns false. No other shape has these numbers of DoFs. */
CELL_FUNCTION bool apply_small_cells(const cell_view *cell, const scalar_shortcut *shortcut, const simd *dofs,
                                     simd *sums)
{
    return cell->plan == cell->args->modal_plan &&
           (apply_if_size((small_cell){3, 10, 4}, cell, shortcut, dofs, sums) ||
            apply_if_size((small_cell){3, 4, 1}, cell, shortcut, dofs, sums) ||
            apply_if_size((small_cell){2, 6, 3}, cell, shortcut, dofs, sums) ||
            apply_if_size((small_cell){2, 3, 1}, cell, shortcut, dofs, sums));
}
