/* The pyramid over the unit square, whose corners 0 to 3 are the quadrilateral's, with its apex at (0, 0, 1).
 *
 * No space of polynomials joins both its triangles and its square to their neighbours. With u = x / (1 - z)
 * and v = y / (1 - z), the space of degree p is spanned by u^i v^j (1 - z)^m for i, j <= m <= p (M. Bergot,
 * G. Cohen and M. Durufle, 2010). Its gradients are bounded, but at the apex they depend on the direction of
 * approach.
 */
#include <float.h>
#include <math.h>

#include "element/simplex.h"

#define POINT &reference_vertex
#define EDGE &reference_segment
#define TRIANGLE &reference_triangle
#define SQUARE &reference_quadrilateral

static const reference_entity vertices[] = {
    {POINT, {0}}, {POINT, {1}}, {POINT, {2}}, {POINT, {3}}, {POINT, {4}}};
static const reference_entity edges[] = {{EDGE, {0, 1}}, {EDGE, {0, 2}}, {EDGE, {0, 4}}, {EDGE, {1, 3}},
                                         {EDGE, {1, 4}}, {EDGE, {2, 3}}, {EDGE, {2, 4}}, {EDGE, {3, 4}}};
static const reference_entity faces[] = {{SQUARE, {0, 1, 2, 3}},
                                         {TRIANGLE, {0, 1, 4}},
                                         {TRIANGLE, {0, 2, 4}},
                                         {TRIANGLE, {1, 3, 4}},
                                         {TRIANGLE, {2, 3, 4}}};
static const reference_entity interior = {&reference_pyramid, {0, 1, 2, 3, 4}};

/* u or v. The apex is approached from the middle of the base. */
static double across(const double x[3], int axis)
{
    return fabs(1 - x[2]) > 4 * DBL_EPSILON ? x[axis] / (1 - x[2]) : 0.5;
}

static void corner_basis(const double x[3], double *values, double (*gradients)[3])
{
    const double u = across(x, 0), v = across(x, 1), w = x[0] * v; /* the one function that is not linear */
    const jet corners[] = {{1 - x[0] - x[1] - x[2] + w, {v - 1, u - 1, u * v - 1}},
                           {x[0] - w, {1 - v, -u, -u * v}},
                           {x[1] - w, {-v, 1 - u, -u * v}},
                           {w, {v, u, u * v}},
                           {x[2], {0, 0, 1}}};
    for (int k = 0; k < 5; k++) jet_store(1, corners[k], k, values, gradients);
}

/* Function (i, j, k) is P_i(u) P_j(v) (1 - z)^m times a Jacobi polynomial of degree k in z, where m is the
 * larger of i and j. It has the degree m + k. The jets of u and v hold their gradients times 1 - z, which are
 * bounded. */
static void orthonormal_basis(int degree, const double x[3], double *values, double (*gradients)[3])
{
    const double u = across(x, 0), v = across(x, 1), width = 1 - x[2];
    jet along_u[BASIS_MAX], along_v[BASIS_MAX], up[BASIS_MAX];
    jacobi_scaled(0, degree, (jet){2 * u - 1, {2, 0, 2 * u}}, (jet){.value = 1}, along_u);
    jacobi_scaled(0, degree, (jet){2 * v - 1, {0, 2, 2 * v}}, (jet){.value = 1}, along_v);
    double power = 1, lower_power = 0; /* of the width: m and m - 1 */
    for (int m = 0; m <= degree; m++) {
        jacobi_along(2, x, 2 * m + 2, degree - m, up);
        for (int place = 0; place <= 2 * m; place++) {
            const int i = place < m ? place : m, j = place < m ? m : 2 * m - place;
            jet layer = jet_product(along_u[i], along_v[j]);
            layer.gradient[2] -= m * layer.value;
            layer.value *= power;
            for (int a = 0; a < 3; a++) layer.gradient[a] *= lower_power;
            for (int n = m; n <= degree; n++)
                jet_store(sqrt((2 * i + 1) * (2 * j + 1) * (2 * n + 3)), jet_product(layer, up[n - m]),
                          n * (n + 1) * (2 * n + 1) / 6 + m * m + place, values, gradients);
        }
        lower_power = power;
        power *= width;
    }
}

/* Seen along x and along y, the lattice is a triangle's. Each of those two nodes gives one of u and v, and
 * lifts the point above its level on the edges. On all five faces this gives the faces' own nodes. */
static void lobatto_node(int degree, const int lattice[3], double x[3])
{
    double seen[2][3];
    for (int a = 0; a < 2; a++) simplex_node(2, degree, (const int[]){lattice[a], lattice[2]}, seen[a]);
    x[2] = seen[0][1] + seen[1][1] - rule_create(SUMAC_LOBATTO, degree + 1).x[lattice[2]];
    for (int a = 0; a < 2; a++) x[a] = seen[a][0] / (1 - seen[a][1]) * (1 - x[2]);
}

/* The functions and their gradients are polynomials in u, v and z, so this rule is exact for their products.
 * A smaller rule that is exact only for polynomials in x, y and z would not be. */
static int find_rule(int degree, double (*points)[3], double *weights)
{
    return collapsed_rule(&reference_pyramid, degree, points, weights);
}

const reference_cell reference_pyramid = {
    .name = "pyramid",
    .plural = "pyramids",
    .type = SUMAC_PYRAMID,
    .dim = 3,
    .n_entities = {5, 8, 5, 1},
    .entities = {vertices, edges, faces, &interior},
    .corners = (const double[][3]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}},
    .axis_corners = {1, 2, 4},
    .mirror = {0, 2, 1, 3, 4},
    .shrinks = {{false, false, true}, {false, false, true}},
    .normals = (const double[][3]){{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}, {1, 0, 1}, {0, 1, 1}},
    .n_orientations = 1,
    .orientations = &interior.corners,
    .corner_basis = corner_basis,
    .orthonormal_basis = orthonormal_basis,
    .lobatto_node = lobatto_node,
    .rule = find_rule,
};
