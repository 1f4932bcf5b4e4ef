/* The work at the points: the physics itself, its derivative by differences, or the transpose of either.
 *
 * Each function takes n points, with number k of point i at [k * stride + i]. */
#pragma once

#include "kernels/cell_plan.h"

typedef struct {
    point_physics physics;
    real typical, typical_gradient;
    int n, stride;
} point_set;

/* The rounding error of a central difference is epsilon / h and its truncation error h^2, so the best
 * relative step h is the cube root of epsilon. */
#define RELATIVE_STEP ((real)(sizeof(real) == sizeof(float) ? 4.9215666e-3 : 6.0554544523933395e-6))
/* Keeps the step finite where the direction is zero. */
#define LEAST_REACH ((real)(sizeof(real) == sizeof(float) ? 1e-30 : 1e-280))

CELL_INLINE real typical_of(const point_set *set, const row_plan *rows, int k)
{
    return (unsigned)rows->gradients[k / 32] >> k % 32 & 1 ? set->typical_gradient : set->typical;
}

/* The derivative of the test numbers along `direction`. `work` has input + 2 output + 1 numbers. */
CELL_INLINE void differentiate_points(const point_set *set, row_plan rows, const simd *direction,
                                      const simd *input, simd *result, simd *work)
{
    const int n = set->n, stride = set->stride;
    simd *moved = work, *ahead = moved + rows.input * stride, *behind = ahead + rows.output * stride;
    simd *step = behind + rows.output * stride;
    for (int i = 0; i < n; i++) {
        simd reach = spread(LEAST_REACH);
        UNROLL_ROW
        for (int k = 0; k < rows.trial; k++)
            reach =
                simd_max(reach, simd_abs(direction[k * stride + i]) *
                                    reciprocal(simd_abs(input[k * stride + i]) + typical_of(set, &rows, k)));
        step[i] = RELATIVE_STEP / reach;
        UNROLL_ROW
        for (int k = rows.trial; k < rows.input; k++) moved[k * stride + i] = input[k * stride + i];
    }
    UNROLL_ROW
    for (int side = 0; side < 2; side++) {
        UNROLL_ROW
        for (int k = 0; k < rows.trial; k++)
            for (int i = 0; i < n; i++)
                moved[k * stride + i] =
                    input[k * stride + i] + (side ? -step[i] : step[i]) * direction[k * stride + i];
        call_physics(&set->physics, n, stride, moved, side ? behind : ahead);
    }
    for (int i = 0; i < n; i++) {
        const simd factor = (real)0.5 / step[i];
        UNROLL_ROW
        for (int k = 0; k < rows.test; k++)
            result[k * stride + i] = factor * (ahead[k * stride + i] - behind[k * stride + i]);
    }
}

CELL_INLINE void respond_at_points(const point_set *set, row_plan rows, const simd *in, simd *out, simd *work)
{
    if (rows.difference)
        differentiate_points(set, rows, in, in + rows.trial * set->stride, out, work);
    else
        call_physics(&set->physics, set->n, set->stride, in, out);
}

/* Column j of the pointwise matrix is the response to the j-th unit vector. */
CELL_INLINE void transpose_at_points(const point_set *set, row_plan rows, simd *in, simd *out, simd *work)
{
    const int n = set->n, stride = set->stride;
    simd *unit = in + rows.test * stride, *column = work;
    UNROLL_ROW
    for (int j = 0; j < rows.trial; j++) {
        UNROLL_ROW
        for (int k = 0; k < rows.trial; k++)
            for (int i = 0; i < n; i++) unit[k * stride + i] = spread((real)(k == j));
        respond_at_points(set, rows, unit, column, work + rows.output * stride);
        for (int i = 0; i < n; i++) {
            simd sum = spread(0);
            UNROLL_ROW
            for (int k = 0; k < rows.test; k++) sum += in[k * stride + i] * column[k * stride + i];
            out[j * stride + i] = sum;
        }
    }
}

/* Keeps every number of `in` that a channel, a parameter or the geometry has set. */
CELL_INLINE void work_at_points(const point_set *set, row_plan rows, simd *in, simd *out, simd *work)
{
    if (rows.transposed)
        transpose_at_points(set, rows, in, out, work);
    else
        respond_at_points(set, rows, in, out, work);
}

/* F'(t) for a physics with one number in and one out. */
CELL_INLINE simd differentiate_entry(const point_physics *physics, real typical, simd t)
{
    const point_set set = {*physics, typical, typical, 1, 1};
    const row_plan rows = {0, 1, 1, 1, 1, 1, {0}};
    const simd direction = spread(1);
    simd result, work[4];
    differentiate_points(&set, rows, &direction, &t, &result, work);
    return result;
}
