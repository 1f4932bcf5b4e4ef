/* The product of the triangle and the segment: corners 0 to 2 lie at z = 0, and 3 to 5 above them at z = 1.
 */
#include <math.h>

#include "element/simplex.h"

#define POINT &reference_vertex
#define EDGE &reference_segment
#define TRIANGLE &reference_triangle
#define SQUARE &reference_quadrilateral

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}},
                                            {POINT, {3}}, {POINT, {4}}, {POINT, {5}}};
static const reference_entity edges[] = {{EDGE, {0, 1}}, {EDGE, {0, 2}}, {EDGE, {0, 3}},
                                         {EDGE, {1, 2}}, {EDGE, {1, 4}}, {EDGE, {2, 5}},
                                         {EDGE, {3, 4}}, {EDGE, {3, 5}}, {EDGE, {4, 5}}};
static const reference_entity faces[] = {{TRIANGLE, {0, 1, 2}},
                                         {SQUARE, {0, 1, 3, 4}},
                                         {SQUARE, {0, 2, 3, 5}},
                                         {SQUARE, {1, 2, 4, 5}},
                                         {TRIANGLE, {3, 4, 5}}};
static const reference_entity interior = {&reference_prism, {0, 1, 2, 3, 4, 5}};

static void corner_basis(const double x[3], double *values, double (*gradients)[3])
{
    const jet across[] = {{1 - x[0] - x[1], {-1, -1}}, {x[0], {1}}, {x[1], {0, 1}}};
    const jet up[] = {{1 - x[2], {0, 0, -1}}, {x[2], {0, 0, 1}}};
    for (int k = 0; k < 6; k++) jet_store(1, jet_product(across[k % 3], up[k / 3]), k, values, gradients);
}

/* The triangle's basis times Legendre's polynomials. A product has the higher of its factors' degrees. */
static void orthonormal_basis(int degree, const double x[3], double *values, double (*gradients)[3])
{
    enum {
        MOST = BASIS_MAX * (BASIS_MAX + 1) / 2
    };
    double across[MOST], slopes[MOST][3];
    jet up[BASIS_MAX];
    reference_triangle.orthonormal_basis(degree, x, across, slopes);
    jacobi_along(2, x, 0, degree, up);
    for (int n = 0, mode = 0; n <= degree; n++)
        for (int k = 0; k <= n; k++)
            for (int i = k < n ? n * (n + 1) / 2 : 0; i < (n + 1) * (n + 2) / 2; i++)
                jet_store(sqrt(2 * k + 1), jet_product((jet){across[i], {slopes[i][0], slopes[i][1]}}, up[k]),
                          mode++, values, gradients);
}

static void lobatto_node(int degree, const int lattice[3], double x[3])
{
    simplex_node(2, degree, lattice, x);
    x[2] = rule_create(SUMAC_LOBATTO, degree + 1).x[lattice[2]];
}

/* The triangle's rule in each layer of a Gauss rule. */
static int find_rule(int degree, double (*points)[3], double *weights)
{
    const rule up = rule_create(SUMAC_GAUSS, degree / 2 + 1);
    const int n = reference_triangle.rule(degree, points, weights);
    for (int q = n * up.n - 1; points && q >= 0; q--) {
        for (int a = 0; a < 2; a++) points[q][a] = points[q % n][a];
        points[q][2] = up.x[q / n];
        weights[q] = weights[q % n] * up.w[q / n];
    }
    return n * up.n;
}

const reference_cell reference_prism = {
    .name = "prism",
    .plural = "prisms",
    .type = SUMAC_PRISM,
    .dim = 3,
    .n_entities = {6, 9, 5, 1},
    .entities = {vertices, edges, faces, &interior},
    .corners = (const double[][3]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
    .axis_corners = {1, 2, 3},
    .mirror = {0, 2, 1, 3, 5, 4},
    .shrinks = {{false, true, false}},
    .normals = (const double[][3]){{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}, {1, 1, 0}, {0, 0, 1}},
    .n_orientations = 1,
    .orientations = &interior.corners,
    .corner_basis = corner_basis,
    .orthonormal_basis = orthonormal_basis,
    .lobatto_node = lobatto_node,
    .rule = find_rule,
};
