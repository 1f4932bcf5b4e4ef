/* The triangle with the corners (0, 0), (1, 0) and (0, 1). Side k is opposite corner k. */
#include <math.h>

#include "element/reference_cell.h"
#include "element/simplex.h"

#define POINT &reference_vertex
#define EDGE &reference_segment

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}}},
                              edges[] = {{EDGE, {1, 2}}, {EDGE, {0, 2}}, {EDGE, {0, 1}}},
                              interior = {&reference_triangle, {0, 1, 2}};

/* Three rotations, then three reflections. */
static const uint8_t orientations[][MAX_CORNERS] = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1},
                                                    {0, 2, 1}, {2, 1, 0}, {1, 0, 2}};

/* Dubiner's basis: products of Jacobi polynomials in the collapsed coordinates x / (1 - y) and y. Function
 * (i, j) has the degree i + j, and those of lower degree come first. */
static void orthonormal_basis(int degree, const double x[3], double *values, double (*gradients)[3])
{
    jet across[BASIS_MAX], up[BASIS_MAX];
    jacobi_scaled(0, degree, (jet){2 * x[0] + x[1] - 1, {2, 1}}, (jet){1 - x[1], {0, -1}}, across);
    for (int i = 0; i <= degree; i++) {
        jacobi_scaled(2 * i + 1, degree - i, (jet){2 * x[1] - 1, {0, 2}}, (jet){.value = 1}, up);
        for (int j = 0; i + j <= degree; j++) {
            const int mode = (i + j) * (i + j + 1) / 2 + j;
            const double norm = sqrt(2.0 * (2 * i + 1) * (i + j + 1));
            const jet product = jet_product(across[i], up[j]);
            values[mode] = norm * product.value;
            for (int a = 0; a < 3; a++) gradients[mode][a] = norm * product.gradient[a];
        }
    }
}

static void lobatto_node(int degree, const int lattice[3], double x[3])
{
    double barycentric[3];
    simplex_node(3, (const int[]){degree - lattice[0] - lattice[1], lattice[0], lattice[1]}, barycentric);
    x[0] = barycentric[1];
    x[1] = barycentric[2];
    x[2] = 0;
}

/* A Gauss rule on the square, collapsed onto the triangle. The weight 1 - y is the Jacobian of that map. */
static int collapsed_rule(int degree, double (*points)[3], double *weights)
{
    const int n = degree / 2 + 1;
    const rule across = rule_create(SUMAC_GAUSS, n), up = jacobi_rule(1, n);
    for (int q = 0; points && q < n * n; q++) {
        points[q][0] = across.x[q % n] * (1 - up.x[q / n]);
        points[q][1] = up.x[q / n];
        points[q][2] = 0;
        weights[q] = across.w[q % n] * up.w[q / n];
    }
    return n * n;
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
    .normals = (const double[][3]){{1, 1}, {-1, 0}, {0, -1}},
    .n_orientations = 6,
    .orientations = orientations,
    .orthonormal_basis = orthonormal_basis,
    .lobatto_node = lobatto_node,
    .rule = collapsed_rule,
};
