/* The tuned sweeps: one folded matrix applied to every line along an axis, with a function for each size. */
#pragma once

#include "kernels/cell/line.h"

/* For an m x n matrix, `in` is [outer][n][inner] and `out` [outer][m][inner]. They do not overlap. */
typedef void sweep_function(const real *folded, int m, int n, int inner, int outer, const wide *in,
                            wide *out);

CELL_INLINE void sweep_line(const real *restrict folded, int m, int n, int sign, bool add, const wide *from,
                            wide *to, ptrdiff_t step)
{
    wide in[SUMAC_MAX_POINTS], out[SUMAC_MAX_POINTS];
    UNROLL
    for (int j = 0; j < n; j++) in[j] = from[j * step];
    line_product(folded, m, n, sign, in, out);
    UNROLL
    for (int i = 0; i < m; i++) to[i * step] = add ? to[i * step] + out[i] : out[i];
}

CELL_INLINE void sweep(const real *restrict folded, int m, int n, int sign, bool add, int inner, int outer,
                       const wide *in, wide *out)
{
    const ptrdiff_t in_skip = (ptrdiff_t)(n - 1) * inner, out_skip = (ptrdiff_t)(m - 1) * inner;
    for (int left = inner * outer, in_row = inner; left > 0; left--) {
        sweep_line(folded, m, n, sign, add, in++, out++, inner);
        if (--in_row) continue;
        in_row = inner;
        in += in_skip;
        out += out_skip;
    }
}

#define SWEEP(name, rows, columns, sign, add)                                                                \
    static void name(const real *restrict folded, __attribute__((unused)) int m,                             \
                     __attribute__((unused)) int n, int inner, int outer, const wide *in, wide *out)         \
    {                                                                                                        \
        sweep(folded, rows, columns, sign, add, inner, outer, in, out);                                      \
    }

/* Up and down go between p + 1 nodes and p + 2 points. */
#define SWEEPS(size)                                                                                         \
    SWEEP(level_##size, size, size, 1, false)                                                                \
    SWEEP(up_##size, size, (size) > 2 ? (size)-1 : 2, 1, false)                                              \
    SWEEP(down_##size, (size) > 2 ? (size)-1 : 2, size, 1, false)                                            \
    SWEEP(derive_##size, size, size, -1, false)                                                              \
    SWEEP(derive_adding_##size, size, size, -1, true)

#define EACH_TUNED_SIZE(DO) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10)

EACH_TUNED_SIZE(SWEEPS)
SWEEP(interpolate_any, m, n, 1, false)
SWEEP(derive_any, m, n, -1, false)
SWEEP(derive_adding_any, m, n, -1, true)

typedef struct {
    sweep_function *level, *up, *down, *derive, *derive_adding;
} sweep_set;

#define SWEEP_SET(size) [size] = {level_##size, up_##size, down_##size, derive_##size, derive_adding_##size},

static const sweep_set sweeps_by_points[] = {
    {interpolate_any, interpolate_any, interpolate_any, derive_any, derive_adding_any},
    EACH_TUNED_SIZE(SWEEP_SET)};

CELL_INLINE const sweep_set *sweeps_for(int points)
{
    return &sweeps_by_points[points < (int)(sizeof sweeps_by_points / sizeof *sweeps_by_points) ? points : 0];
}

/* Between nodes and points, in either direction. */
CELL_INLINE sweep_function *interpolation_for(int m, int n)
{
    if (m == n) return sweeps_for(m)->level;
    return m == n + 1 ? sweeps_for(m)->up : n == m + 1 ? sweeps_for(n)->down : interpolate_any;
}
