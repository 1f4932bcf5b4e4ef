/* The formats' orders of nodes on quadrilaterals and hexahedra, where they differ from VTK's. */
#include <math.h>
#include <string.h>

#include "formats/node_order.h"

/* Gmsh lists corners, edges and faces, and then the nodes inside as a cell of two degrees less. A local index
 * is linear in the position, so such a cell is given by its first index and its step along each axis. */

static int *gmsh_edge(int from, int to, int degree, int *local)
{
    for (int i = 1; i < degree; i++) *local++ = from + i * (to - from) / degree;
    return local;
}

static int *gmsh_quadrilateral(int first, int x, int y, int degree, int *local)
{
    for (; degree > 0; degree -= 2, first += x + y) {
        const int corners[4] = {first, first + degree * x, first + degree * (x + y), first + degree * y};
        for (int k = 0; k < 4; k++) *local++ = corners[k];
        for (int k = 0; k < 4; k++) local = gmsh_edge(corners[k], corners[(k + 1) % 4], degree, local);
    }
    if (degree == 0) *local++ = first;
    return local;
}

static void gmsh_hexahedron(int degree, int *local)
{
    static const int edges[12][2] = {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
                                     {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7}};
    /* A face's first corner, and the corners that its two axes lead to. */
    static const int faces[6][3] = {{0, 3, 1}, {0, 1, 4}, {0, 4, 3}, {1, 2, 5}, {2, 3, 6}, {4, 5, 7}};
    const int y = degree + 1, z = y * y;
    const int steps[8] = {0, 1, 1 + y, y, z, 1 + z, 1 + y + z, y + z};
    int first = 0;
    for (; degree > 0; degree -= 2, first += 1 + y + z) {
        const int *corners = local;
        for (int k = 0; k < 8; k++) *local++ = first + degree * steps[k];
        for (int k = 0; k < 12; k++)
            local = gmsh_edge(corners[edges[k][0]], corners[edges[k][1]], degree, local);
        for (int k = 0; k < 6; k++) {
            const int u = steps[faces[k][1]] - steps[faces[k][0]],
                      v = steps[faces[k][2]] - steps[faces[k][0]];
            local = gmsh_quadrilateral(corners[faces[k][0]] + u + v, u, v, degree - 2, local);
        }
    }
    if (degree == 0) *local = first;
}

void tensor_reorder(node_order order, const element *geometry, int *local)
{
    static const int exodus[27] = {0,  2,  8,  6,  18, 20, 26, 24, 1,  5,  7,  3,  9, 11,
                                   17, 15, 19, 23, 25, 21, 13, 4,  22, 12, 14, 10, 16};
    static const int med[27] = {0,  2,  8, 6,  18, 20, 26, 24, 1,  5,  7,  3,  19, 23,
                                25, 21, 9, 11, 17, 15, 4,  10, 14, 16, 12, 22, 13};
    static const int petsc[4] = {0, 2, 3, 1}; /* the bottom runs the other way round */
    const int degree = geometry->degree;
    if (order == ORDER_GMSH && geometry->cell->dim == 2) gmsh_quadrilateral(0, 1, degree + 1, degree, local);
    if (geometry->cell->dim == 2) return;
    if (order == ORDER_GMSH) gmsh_hexahedron(degree, local);
    if (order == ORDER_EXODUS && degree == 2) memcpy(local, exodus, sizeof exodus);
    if (order == ORDER_MED && degree == 2) memcpy(local, med, sizeof med);
    if (order == ORDER_PETSC && degree == 1) memcpy(local, petsc, sizeof petsc);
}

/* The sum of the squared distances between nodes that are neighbours in the cell's grid. */
static double stretch(const element *geometry, const int64_t *grid, const double *points, int columns)
{
    double sum = 0;
    for (int axis = 0, step = 1; axis < geometry->cell->dim; axis++, step *= geometry->degree + 1)
        for (int k = 0; k < geometry->n_dofs; k++)
            for (int a = 0; a < columns && geometry->lattice[k][axis] < geometry->degree; a++)
                sum += pow(points[grid[k + step] * columns + a] - points[grid[k] * columns + a], 2);
    return sum;
}

node_order tensor_recognize_order(const element *geometry, const int64_t *nodes, int64_t base,
                                  const double *points, int columns)
{
    node_order best = ORDER_VTK;
    double least = INFINITY;
    for (node_order order = ORDER_VTK; order <= ORDER_LOCAL; order++) {
        int local[MESH_MAX_NODES] = {0};
        int64_t grid[MESH_MAX_NODES] = {0};
        node_order_vtk(geometry, local);
        tensor_reorder(order, geometry, local);
        for (int k = 0; k < geometry->n_dofs; k++)
            grid[order == ORDER_LOCAL ? k : local[k]] = nodes[k] - base;
        const double sum = stretch(geometry, grid, points, columns);
        if (sum < least) best = order;
        least = fmin(least, sum);
    }
    return best;
}
