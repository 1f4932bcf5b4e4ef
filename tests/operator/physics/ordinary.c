/* c(x) u v, written in the C that people write: helpers, tables, structs, macros and math.h. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value)
SUMAC_TEST(v, scalar, value)
SUMAC_USES(position)
SUMAC_PROPERTIES(linear)

#define N 3

typedef struct {
    double low, high;
} range;

enum layer {
    CORE,
    SHELL
};

static const double series[N] = {1, 0.5, 0.25};

static double horner(const double *restrict coefficients, double t)
{
    double sum = 0;
    for (int k = N - 1; k >= 0; k--) sum = sum * t + coefficients[k];
    return sum;
}

static inline double clamp(double t, range bounds)
{
    return fmin(fmax(t, bounds.low), bounds.high);
}

SUMAC_POINTWISE(in, out)
{
    const range unit = {.low = DBL_EPSILON, .high = 1};
    const bool is_inside = hypot(in->x.at[0], in->x.at[1]) < 0.7;
    const enum layer layer = is_inside ? CORE : SHELL;
    double c = 0;
    switch (layer) {
    case CORE:
        c = horner(series, sin(M_PI * in->x.at[0]));
        break;
    default:
        c = pow(clamp(2 * in->x.at[1], unit), 1.5) + pow(in->x.at[0], 2) + fmax(in->x.at[1], 0.5) +
            fmin(1, in->x.at[1]) + sqrt(4) + atan2(in->x.at[0], 1) + tanh(in->x.at[0]) +
            clamp(5, (range){0, 2});
    }
    out->v = c * in->u;
}
