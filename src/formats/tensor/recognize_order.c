/* Which order the nodes of a quadrilateral or hexahedron have, in a file that does not say. */
#include <math.h>

#include "formats/node_order.h"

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
        node_order_list(order, geometry, geometry->n_dofs, local);
        for (int k = 0; k < geometry->n_dofs; k++) grid[local[k]] = nodes[k] - base;
        const double sum = stretch(geometry, grid, points, columns);
        if (sum < least) best = order;
        least = fmin(least, sum);
    }
    return best;
}
