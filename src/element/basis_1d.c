#include "element/basis_1d.h"

#include <math.h>

#include "core/options.h"

typedef struct {
    double value;  /* P_n(z) */
    double before; /* P_(n-1)(z) */
} legendre_pair;

static legendre_pair legendre(int n, double z)
{
    legendre_pair p = {1, 0};
    for (int k = 0; k < n; k++)
        p = (legendre_pair){((2 * k + 1) * z * p.value - k * p.before) / (k + 1), p.value};
    return p;
}

/* Root i of P_n on [-1, 1], by (1 - z^2) P_n' = n (P_(n-1) - z P_n). */
static double gauss_point(int n, int i, double *weight)
{
    double z = -cos(M_PI * (4 * i + 3) / (4 * n + 2)), slope = 1;
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const legendre_pair p = legendre(n, z);
        slope = n * (p.before - z * p.value) / (1 - z * z);
        z -= p.value / slope;
    }
    *weight = 1 / ((1 - z * z) * slope * slope);
    return z;
}

/* Root i of P_(n-2) - z P_(n-1), a multiple of (1 - z^2) P_(n-1)', whose derivative is -n P_(n-1). */
static double lobatto_point(int n, int i, double *weight)
{
    double z = -cos(M_PI * i / (n - 1));
    legendre_pair p = {0};
    for (int step = 0; step < NEWTON_STEPS; step++) {
        p = legendre(n - 1, z);
        z += (p.before - z * p.value) / (n * p.value);
    }
    *weight = 1 / (n * (n - 1) * p.value * p.value);
    return z;
}

rule rule_create(sumac_quadrature kind, int n)
{
    rule r = {.n = n};
    for (int i = 0; 2 * i < n; i++) {
        const double z = kind == SUMAC_LOBATTO ? lobatto_point(n, i, &r.w[i]) : gauss_point(n, i, &r.w[i]);
        const double upper = 2 * i + 1 == n ? 0.5 : (1 - z) / 2;
        r.x[n - 1 - i] = upper;
        r.x[i] = 1 - upper;
        r.w[n - 1 - i] = r.w[i];
    }
    return r;
}

sumac_status rule_from_options(sumac_quadrature kind, int n, int degree, rule *out)
{
    const sumac_status status = options_check_enum((int)kind, SUMAC_LOBATTO, "quadrature");
    if (status) return status;
    const int least = kind == SUMAC_LOBATTO ? 2 : 1;
    if (n == 0) n = degree + 1;
    if (n < least || n > BASIS_MAX)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%d quadrature points are out of range: %s takes %d to %d", n,
                    kind == SUMAC_LOBATTO ? "Lobatto" : "Gauss", least, BASIS_MAX);
    *out = rule_create(kind, n);
    return SUMAC_OK;
}

rule rule_equispaced(int n)
{
    rule r = {.n = n};
    for (int i = 0; i < n; i++) r.x[i] = (double)i / (n - 1);
    return r;
}

void basis_tabulate(const rule *nodes, int n_points, const double *points, double *values,
                    double *derivatives)
{
    for (int q = 0; q < n_points; q++)
        for (int j = 0; j < nodes->n; j++) {
            double value = 1, derivative = 0;
            for (int k = 0; k < nodes->n; k++) {
                if (k == j) continue;
                const double gap = nodes->x[j] - nodes->x[k], factor = (points[q] - nodes->x[k]) / gap;
                derivative = derivative * factor + value / gap;
                value *= factor;
            }
            if (values) values[q * nodes->n + j] = value;
            if (derivatives) derivatives[q * nodes->n + j] = derivative;
        }
}

void basis_half(const rule *nodes, int upper, double *values)
{
    double points[BASIS_MAX] = {0};
    for (int i = 0; i < nodes->n; i++) points[i] = (nodes->x[i] + upper) / 2;
    basis_tabulate(nodes, nodes->n, points, values, NULL);
}

void basis_contract(const double *table, int rows, int columns, int inner, int outer,
                    const double *restrict in, double *restrict out)
{
    for (int o = 0; o < outer; o++, in += (ptrdiff_t)columns * inner)
        for (int r = 0; r < rows; r++, out += inner) {
            const double *row = table + (ptrdiff_t)r * columns;
            /* Two columns at once, since straight-sided geometry has no more. */
            const int second = columns > 1;
            const double first_factor = row[0], second_factor = second ? row[1] : 0;
            for (int i = 0; i < inner; i++)
                out[i] = first_factor * in[i] + second_factor * in[second * inner + i];
            for (int c = 2; c < columns; c++)
                for (int i = 0; i < inner; i++) out[i] += row[c] * in[c * inner + i];
        }
}
