/* The triangle with the corners (0, 0), (1, 0) and (0, 1). Side k is opposite corner k. */
#include <math.h>

#include "element/simplex.h"

#define POINT &reference_vertex
#define EDGE &reference_segment

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}}},
                              edges[] = {{EDGE, {1, 2}}, {EDGE, {0, 2}}, {EDGE, {0, 1}}},
                              interior = {&reference_triangle, {0, 1, 2}};

/* Three rotations, then three reflections. */
static const uint8_t orientations[][MAX_CORNERS] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1},
                                                    {0, 2, 1}, {2, 1, 0}, {1, 0, 2}};

static void corner_basis(const double x[3], double *values, double (*gradients)[3])
{
    const jet corners[] = {{1 - x[0] - x[1], {-1, -1}}, {x[0], {1}}, {x[1], {0, 1}}};
    for (int k = 0; k < 3; k++) jet_store(1, corners[k], k, values, gradients);
}

/* Dubiner's basis: products of Jacobi polynomials in the collapsed coordinates x / (1 - y) and y. Function
 * (i, j) has the degree i + j. */
static void orthonormal_basis(int degree, const double x[3], double *values, double (*gradients)[3])
{
    jet across[BASIS_MAX], up[BASIS_MAX];
    jacobi_scaled(0, degree, (jet){2 * x[0] + x[1] - 1, {2, 1}}, (jet){1 - x[1], {0, -1}}, across);
    for (int i = 0; i <= degree; i++) {
        jacobi_along(1, x, 2 * i + 1, degree - i, up);
        for (int j = 0, n = i; n <= degree; j++, n++)
            jet_store(sqrt(2.0 * (2 * i + 1) * (n + 1)), jet_product(across[i], up[j]), n * (n + 1) / 2 + j,
                      values, gradients);
    }
}

static void lobatto_node(int degree, const int lattice[3], double x[3])
{
    simplex_node(2, degree, lattice, x);
}

static int find_rule(int degree, double (*points)[3], double *weights)
{
    return simplex_rule(&reference_triangle, triangle_orbits, degree, points, weights);
}

const reference_cell reference_triangle = {
    .name = "triangle",
    .plural = "triangles",
    .type = SUMAC_TRIANGLE,
    .dim = 2,
    .n_entities = {3, 3, 1},
    .entities = {vertices, edges, &interior},
    .corners = (const double[][3]){{0, 0}, {1, 0}, {0, 1}},
    .axis_corners = {1, 2},
    .mirror = {0, 2, 1},
    .shrinks = {{false, true}},
    .normals = (const double[][3]){{1, 1}, {-1, 0}, {0, -1}},
    .n_orientations = 6,
    .orientations = orientations,
    .corner_basis = corner_basis,
    .orthonormal_basis = orthonormal_basis,
    .lobatto_node = lobatto_node,
    .rule = find_rule,
};
