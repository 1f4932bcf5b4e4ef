/* What each pass does, on the CPU and on a GPU. The including file defines `real`, TILE, TILE_INLINE and
 * UNROLL. `kind` is a constant in every use, so all that depends on it folds away. */
#pragma once

#include <math.h>

#include "linalg/kernels/list.h"

/* The finalizer of SplitMix64. 24 bits are exact in both precisions. */
TILE_INLINE real random_entry(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (real)(int32_t)(bits >> 40) * (real)0x1p-23 - 1;
}

/* `v` holds one entry of each vector. */
TILE_INLINE void update_entry(pass_kind kind, const real *coefficients, uint64_t index, real *v)
{
    const real a = coefficients[0];
    const real b = coefficients[1];
    const real c = coefficients[2];
    // clang-format off
    switch (kind) {
    case PASS_FILL:             v[0] = a; break;
    case PASS_RANDOM:           v[0] = random_entry(index); break;
    case PASS_SHIFT:            v[0] += a; break;
    case PASS_SCALE:
    case PASS_NARROW:
    case PASS_WIDEN:            v[0] = a * v[1]; break;
    case PASS_SCALE_DOWN:       v[0] /= a; break;
    case PASS_JACOBI:           v[0] = v[0] == 0 ? 1 : 1 / v[0]; break;
    case PASS_COMBINE:          v[0] = a * v[1] + b * v[2]; break;
    case PASS_MULTIPLY:         v[0] = a * v[1] * v[2]; break;
    case PASS_DIVIDE:           v[0] = v[1] / v[2]; break;
    case PASS_ADD_SQUARE:
    case PASS_ADD_DOT:
    case PASS_JACOBI_RESIDUAL:  v[0] += a * v[1]; break;
    case PASS_DIRECTION:        v[0] += a * v[1]; v[1] = v[2] + b * v[1]; break;
    case PASS_JACOBI_DIRECTION: v[0] += a * v[1]; v[1] = v[3] * v[2] + b * v[1]; break;
    case PASS_RELAX:            v[0] = a * v[1] + b * v[2] * (v[3] - v[4]); break;
    case PASS_CHEBYSHEV:        v[0] = a * v[1] + b * v[2] * (v[3] - v[4]) + c * v[5]; break;
    default:                    break;
    }
    // clang-format on
}

/* A NaN counts as middling. */
TILE_INLINE void scaled_squares(double x, double *terms)
{
    const bool small = fabs(x) < 1 / PASS_LARGE;
    const bool large = fabs(x) > PASS_LARGE;
    const double scaled = x * (small ? PASS_RESCALE : large ? 1 / PASS_RESCALE : 1);
    terms[0] = small ? scaled * scaled : 0;
    terms[1] = small || large ? 0 : scaled * scaled;
    terms[2] = large ? scaled * scaled : 0;
}

TILE_INLINE void terms_of_entry(pass_kind kind, const real *v, double *terms)
{
    const double x = v[0];
    // clang-format off
    switch (kind) {
    case PASS_SUM:             terms[0] = x; break;
    case PASS_DOT:             terms[0] = x * v[1]; break;
    case PASS_TWO_DOTS:        terms[0] = x * v[1]; terms[1] = x * v[2]; break;
    case PASS_MAGNITUDES:
    case PASS_LARGEST:         terms[0] = fabs(x); break;
    case PASS_SQUARES:         scaled_squares(x, terms); break;
    case PASS_NOT_FINITE:      terms[0] = isnan(x) ? 1 : 0; terms[1] = isinf(x) ? 1 : 0; break;
    case PASS_ADD_SQUARE:      terms[0] = x * x; break;
    case PASS_ADD_DOT:         terms[0] = x * v[2]; break;
    case PASS_JACOBI:          terms[0] = x < 0 ? 1 : 0; terms[1] = x == 0 || isnan(x) || isinf(x); break;
    case PASS_JACOBI_RESIDUAL: terms[0] = x * x; terms[1] = x * (v[2] * v[0]); break;
    default:                   break;
    }
    // clang-format on
}

TILE_INLINE double join(bool largest, double a, double b)
{
    if (largest) return a > b || isnan(a) ? a : b;
    return a + b;
}

typedef struct {
    real coefficients[PASS_COEFFICIENTS];
    uint64_t first_index;
    int64_t length; /* 0 behind a closed gate */
} pass_scalars;

TILE_INLINE pass_scalars read_scalars(pass_kind kind, const pass_arguments *args)
{
    pass_scalars scalars;
    UNROLL
    for (int i = 0; i < PASS_COEFFICIENTS; i++) {
        const pass_coefficient from = args->coefficients[i];
        double value = from.factor;
        if (from.numerator) value *= *from.numerator;
        if (from.denominator) value = *from.denominator != 0 ? value / *from.denominator : 0;
        scalars.coefficients[i] = (real)value;
    }
    scalars.first_index = kind == PASS_RANDOM ? (uint64_t)args->coefficients[0].factor : 0;
    scalars.length = !args->gate.value || *args->gate.value > args->gate.limit ? args->length : 0;
    return scalars;
}

/* Does the entries first + i * stride for i < count <= TILE. All loads come before the first store, so that
 * they are in flight together although an output may be an input. Each i has sums of its own. */
TILE_INLINE void run_tile(pass_kind kind, const pass_arguments *args, const pass_scalars *scalars,
                          int64_t first, int stride, int count, double sums[PASS_SUMS][TILE])
{
    const pass_shape shape = pass_shape_of(kind);
    real tile[PASS_VECTORS][TILE] = {{0}};
    UNROLL
    for (int k = shape.first_read; k < shape.vectors; k++)
        for (int i = 0; i < count; i++)
            tile[k][i] = pass_is_narrow(kind, k) ? ((const float *)args->data[k])[first + i * stride]
                                                 : ((const real *)args->data[k])[first + i * stride];
    for (int i = 0; i < count; i++) {
        real v[PASS_VECTORS];
        double terms[PASS_SUMS] = {0};
        UNROLL
        for (int k = 0; k < PASS_VECTORS; k++) v[k] = tile[k][i];
        update_entry(kind, scalars->coefficients, scalars->first_index + (uint64_t)(first + i * stride), v);
        terms_of_entry(kind, v, terms);
        UNROLL
        for (int k = 0; k < shape.written; k++) tile[k][i] = v[k];
        UNROLL
        for (int k = 0; k < shape.sums; k++) sums[k][i] = join(kind == PASS_LARGEST, sums[k][i], terms[k]);
    }
    UNROLL
    for (int k = 0; k < shape.written; k++)
        for (int i = 0; i < count; i++) {
            if (pass_is_narrow(kind, k))
                ((float *)args->data[k])[first + i * stride] = (float)tile[k][i];
            else
                ((real *)args->data[k])[first + i * stride] = tile[k][i];
        }
}

TILE_INLINE double join_all(bool largest, const double *values, int count, int stride)
{
    double sum = 0;
    for (int i = 0; i < count; i++) sum = join(largest, sum, values[i * stride]);
    return sum;
}
