/* What each fused kernel does to a strip: the STRIP entries that a thread has in its registers at a time. The
 * including file defines `real`, STRIP, STRIP_INLINE and UNROLL. `kind` is a constant in every use, so the
 * compiler drops all other cases. */
#pragma once

#include <math.h>

#include "linalg/kernels/list.h"

/* The finalizer of SplitMix64. 24 bits are exact in both precisions. */
STRIP_INLINE real random_entry(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (real)(int32_t)(bits >> 40) * (real)0x1p-23 - 1;
}

/* `v` holds one entry of each vector. */
STRIP_INLINE void update_entry(fused_kind kind, const real *coefficients, uint64_t index, real *v)
{
    const real a = coefficients[0];
    const real b = coefficients[1];
    const real c = coefficients[2];
    // clang-format off
    switch (kind) {
    case FUSED_FILL:             v[0] = a; break;
    case FUSED_RANDOM:           v[0] = random_entry(index); break;
    case FUSED_SHIFT:            v[0] += a; break;
    case FUSED_SCALE:
    case FUSED_TO_FLOAT32:
    case FUSED_TO_FLOAT64:       v[0] = a * v[1]; break;
    case FUSED_SCALE_DOWN:       v[0] /= a; break;
    case FUSED_JACOBI:           v[0] = v[0] == 0 ? 1 : 1 / v[0]; break;
    case FUSED_COMBINE:          v[0] = a * v[1] + b * v[2]; break;
    case FUSED_MULTIPLY:         v[0] = a * v[1] * v[2]; break;
    case FUSED_DIVIDE:           v[0] = v[1] / v[2]; break;
    case FUSED_ADD_SQUARE:
    case FUSED_ADD_DOT:
    case FUSED_JACOBI_RESIDUAL:  v[0] += a * v[1]; break;
    case FUSED_DIRECTION:        v[0] += a * v[1]; v[1] = v[2] + b * v[1]; break;
    case FUSED_JACOBI_DIRECTION: v[0] += a * v[1]; v[1] = v[3] * v[2] + b * v[1]; break;
    case FUSED_RELAX:            v[0] = a * v[1] + b * v[2] * (v[3] - v[4]); break;
    case FUSED_CHEBYSHEV:        v[0] = a * v[1] + b * v[2] * (v[3] - v[4]) + c * v[5]; break;
    default:                     break;
    }
    // clang-format on
}

/* A NaN counts as middling. */
STRIP_INLINE void scaled_squares(double x, double *terms)
{
    const bool small = fabs(x) < 1 / FUSED_LARGE;
    const bool large = fabs(x) > FUSED_LARGE;
    const double scaled = x * (small ? FUSED_RESCALE : large ? 1 / FUSED_RESCALE : 1);
    terms[0] = small ? scaled * scaled : 0;
    terms[1] = small || large ? 0 : scaled * scaled;
    terms[2] = large ? scaled * scaled : 0;
}

STRIP_INLINE void terms_of_entry(fused_kind kind, const real *v, double *terms)
{
    const double x = v[0];
    // clang-format off
    switch (kind) {
    case FUSED_SUM:             terms[0] = x; break;
    case FUSED_DOT:             terms[0] = x * v[1]; break;
    case FUSED_TWO_DOTS:        terms[0] = x * v[1]; terms[1] = x * v[2]; break;
    case FUSED_MAGNITUDES:
    case FUSED_LARGEST:         terms[0] = fabs(x); break;
    case FUSED_SQUARES:         scaled_squares(x, terms); break;
    case FUSED_NOT_FINITE:      terms[0] = isnan(x) ? 1 : 0; terms[1] = isinf(x) ? 1 : 0; break;
    case FUSED_ADD_SQUARE:      terms[0] = x * x; break;
    case FUSED_ADD_DOT:         terms[0] = x * v[2]; break;
    case FUSED_JACOBI:          terms[0] = x < 0 ? 1 : 0; terms[1] = x == 0 || isnan(x) || isinf(x); break;
    case FUSED_JACOBI_RESIDUAL: terms[0] = x * x; terms[1] = x * (v[2] * v[0]); break;
    default:                    break;
    }
    // clang-format on
}

STRIP_INLINE double join(bool largest, double a, double b)
{
    if (largest) return a > b || isnan(a) ? a : b;
    return a + b;
}

typedef struct {
    real coefficients[FUSED_COEFFICIENTS];
    uint64_t first_index;
    int64_t length; /* 0 if the predicate is false */
} fused_scalars;

STRIP_INLINE fused_scalars read_scalars(fused_kind kind, const fused_arguments *args)
{
    fused_scalars scalars;
    UNROLL
    for (int i = 0; i < FUSED_COEFFICIENTS; i++) {
        const fused_coefficient from = args->coefficients[i];
        double value = from.factor;
        if (from.numerator) value *= *from.numerator;
        if (from.denominator) value = *from.denominator != 0 ? value / *from.denominator : 0;
        scalars.coefficients[i] = (real)value;
    }
    scalars.first_index = kind == FUSED_RANDOM ? (uint64_t)args->coefficients[0].factor : 0;
    scalars.length =
        !args->predicate.value || *args->predicate.value > args->predicate.limit ? args->length : 0;
    return scalars;
}

/* Does the entries first + i * stride for i < count <= STRIP. All loads come before the first store, so that
 * they are in flight together although an output may be an input. Each i has sums of its own. */
STRIP_INLINE void run_strip(fused_kind kind, const fused_arguments *args, const fused_scalars *scalars,
                            int64_t first, int stride, int count, double sums[FUSED_SUMS][STRIP])
{
    const fused_signature signature = fused_signature_of(kind);
    real strip[FUSED_VECTORS][STRIP] = {{0}};
    UNROLL
    for (int k = signature.first_read; k < signature.vectors; k++)
        for (int i = 0; i < count; i++)
            strip[k][i] = fused_is_float32(kind, k) ? ((const float *)args->data[k])[first + i * stride]
                                                    : ((const real *)args->data[k])[first + i * stride];
    for (int i = 0; i < count; i++) {
        real v[FUSED_VECTORS];
        double terms[FUSED_SUMS] = {0};
        UNROLL
        for (int k = 0; k < FUSED_VECTORS; k++) v[k] = strip[k][i];
        update_entry(kind, scalars->coefficients, scalars->first_index + (uint64_t)(first + i * stride), v);
        terms_of_entry(kind, v, terms);
        UNROLL
        for (int k = 0; k < signature.written; k++) strip[k][i] = v[k];
        UNROLL
        for (int k = 0; k < signature.sums; k++)
            sums[k][i] = join(kind == FUSED_LARGEST, sums[k][i], terms[k]);
    }
    UNROLL
    for (int k = 0; k < signature.written; k++)
        for (int i = 0; i < count; i++) {
            if (fused_is_float32(kind, k))
                ((float *)args->data[k])[first + i * stride] = (float)strip[k][i];
            else
                ((real *)args->data[k])[first + i * stride] = strip[k][i];
        }
}

STRIP_INLINE double join_all(bool largest, const double *values, int count, int stride)
{
    double sum = 0;
    for (int i = 0; i < count; i++) sum = join(largest, sum, values[i * stride]);
    return sum;
}
