#include "element/simplex.h"

#include <math.h>

jet jet_product(jet a, jet b)
{
    jet product = {.value = a.value * b.value};
    for (int i = 0; i < 3; i++) product.gradient[i] = a.gradient[i] * b.value + a.value * b.gradient[i];
    return product;
}

static jet combination(double a_factor, jet a, double b_factor, jet b)
{
    jet sum = {.value = a_factor * a.value + b_factor * b.value};
    for (int i = 0; i < 3; i++) sum.gradient[i] = a_factor * a.gradient[i] + b_factor * b.gradient[i];
    return sum;
}

/* The three-term recurrence, with each term brought to degree k by powers of the scale. */
void jacobi_scaled(int alpha, int n, jet z, jet scale, jet *out)
{
    out[0] = (jet){.value = 1};
    if (n > 0) out[1] = combination((alpha + 2) / 2.0, z, alpha / 2.0, scale);
    for (int k = 2; k <= n; k++) {
        const double s = 2 * k + alpha, divisor = 2 * k * (k + alpha) * (s - 2);
        const jet linear = combination((s - 1) * s * (s - 2), z, (s - 1) * alpha * alpha, scale);
        out[k] = combination(1 / divisor, jet_product(linear, out[k - 1]),
                             -2 * (k + alpha - 1) * (k - 1) * s / divisor,
                             jet_product(jet_product(scale, scale), out[k - 2]));
    }
}

/* Newton's method, started from the asymptotic places of the roots. */
rule jacobi_rule(int alpha, int n)
{
    rule r = {.n = n};
    for (int i = 0; i < n; i++) {
        double z = -cos(M_PI * (4 * i + 3) / (4 * n + 2 * alpha + 2));
        jet p[BASIS_MAX + 1];
        for (int step = 0; step < NEWTON_STEPS; step++) {
            jacobi_scaled(alpha, n, (jet){z, {1}}, (jet){.value = 1}, p);
            z -= p[n].value / p[n].gradient[0];
        }
        r.x[i] = (1 + z) / 2;
        r.w[i] = 1 / ((1 - z * z) * p[n].gradient[0] * p[n].gradient[0]);
    }
    return r;
}

/* A node is a weighted mean of one node on each side: that whose indices are its own without one. */
void simplex_node(int count, const int *indices, double *coordinates) /* NOLINT(misc-no-recursion) */
{
    int degree = 0;
    for (int i = 0; i < count; i++) {
        degree += indices[i];
        coordinates[i] = count == 1;
    }
    if (count == 1) return;
    const rule line = rule_create(SUMAC_LOBATTO, degree + 1);
    double total = 0;
    for (int side = 0; side < count; side++) {
        if (indices[side] == degree) continue; /* its weight is zero */
        int others[3] = {0};
        double on_side[3] = {0};
        for (int i = 0; i < count - 1; i++) others[i] = indices[i + (i >= side)];
        simplex_node(count - 1, others, on_side);
        const double weight = line.x[degree - indices[side]];
        for (int i = 0; i < count - 1; i++) coordinates[i + (i >= side)] += weight * on_side[i];
        total += weight;
    }
    for (int i = 0; i < count; i++) coordinates[i] /= total;
}
