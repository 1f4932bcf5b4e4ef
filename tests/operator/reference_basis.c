/* The reference's rules, polynomials and cell maps. */
#include <math.h>
#include <stdlib.h>

#include "operator/reference.h"
#include "support/support.h"

void *reference_allocate(int64_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) abort();
    return memory;
}

/* Bonnet's recurrence on [-1, 1], with P_-1 = 0. */
static long double legendre(int n, long double t)
{
    long double before = 0;
    long double now = 1;
    for (int k = 0; k < n; k++) {
        const long double next = ((2 * k + 1) * t * now - k * before) / (k + 1);
        before = now;
        now = next;
    }
    return now;
}

/* Its roots are the rule's inner points. P_n - P_(n-2) is a multiple of (1 - t^2) P'_(n-1). */
static long double rule_polynomial(sumac_quadrature quadrature, int n, long double t)
{
    return legendre(n, t) - (quadrature == SUMAC_LOBATTO ? legendre(n - 2, t) : 0);
}

static long double bisect(sumac_quadrature quadrature, int n, long double low, long double high)
{
    const bool rises = rule_polynomial(quadrature, n, low) < 0;
    for (int step = 0; step < 64; step++) {
        const long double middle = (low + high) / 2;
        if ((rule_polynomial(quadrature, n, middle) < 0) == rises)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void add_point(reference_rule *rule, sumac_quadrature quadrature, int n, long double t)
{
    const long double p = legendre(n - 1, t);
    rule->points[rule->n] = (double)((t + 1) / 2);
    rule->weights[rule->n++] =
        (double)(quadrature == SUMAC_LOBATTO ? 1 / (n * (n - 1) * p * p) : (1 - t * t) / (n * n * p * p));
}

reference_rule reference_rule_create(sumac_quadrature quadrature, int n)
{
    /* Each interval of this scan holds one root at most, and the two at the ends hold no inner root. */
    const int intervals = 601;
    reference_rule rule = {0};
    assert_in_range(n, quadrature == SUMAC_LOBATTO ? 2 : 1, REFERENCE_MAX_1D);
    if (quadrature == SUMAC_LOBATTO) add_point(&rule, quadrature, n, -1);
    for (int i = 1; i < intervals - 1; i++) {
        const long double low = 2.0L * i / intervals - 1;
        const long double high = 2.0L * (i + 1) / intervals - 1;
        if (rule_polynomial(quadrature, n, low) * rule_polynomial(quadrature, n, high) < 0)
            add_point(&rule, quadrature, n, bisect(quadrature, n, low, high));
    }
    if (quadrature == SUMAC_LOBATTO) add_point(&rule, quadrature, n, 1);
    assert_int_equal(rule.n, n);
    return rule;
}

reference_lagrange reference_lagrange_at(const reference_rule *nodes, double t)
{
    reference_lagrange result = {0};
    for (int i = 0; i < nodes->n; i++) {
        double value = 1;
        double slope = 0;
        double scale = 1;
        for (int j = 0; j < nodes->n; j++) {
            if (j == i) continue;
            slope = slope * (t - nodes->points[j]) + value;
            value *= t - nodes->points[j];
            scale *= nodes->points[i] - nodes->points[j];
        }
        result.value[i] = value / scale;
        result.slope[i] = slope / scale;
    }
    return result;
}

void reference_shapes(const reference_rule *nodes, int dim, const double xi[3], reference_jet *shapes)
{
    const reference_lagrange x = reference_lagrange_at(nodes, xi[0]);
    const reference_lagrange y = reference_lagrange_at(nodes, xi[1]);
    const reference_lagrange z =
        dim == 3 ? reference_lagrange_at(nodes, xi[2]) : (reference_lagrange){{1}, {0}};
    for (int k = 0; k < (dim == 3 ? nodes->n : 1); k++)
        for (int j = 0; j < nodes->n; j++)
            for (int i = 0; i < nodes->n; i++)
                *shapes++ = (reference_jet){x.value[i] * y.value[j] * z.value[k],
                                            {x.slope[i] * y.value[j] * z.value[k],
                                             x.value[i] * y.slope[j] * z.value[k],
                                             x.value[i] * y.value[j] * z.slope[k]}};
}

/* By cofactors. Returns the determinant. */
static double invert(double matrix[3][3], double inverse[3][3])
{
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            inverse[j][i] = matrix[(i + 1) % 3][(j + 1) % 3] * matrix[(i + 2) % 3][(j + 2) % 3] -
                            matrix[(i + 1) % 3][(j + 2) % 3] * matrix[(i + 2) % 3][(j + 1) % 3];
    double determinant = 0;
    for (int j = 0; j < 3; j++) determinant += matrix[0][j] * inverse[j][0];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) inverse[i][j] /= determinant;
    return determinant;
}

reference_point reference_map(const reference_space *space, int64_t cell, const double xi[3])
{
    const reference_block *block = reference_block_of(space, cell);
    reference_jet products[3 * 3 * 3] = {0};
    assert_in_range(space->geometry_nodes.n, 2, 3);
    if (!block->geometry) reference_shapes(&space->geometry_nodes, space->dim, xi, products);
    const reference_jet *shapes = block->geometry ? reference_element_shapes(block->geometry, xi) : products;

    reference_point point = {.dim = space->dim, .cell = cell, .xi = {xi[0], xi[1], xi[2]}};
    double jacobian[3][3] = {[2][2] = space->dim == 2};
    double(*nodes)[3] = space->geometry + cell * space->geometry_nodes_per_cell;
    for (int i = 0; i < 3; i++) {
        /* Offsets from the first node keep their digits far from the origin. */
        for (int node = 0; node < block->n_geometry_nodes; node++) {
            const double offset = nodes[node][i] - nodes[0][i];
            point.x[i] += offset * shapes[node].value;
            for (int a = 0; a < 3; a++) jacobian[i][a] += offset * shapes[node].gradient[a];
        }
        point.x[i] += nodes[0][i];
    }
    point.determinant = invert(jacobian, point.inverse_jacobian);
    return point;
}

double reference_tensor_point(const reference_rule *rule, int dim, int index, double xi[3])
{
    double weight = 1;
    xi[2] = 0;
    for (int a = 0; a < dim; a++, index /= rule->n) {
        xi[a] = rule->points[index % rule->n];
        weight *= rule->weights[index % rule->n];
    }
    return weight;
}

int reference_tensor_size(const reference_rule *rule, int dim)
{
    return rule->n * rule->n * (dim == 3 ? rule->n : 1);
}
