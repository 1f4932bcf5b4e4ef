/* The tuned sweeps: one even-odd matrix applied to every line along an axis, with a function for each size.
 * Only the length of a line is a constant. Its step is not, which costs little beside the products and lets
 * one function serve all axes. */
#pragma once

#include "kernels/tensor/even_odd.h"
#include "kernels/tensor/masks/lanes.h"

/* An m x n matrix; see tensor/even_odd.h. */
typedef struct {
    const real *at;
    int m, n;
} even_odd_matrix;

/* `in` is [outer][n][inner] and `out` [outer][m][inner]. They do not overlap. */
typedef void sweep_function(even_odd_matrix matrix, int inner, int outer, const simd *in, simd *out);
typedef void mask_sweeps(const lane_masks *masks, const real *half, int dim, int nodes, simd *values);

CELL_INLINE void sweep(const real *restrict table, int m, int n, int sign, bool add, int inner, int outer,
                       const simd *restrict from, simd *restrict to)
{
    const ptrdiff_t step = inner;
    for (int left = inner * outer, in_row = inner; left > 0; left--, from++, to++) {
        simd in[SUMAC_MAX_POINTS], out[SUMAC_MAX_POINTS];
        for (int j = 0; j < n; j++) in[j] = from[j * step];
        line_product(table, m, n, sign, in, out);
        for (int i = 0; i < m; i++) to[i * step] = add ? to[i * step] + out[i] : out[i];
        if (--in_row) continue;
        in_row = inner;
        from += (n - 1) * step;
        to += (m - 1) * step;
    }
}

#define SWEEP(name, rows, columns, sign, add)                                                                \
    static void name(even_odd_matrix matrix, int inner, int outer, const simd *in, simd *out)                \
    {                                                                                                        \
        sweep(matrix.at, rows, columns, sign, add, inner, outer, in, out);                                   \
    }

/* Up and down go between p + 1 nodes and p + 2 points. */
#define SWEEPS(size)                                                                                         \
    SWEEP(level_##size, size, size, 1, false)                                                                \
    SWEEP(up_##size, size, (size) > 2 ? (size)-1 : 2, 1, false)                                              \
    SWEEP(down_##size, (size) > 2 ? (size)-1 : 2, size, 1, false)                                            \
    SWEEP(derive_##size, size, size, -1, false)                                                              \
    SWEEP(derive_adding_##size, size, size, -1, true)                                                        \
    static void resolve_##size(const lane_masks *masks, const real *restrict half, int dim, int nodes,       \
                               simd *values)                                                                 \
    {                                                                                                        \
        (void)nodes;                                                                                         \
        resolve_masks(masks, half, dim, size, values);                                                       \
    }

#define EACH_TUNED_SIZE(DO) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10)

EACH_TUNED_SIZE(SWEEPS)
SWEEP(interpolate_any, matrix.m, matrix.n, 1, false)
SWEEP(derive_any, matrix.m, matrix.n, -1, false)
SWEEP(derive_adding_any, matrix.m, matrix.n, -1, true)

typedef struct {
    sweep_function *level, *up, *down, *derive, *derive_adding;
    mask_sweeps *resolve;
} sweep_set;

#define SWEEP_SET(size)                                                                                      \
    [size] = {level_##size, up_##size, down_##size, derive_##size, derive_adding_##size, resolve_##size},

static const sweep_set sweeps_by_size[] = {
    {interpolate_any, interpolate_any, interpolate_any, derive_any, derive_adding_any, resolve_any_masks},
    EACH_TUNED_SIZE(SWEEP_SET)};

CELL_INLINE const sweep_set *sweeps_for(int size)
{
    return &sweeps_by_size[size < (int)(sizeof sweeps_by_size / sizeof *sweeps_by_size) ? size : 0];
}

/* Applies a matrix along every axis, going back and forth between two arrays. Returns the one that holds the
 * result. */
CELL_INLINE simd *sweep_all_axes(even_odd_matrix matrix, int dim, simd *in, simd *other)
{
    const int m = matrix.m, n = matrix.n;
    sweep_function *function = m == n       ? sweeps_for(m)->level
                               : m == n + 1 ? sweeps_for(m)->up
                               : n == m + 1 ? sweeps_for(n)->down
                                            : interpolate_any;
    function(matrix, 1, dim == 3 ? n * n : n, in, other);
    function(matrix, m, dim == 3 ? n : 1, other, in);
    if (dim == 2) return in;
    function(matrix, m * m, 1, in, other);
    return other;
}
