#include "kernels/dense_reference.h"

#include <math.h>
#include <sumac/constraints.h>

#include "space/space.h"
#include "support/support.h"

enum {
    MOST_NODES = 15 /* degree 4, up to which monomials are well enough conditioned */
};

/* Sets the monomials of at most a degree, or their derivatives along an axis, at x. */
static void monomials(int degree, const double *x, int axis, long double *out)
{
    for (int i = 0; i <= degree; i++)
        for (int j = 0; i + j <= degree; j++) {
            const int factor = axis == 0 ? i : axis == 1 ? j : 1;
            *out++ = factor ? factor * powl(x[0], i - (axis == 0)) * powl(x[1], j - (axis == 1)) : 0;
        }
}

/* The Lagrange polynomials through an element's nodes reproduce every monomial. Solves those equations for
 * their jets at x, by Gauss-Jordan elimination. */
static void shapes_at(const element *e, const double *x, reference_jet *shapes)
{
    const int n = e->n_dofs;
    long double columns[MOST_NODES + 3][MOST_NODES] = {{0}};
    assert_true(n <= MOST_NODES);
    for (int k = 0; k < n + 3; k++)
        monomials(e->degree, k < n ? e->nodes[k] : x, k < n ? -1 : k - n - 1, columns[k]);
    for (int p = 0; p < n; p++) {
        int pivot = p;
        for (int r = p; r < n; r++) pivot = fabsl(columns[p][r]) > fabsl(columns[p][pivot]) ? r : pivot;
        for (int k = n + 2; k >= p; k--) {
            const long double scaled = columns[k][pivot] / columns[p][pivot];
            for (int r = 0; r < n; r++) columns[k][r] -= scaled * columns[p][r];
            columns[k][pivot] = columns[k][p];
            columns[k][p] = scaled;
        }
    }
    for (int i = 0; i < n; i++)
        shapes[i] =
            (reference_jet){(double)columns[n][i], {(double)columns[n + 1][i], (double)columns[n + 2][i]}};
}

/* Sets the space's shape functions, with gradients in space, and returns det J. */
static double shapes_in_cell(const sumac_space *space, sumac_index cell, const double *x,
                             reference_jet *shapes)
{
    const sumac_mesh *mesh = space->mesh;
    const element *geometry = mesh->blocks->geometry, *e = space->blocks->element;
    const double *curved = curved_nodes_of(mesh, cell);
    double j[2][2] = {{0}};
    shapes_at(geometry, x, shapes);
    for (ptrdiff_t k = 0; k < geometry->n_dofs; k++) {
        const double *node =
            curved ? curved + 2 * k : mesh->vertices + 2 * (ptrdiff_t)vertices_of(mesh, cell)[k];
        for (int m = 0; m < 4; m++) j[m / 2][m % 2] += node[m / 2] * shapes[k].gradient[m % 2];
    }
    const double determinant = j[0][0] * j[1][1] - j[0][1] * j[1][0];
    shapes_at(e, x, shapes);
    for (int i = 0; i < e->n_dofs; i++) {
        const double a = shapes[i].gradient[0], b = shapes[i].gradient[1];
        shapes[i].gradient[0] = (a * j[1][1] - b * j[1][0]) / determinant;
        shapes[i].gradient[1] = (b * j[0][0] - a * j[0][1]) / determinant;
    }
    return determinant;
}

typedef struct {
    const sumac_space *space;
    const double *state;
    reference_integrand *integrand;
    void *context;
    double *matrix;
} assembly;

static void add_point(const assembly *work, sumac_index cell, const double *x, double weight)
{
    const sumac_space *space = work->space;
    const int components = space->components, n = space->blocks->element->n_dofs * components;
    reference_jet shapes[MOST_NODES] = {{0}}, u[2 * REFERENCE_MAX_COMPONENTS] = {{0}};
    weight *= shapes_in_cell(space, cell, x, shapes);
    for (int k = 0; k < n; k++) {
        const double factor = work->state[space_unknown(space, cell, k % components, k / components)];
        reference_jet *sum = &u[components + k % components];
        sum->value += factor * shapes[k / components].value;
        for (int i = 0; i < 2; i++) sum->gradient[i] += factor * shapes[k / components].gradient[i];
    }
    for (int k = 0; k < n; k++) {
        const int64_t column = space_unknown(space, cell, k % components, k / components);
        reference_jet v[REFERENCE_MAX_COMPONENTS] = {{0}};
        for (int c = 0; c < components; c++)
            u[c] = c == k % components ? shapes[k / components] : (reference_jet){0};
        work->integrand(&(reference_point){.dim = 2, .cell = cell}, u, v, work->context);
        for (int r = 0; r < n; r++) {
            const int64_t row = space_unknown(space, cell, r % components, r / components);
            const reference_jet *a = &v[r % components], *b = &shapes[r / components];
            work->matrix[row * space->n_unknowns + column] +=
                weight *
                (a->value * b->value + a->gradient[0] * b->gradient[0] + a->gradient[1] * b->gradient[1]);
        }
    }
}

double *dense_reference_matrix(const sumac_space *space, const sumac_constraints *fixed, int points,
                               const double *state, reference_integrand *integrand, void *context)
{
    const int64_t n = space->n_unknowns;
    const assembly work = {space, state, integrand, context, reference_allocate(n * n, sizeof(double))};
    quadrature q;
    assert_ok(quadrature_create(&reference_triangle, SUMAC_GAUSS, 2 * points - 1, &q));
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
        for (ptrdiff_t k = 0; k < q.n_points; k++) add_point(&work, cell, q.points + 3 * k, q.weights[k]);
    quadrature_free(&q);

    int64_t count = 0;
    const sumac_index *unknowns = NULL;
    assert_ok(sumac_constraints_get(fixed, &count, &unknowns, NULL));
    for (int64_t k = 0; k < count; k++)
        for (int64_t i = 0; i < n; i++)
            work.matrix[unknowns[k] * n + i] = work.matrix[i * n + unknowns[k]] = i == unknowns[k];
    return work.matrix;
}
