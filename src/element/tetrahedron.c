/* The tetrahedron with the corners (0, 0, 0), (1, 0, 0), (0, 1, 0) and (0, 0, 1). Side k is opposite corner
 * k, and edge k opposite edge 5 - k. */
#include <math.h>

#include "element/simplex.h"

#define POINT &reference_vertex
#define EDGE &reference_segment
#define FACE &reference_triangle

static const reference_entity vertices[] = {{POINT, {0}}, {POINT, {1}}, {POINT, {2}}, {POINT, {3}}};
static const reference_entity edges[] = {{EDGE, {2, 3}}, {EDGE, {1, 3}}, {EDGE, {1, 2}},
                                         {EDGE, {0, 3}}, {EDGE, {0, 2}}, {EDGE, {0, 1}}};
static const reference_entity faces[] = {
    {FACE, {1, 2, 3}}, {FACE, {0, 2, 3}}, {FACE, {0, 1, 3}}, {FACE, {0, 1, 2}}};
static const reference_entity interior = {&reference_tetrahedron, {0, 1, 2, 3}};

static void corner_basis(const double x[3], double *values, double (*gradients)[3])
{
    jet_store(1, (jet){1 - x[0] - x[1] - x[2], {-1, -1, -1}}, 0, values, gradients);
    for (int a = 0; a < 3; a++) jet_store(1, (jet){x[a], {a == 0, a == 1, a == 2}}, 1 + a, values, gradients);
}

/* Dubiner's basis: products of Jacobi polynomials along the axes of the collapsed cube. Function (i, j, k)
 * has the degree i + j + k. */
static void orthonormal_basis(int degree, const double x[3], double *values, double (*gradients)[3])
{
    jet along_x[BASIS_MAX], along_y[BASIS_MAX], along_z[BASIS_MAX];
    jacobi_scaled(0, degree, (jet){2 * x[0] + x[1] + x[2] - 1, {2, 1, 1}},
                  (jet){1 - x[1] - x[2], {0, -1, -1}}, along_x);
    for (int i = 0; i <= degree; i++) {
        jacobi_scaled(2 * i + 1, degree - i, (jet){2 * x[1] + x[2] - 1, {0, 2, 1}},
                      (jet){1 - x[2], {0, 0, -1}}, along_y);
        for (int j = 0; i + j <= degree; j++) {
            const jet in_plane = jet_product(along_x[i], along_y[j]);
            jacobi_along(2, x, 2 * (i + j) + 2, degree - i - j, along_z);
            for (int k = 0, n = i + j; n <= degree; k++, n++)
                jet_store(sqrt(2.0 * (2 * i + 1) * (i + j + 1) * (2 * n + 3)),
                          jet_product(in_plane, along_z[k]),
                          n * (n + 1) * (n + 2) / 6 + (j + k) * (j + k + 1) / 2 + k, values, gradients);
        }
    }
}

static void lobatto_node(int degree, const int lattice[3], double x[3])
{
    simplex_node(3, degree, lattice, x);
}

static int find_rule(int degree, double (*points)[3], double *weights)
{
    return simplex_rule(&reference_tetrahedron, tetrahedron_orbits, degree, points, weights);
}

const reference_cell reference_tetrahedron = {
    .name = "tetrahedron",
    .plural = "tetrahedra",
    .type = SUMAC_TETRAHEDRON,
    .dim = 3,
    .n_entities = {4, 6, 4, 1},
    .entities = {vertices, edges, faces, &interior},
    .corners = (const double[][3]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    .axis_corners = {1, 2, 3},
    .mirror = {0, 2, 1, 3},
    .shrinks = {{false, true, true}, {false, false, true}},
    .normals = (const double[][3]){{1, 1, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
    .n_orientations = 1,
    .orientations = &interior.corners,
    .corner_basis = corner_basis,
    .orthonormal_basis = orthonormal_basis,
    .lobatto_node = lobatto_node,
    .rule = find_rule,
};
