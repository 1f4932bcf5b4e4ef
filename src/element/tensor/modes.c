/* The generalized eigenproblem of the 1D mass and stiffness matrices, by Jacobi's one-sided method. */
#include <float.h>
#include <math.h>
#include <stdbool.h>

#include "element/basis_1d.h"

enum {
    MOST_SWEEPS = 30
};

/* A polynomial: its values, then its derivatives, at the points, times the roots of their weights. */
typedef struct {
    double at[2][BASIS_MAX];
} sampled;

static double product(const sampled *a, const sampled *b, int derivative)
{
    double sum = 0;
    for (int q = 0; q < BASIS_MAX; q++) sum += a->at[derivative][q] * b->at[derivative][q];
    return sum;
}

static sampled combination(double a_factor, const sampled *a, double b_factor, const sampled *b)
{
    sampled sum;
    for (int d = 0; d < 2; d++)
        for (int q = 0; q < BASIS_MAX; q++) sum.at[d][q] = a_factor * a->at[d][q] + b_factor * b->at[d][q];
    return sum;
}

/* Rotates two polynomials until their derivatives are orthogonal. Returns false if they already were. */
static bool rotate(sampled *a, sampled *b)
{
    const double aa = product(a, a, 1), bb = product(b, b, 1), ab = product(a, b, 1);
    if (fabs(ab) <= DBL_EPSILON / 2 * (aa + bb)) return false;
    const double ratio = (bb - aa) / (2 * ab), tangent = copysign(1, ratio) / (fabs(ratio) + hypot(1, ratio));
    const double cosine = 1 / hypot(1, tangent), sine = cosine * tangent;
    const sampled rotated = combination(cosine, a, -sine, b);
    *b = combination(sine, a, cosine, b);
    *a = rotated;
    return true;
}

/* Replaces polynomials by ones with the same span that are orthonormal and have orthogonal derivatives. */
static void diagonalize(int count, sampled *modes)
{
    for (int i = 0; i < count; i++) {
        sampled *mode = &modes[i];
        for (int j = 0; j < i; j++) *mode = combination(1, mode, -product(mode, &modes[j], 0), &modes[j]);
        *mode = combination(1 / sqrt(product(mode, mode, 0)), mode, 0, mode);
    }
    bool rotated = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && rotated; sweep++) {
        rotated = false;
        for (int i = 0; i < count; i++)
            for (int j = 0; j < i; j++) rotated |= rotate(&modes[j], &modes[i]);
    }
}

void basis_modes(const rule *points, int n, const double *values, const double *derivatives, double *to_modes,
                 double *eigenvalues)
{
    sampled basis[BASIS_MAX] = {{{{0}}}}, modes[BASIS_MAX] = {{{{0}}}};
    for (int i = 0; i < n; i++)
        for (int q = 0; q < points->n; q++) {
            basis[i].at[0][q] = sqrt(points->w[q]) * values[q * n + i];
            basis[i].at[1][q] = sqrt(points->w[q]) * derivatives[q * n + i];
        }
    const int evens = (n + 1) / 2;
    for (int i = 0; i < n; i++)
        modes[i] = combination(1, &basis[i % evens], i < evens ? 1 : -1, &basis[n - 1 - i % evens]);
    diagonalize(evens, modes);
    diagonalize(n - evens, modes + evens);
    for (int i = 0; i < n; i++) {
        eigenvalues[i] = product(&modes[i], &modes[i], 1);
        for (int j = 0; j < n; j++) to_modes[i * n + j] = product(&modes[i], &basis[j], 0);
    }
}
