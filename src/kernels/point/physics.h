/* The physics at the points: as it is, its derivative by differences, or the transpose of either.
 *
 * Each function takes n points, with number k of point i at [k * stride + i]. */
#pragma once

#include "kernels/arguments.h"

/* Where a parameter or an output has an entry. */
CELL_INLINE real *bound_entry(const cell_binding *binding, int32_t row, int instance, int entry, int point)
{
    return (real *)binding->data + (int64_t)row * binding->row_step +
           (instance * binding->instance_step + entry * binding->entry_step + point * binding->point_step);
}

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

CELL_INLINE real typical_of(const point_set *set, const physics_mode *mode, int k)
{
    return (unsigned)mode->gradients[k / 32] >> k % 32 & 1 ? set->typical_gradient : set->typical;
}

/* The derivative of the test numbers along `direction`. `work` has n_input + 2 n_output + 1 numbers. */
CELL_INLINE void differentiate_points(const point_set *set, physics_mode mode, const simd *direction,
                                      const simd *input, simd *result, simd *work)
{
    const int n = set->n, stride = set->stride;
    simd *moved = work, *ahead = moved + mode.n_input * stride, *behind = ahead + mode.n_output * stride;
    simd *step = behind + mode.n_output * stride;
    for (int i = 0; i < n; i++) {
        simd reach = spread(LEAST_REACH);
        UNROLL_ROW
        for (int k = 0; k < mode.n_trial; k++)
            reach =
                simd_max(reach, simd_abs(direction[k * stride + i]) *
                                    reciprocal(simd_abs(input[k * stride + i]) + typical_of(set, &mode, k)));
        step[i] = RELATIVE_STEP / reach;
        UNROLL_ROW
        for (int k = mode.n_trial; k < mode.n_input; k++) moved[k * stride + i] = input[k * stride + i];
    }
    UNROLL_ROW
    for (int side = 0; side < 2; side++) {
        UNROLL_ROW
        for (int k = 0; k < mode.n_trial; k++)
            for (int i = 0; i < n; i++)
                moved[k * stride + i] =
                    input[k * stride + i] + (side ? -step[i] : step[i]) * direction[k * stride + i];
        call_physics(&set->physics, n, stride, moved, side ? behind : ahead);
    }
    for (int i = 0; i < n; i++) {
        const simd factor = (real)0.5 / step[i];
        UNROLL_ROW
        for (int k = 0; k < mode.n_test; k++)
            result[k * stride + i] = factor * (ahead[k * stride + i] - behind[k * stride + i]);
    }
}

CELL_INLINE void respond_at_points(const point_set *set, physics_mode mode, const simd *in, simd *out,
                                   simd *work)
{
    if (mode.difference)
        differentiate_points(set, mode, in + mode.n_input * set->stride, in, out, work);
    else
        call_physics(&set->physics, set->n, set->stride, in, out);
}

/* Column j of the pointwise matrix is the response to the j-th unit vector. */
CELL_INLINE void transpose_at_points(const point_set *set, physics_mode mode, simd *in, simd *out, simd *work)
{
    const int n = set->n, stride = set->stride;
    simd *unit = in + (mode.difference ? mode.n_input : 0) * stride, *results = out + mode.n_output * stride;
    const simd *weights = in + (mode.n_input + (mode.difference ? mode.n_trial : 0)) * stride;
    UNROLL_ROW
    for (int j = 0; j < mode.n_trial; j++) {
        UNROLL_ROW
        for (int k = 0; k < mode.n_trial; k++)
            for (int i = 0; i < n; i++) unit[k * stride + i] = spread((real)(k == j));
        respond_at_points(set, mode, in, out, work);
        for (int i = 0; i < n; i++) {
            simd sum = spread(0);
            UNROLL_ROW
            for (int k = 0; k < mode.n_test; k++) sum += weights[k * stride + i] * out[k * stride + i];
            results[j * stride + i] = sum;
        }
    }
}

/* `in` and `out` are the rows of layout.h. Keeps every input that a component, a parameter or the geometry
 * has set. */
CELL_INLINE void work_at_points(const point_set *set, physics_mode mode, simd *in, simd *out, simd *work)
{
    if (mode.transposed)
        transpose_at_points(set, mode, in, out, work);
    else
        respond_at_points(set, mode, in, out, work);
}

/* F'(t) for a physics with one number in and one out. */
CELL_INLINE simd differentiate_entry(const point_physics *physics, real typical, simd t)
{
    const point_set set = {*physics, typical, typical, 1, 1};
    const physics_mode mode = {0, 1, 1, 1, 1, 1, {0}};
    const simd direction = spread(1);
    simd result, work[4];
    differentiate_points(&set, mode, &direction, &t, &result, work);
    return result;
}
