#include "element/simplex.h"

#include <math.h>

#include "element/tensor/grid.h"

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

void jacobi_along(int axis, const double x[3], int alpha, int n, jet *out)
{
    jet z = {.value = 2 * x[axis] - 1};
    z.gradient[axis] = 2;
    jacobi_scaled(alpha, n, z, (jet){.value = 1}, out);
}

/* The Gauss rule for the weight (1 - x)^alpha on [0, 1], by Newton's method from the asymptotic places of the
 * roots. */
static rule jacobi_rule(int alpha, int n)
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

/* The Jacobian of the collapse is the weight of the rules. */
int collapsed_rule(const reference_cell *shape, int degree, double (*points)[3], double *weights)
{
    const int n = degree / 2 + 1, count = grid_size(shape->dim, n);
    if (!points) return count;
    rule axes[3];
    for (int b = 0; b < 3; b++) {
        const int alpha = shape->shrinks[0][b] + shape->shrinks[1][b];
        axes[b] = b >= shape->dim ? (rule){1, {0}, {1}}
                  : alpha         ? jacobi_rule(alpha, n)
                                  : rule_create(SUMAC_GAUSS, n);
    }
    for (int q = 0; q < count; q++) {
        weights[q] = 1;
        for (int a = 0, rest = q; a < 3; a++, rest /= n) {
            points[q][a] = axes[a].x[rest % n];
            weights[q] *= axes[a].w[rest % n];
        }
        shape_collapse(shape, points[q]);
    }
    return count;
}

/* Puts coordinate i in the place that digit i of `code` names. Returns false unless that is a permutation
 * which keeps equal coordinates in their order, so that each point comes once. */
static bool permute(int n, const double *coordinates, int code, double *permuted)
{
    int places[4];
    bool is_new = true;
    for (int i = 0; i < n && is_new; i++, code /= n) {
        places[i] = code % n;
        permuted[places[i]] = coordinates[i];
        for (int j = 0; j < i; j++)
            is_new &= coordinates[j] == coordinates[i] ? places[j] < places[i] : places[j] != places[i];
    }
    return is_new;
}

int simplex_rule(const reference_cell *shape, const orbit *list, int degree, double (*points)[3],
                 double *weights)
{
    while (list->degree && list->degree < degree) list++;
    if (!list->degree) return collapsed_rule(shape, degree, points, weights);
    const int n = shape->dim + 1;
    int count = 0;
    for (const orbit *own = list; own->degree == list->degree; own++)
        for (int code = 0; code < int_power(n, n); code++) {
            double permuted[4] = {0};
            if (!permute(n, own->coordinates, code, permuted)) continue;
            for (int a = 0; points && a < 3; a++) points[count][a] = permuted[1 + a];
            if (points) weights[count] = own->weight;
            count++;
        }
    return count;
}

/* In barycentric indices and coordinates, a node is a weighted mean of one node on each side: that whose
 * indices are its own without one. */
static void recursive_node(int count, const int *indices, double *coordinates) /* NOLINT(misc-no-recursion) */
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
        recursive_node(count - 1, others, on_side);
        const double weight = line.x[degree - indices[side]];
        for (int i = 0; i < count - 1; i++) coordinates[i + (i >= side)] += weight * on_side[i];
        total += weight;
    }
    for (int i = 0; i < count; i++) coordinates[i] /= total;
}

void simplex_node(int dim, int degree, const int *lattice, double x[3])
{
    int indices[4] = {degree};
    double coordinates[4] = {0};
    for (int a = 0; a < dim; a++) indices[0] -= indices[1 + a] = lattice[a];
    recursive_node(dim + 1, indices, coordinates);
    for (int a = 0; a < 3; a++) x[a] = coordinates[1 + a];
}
