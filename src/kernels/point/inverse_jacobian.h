/* The inverse Jacobian at one point, K[a][i] = d xi_a / d x_i, and the maps of gradients and fluxes by it.
 * kernels/layout.h describes the records. */
#pragma once

#include "kernels/layout.h"

typedef struct {
    simd at[3][3];
} simd_matrix;

/* The place of K[a][i] among a record's entries. */
CELL_INLINE int inverse_entry(int dim, bool triangular, int a, int i)
{
    return a * dim + i - (triangular ? a * (a + 1) / 2 : 0);
}

/* The entries are `step` apart. */
CELL_INLINE simd_matrix load_inverse(const simd *entries, int step, int dim, bool triangular)
{
    simd_matrix k = {0};
    UNROLL
    for (int a = 0; a < dim; a++) {
        UNROLL
        for (int i = 0; i < dim; i++)
            if (!triangular || i >= a) k.at[a][i] = entries[inverse_entry(dim, triangular, a, i) * step];
    }
    return k;
}

CELL_INLINE simd triangular_jxw(const simd_matrix *k, int dim, real weight)
{
    return weight *
           reciprocal(dim == 3 ? k->at[0][0] * k->at[1][1] * k->at[2][2] : k->at[0][0] * k->at[1][1]);
}

/* physical = K^T reference */
CELL_INLINE void gradient_to_physical(const simd_matrix *k, int dim, bool triangular, const simd *reference,
                                      simd *physical)
{
    UNROLL
    for (int i = 0; i < dim; i++) {
        physical[i] = k->at[0][i] * reference[0];
        UNROLL
        for (int a = 1; a < dim; a++)
            if (!triangular || a <= i) physical[i] += k->at[a][i] * reference[a];
    }
}

/* reference = scale K physical */
CELL_INLINE void flux_to_reference(const simd_matrix *k, int dim, bool triangular, simd scale,
                                   const simd *physical, simd *reference)
{
    UNROLL
    for (int a = 0; a < dim; a++) {
        simd sum = k->at[a][dim - 1] * physical[dim - 1];
        UNROLL
        for (int i = 0; i < dim - 1; i++)
            if (!triangular || i >= a) sum += k->at[a][i] * physical[i];
        reference[a] = scale * sum;
    }
}
