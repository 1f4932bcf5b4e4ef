/* Multilinear geometry, from which kernels recompute the Jacobian at each point. A record is [m][i]: x_i is
 * the sum over m of these numbers times the product of the xi_a whose bit a is set in m. */
#pragma once

#include "kernels/point/inverse_jacobian.h"

/* Along a line of points a multilinear map and its tangents are linear in the line's coordinate. */
typedef struct {
    simd start[3];       /* the position at 0; its slope is the line's own tangent */
    simd_matrix tangent; /* at 0: at[a][i] = d x_i / d xi_a */
    simd_matrix slope;
} line_map;

/* The line runs along the axis `own`. `first` and `second` are its coordinates on the other axes, in order.
 */
CELL_INLINE line_map map_line(const simd *monomials, int dim, int own, real first, real second)
{
    const int a = own == 0 ? 1 : 0, b = own == 2 ? 1 : 2;
    const int t_bit = dim << own, a_bit = dim << a, b_bit = dim << b;
    line_map line;
    UNROLL
    for (int i = 0; i < dim; i++) {
        const simd *m = monomials + i;
        line.start[i] = m[0] + first * m[a_bit];
        line.tangent.at[own][i] = m[t_bit] + first * m[t_bit + a_bit];
        line.tangent.at[a][i] = m[a_bit];
        line.slope.at[a][i] = m[t_bit + a_bit];
        if (dim == 3) {
            line.tangent.at[b][i] = m[b_bit] + first * m[a_bit + b_bit];
            line.slope.at[b][i] = m[t_bit + b_bit] + first * m[t_bit + a_bit + b_bit];
            line.tangent.at[a][i] += second * m[a_bit + b_bit];
            line.slope.at[a][i] += second * m[t_bit + a_bit + b_bit];
            line.start[i] += second * line.tangent.at[b][i];
            line.tangent.at[own][i] += second * line.slope.at[b][i];
        }
    }
    return line;
}

CELL_INLINE simd line_position(const line_map *line, int own, real along, int i)
{
    return line->start[i] + along * line->tangent.at[own][i];
}

/* Sets K times det J at a point of the line, and returns det J. */
CELL_INLINE simd line_cofactors(const line_map *line, int dim, int own, real along, simd_matrix *k)
{
    simd t[3][3];
    UNROLL
    for (int a = 0; a < dim; a++) {
        UNROLL
        for (int i = 0; i < dim; i++)
            t[a][i] =
                a == own ? line->tangent.at[a][i] : line->tangent.at[a][i] + along * line->slope.at[a][i];
    }
    UNROLL
    for (int a = 0; a < dim; a++) {
        UNROLL
        for (int i = 0; i < dim; i++) {
            const int b = (a + 1) % 3, c = (a + 2) % 3, j = (i + 1) % 3, l = (i + 2) % 3;
            if (dim == 3)
                k->at[a][i] = t[b][j] * t[c][l] - t[b][l] * t[c][j];
            else
                k->at[a][i] = a == i ? t[1 - a][1 - i] : -t[1 - a][1 - i];
        }
    }
    simd determinant = t[own][0] * k->at[own][0];
    UNROLL
    for (int i = 1; i < dim; i++) determinant += t[own][i] * k->at[own][i];
    return determinant;
}
