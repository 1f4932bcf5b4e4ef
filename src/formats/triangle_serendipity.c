/* Gmsh's incomplete triangle of degree p has nodes on its edges only. Its map is spanned by the powers of x,
 * the powers of y, and the monomials of degree p:
 *
 *   f(x, y) = f(x, 0) + f(0, y) + g(x, y)      with f(0, 0) = 0
 *
 * g is homogeneous, so g(x, y) = s^p g(x / s, y / s) with s = x + y, and that point lies on the third edge.
 */
#include <math.h>

#include "formats/entities.h"

typedef struct {
    rule nodes;
    double along_x[BASIS_MAX], along_y[BASIS_MAX],
        across[BASIS_MAX]; /* the last runs from (1, 0) to (0, 1) */
} edge_values;

static double interpolate(const edge_values *edges, const double *values, double t)
{
    double basis[BASIS_MAX], sum = 0;
    basis_tabulate(&edges->nodes, 1, &t, basis, NULL);
    for (int k = 0; k < edges->nodes.n; k++) sum += basis[k] * values[k];
    return sum;
}

static double sum_of_legs(const edge_values *edges, double x, double y)
{
    return interpolate(edges, edges->along_x, x) + interpolate(edges, edges->along_y, y);
}

void triangle_serendipity(const element *geometry, const double *points, const int64_t *nodes, int local,
                          double *x)
{
    const int p = geometry->degree;
    const double *at = geometry->nodes[local], s = at[0] + at[1];
    edge_values edges = {.nodes = rule_equispaced(p + 1)};
    for (int a = 0; a < 2; a++) {
        const double origin = points[2 * nodes[element_corner_node(geometry, 0)] + a];
        for (int k = 0; k < geometry->n_dofs; k++) {
            if (nodes[k] == NO_NODE) continue;
            const int i = geometry->lattice[k][0], j = geometry->lattice[k][1];
            const double value = points[2 * nodes[k] + a] - origin;
            if (j == 0) edges.along_x[i] = value;
            if (i == 0) edges.along_y[j] = value;
            if (i + j == p) edges.across[j] = value;
        }
        const double g =
            interpolate(&edges, edges.across, at[1] / s) - sum_of_legs(&edges, at[0] / s, at[1] / s);
        x[a] = origin + (sum_of_legs(&edges, at[0], at[1]) + pow(s, p) * g);
    }
}
