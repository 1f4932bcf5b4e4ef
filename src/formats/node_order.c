#include "formats/node_order.h"

#include <math.h>
#include <string.h>

#include "mesh/raw.h"

/* Gmsh lists corners, edges and faces, and then the nodes inside as a cell of two degrees less. Places are
 * linear in the grid position, so a sub-cell is its first place and its steps along each axis. */

static int *gmsh_edge(int from, int to, int degree, int *places)
{
    for (int i = 1; i < degree; i++) *places++ = from + i * (to - from) / degree;
    return places;
}

static int *gmsh_quadrilateral(int first, int x, int y, int degree, int *places)
{
    for (; degree > 0; degree -= 2, first += x + y) {
        const int corners[4] = {first, first + degree * x, first + degree * (x + y), first + degree * y};
        for (int k = 0; k < 4; k++) *places++ = corners[k];
        for (int k = 0; k < 4; k++) places = gmsh_edge(corners[k], corners[(k + 1) % 4], degree, places);
    }
    if (degree == 0) *places++ = first;
    return places;
}

static void gmsh_hexahedron(int degree, int *places)
{
    static const int edges[12][2] = {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
                                     {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}};
    /* A face's first corner, and the corners that its two axes lead to. */
    static const int faces[6][3] = {{0, 3, 1}, {0, 1, 4}, {0, 4, 3}, {1, 2, 5}, {2, 3, 6}, {4, 5, 7}};
    const int y = degree + 1, z = y * y;
    const int steps[8] = {0, 1, 1 + y, y, z, 1 + z, 1 + y + z, y + z};
    int first = 0;
    for (; degree > 0; degree -= 2, first += 1 + y + z) {
        const int *corners = places;
        for (int k = 0; k < 8; k++) *places++ = first + degree * steps[k];
        for (int k = 0; k < 12; k++)
            places = gmsh_edge(corners[edges[k][0]], corners[edges[k][1]], degree, places);
        for (int k = 0; k < 6; k++) {
            const int u = steps[faces[k][1]] - steps[faces[k][0]],
                      v = steps[faces[k][2]] - steps[faces[k][0]];
            places = gmsh_quadrilateral(corners[faces[k][0]] + u + v, u, v, degree - 2, places);
        }
    }
    if (degree == 0) *places = first;
}

void node_order_places(node_order order, int dim, int degree, int *places)
{
    static const int exodus[27] = {0,  2,  8,  6,  18, 20, 26, 24, 1,  5,  7,  3,  9, 11,
                                   17, 15, 19, 23, 25, 21, 13, 4,  22, 12, 14, 10, 16};
    static const int med[27] = {0,  2,  8, 6,  18, 20, 26, 24, 1,  5,  7,  3,  19, 23,
                                25, 21, 9, 11, 17, 15, 4,  10, 14, 16, 12, 22, 13};
    if (order == ORDER_TENSOR)
        for (int k = 0; k < int_power(degree + 1, dim); k++) places[k] = k;
    else if (order == ORDER_GMSH && dim == 2)
        gmsh_quadrilateral(0, 1, degree + 1, degree, places);
    else if (order == ORDER_GMSH)
        gmsh_hexahedron(degree, places);
    else if ((order == ORDER_EXODUS || order == ORDER_MED) && dim == 3 && degree == 2)
        memcpy(places, order == ORDER_MED ? med : exodus, sizeof med);
    else
        mesh_vtk_order(dim, degree, places);
}

/* The sum of the squared distances between nodes that are neighbours in the grid. */
static double stretch(int dim, int degree, const int64_t *grid, const double *points, int columns)
{
    double sum = 0;
    const int n = int_power(degree + 1, dim);
    for (int step = 1; step < n; step *= degree + 1)
        for (int k = 0; k < n; k++)
            for (int a = 0; a < columns && k / step % (degree + 1) < degree; a++)
                sum += pow(points[grid[k + step] * columns + a] - points[grid[k] * columns + a], 2);
    return sum;
}

node_order node_order_recognize(int dim, int degree, const int64_t *nodes, const double *points, int columns)
{
    node_order best = ORDER_VTK;
    double least = INFINITY;
    for (node_order order = ORDER_VTK; order <= ORDER_TENSOR; order++) {
        int places[MESH_MAX_NODES] = {0};
        int64_t grid[MESH_MAX_NODES] = {0};
        node_order_places(order, dim, degree, places);
        for (int k = 0; k < int_power(degree + 1, dim); k++) grid[places[k]] = nodes[k];
        const double sum = stretch(dim, degree, grid, points, columns);
        if (sum < least) best = order;
        least = fmin(least, sum);
    }
    return best;
}
