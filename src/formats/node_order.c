#include "formats/node_order.h"

#include <math.h>

#include "formats/tensor/node_orders.h"

/* Without a row, a format has VTK's order for a shape. All do for triangles. */
static const struct {
    node_order order;
    const reference_cell *shape;
    void (*change)(int degree, int *local);
} departures[] = {{ORDER_GMSH, &reference_quadrilateral, gmsh_quadrilateral_order},
                  {ORDER_GMSH, &reference_hexahedron, gmsh_hexahedron_order},
                  {ORDER_EXODUS, &reference_hexahedron, exodus_hexahedron_order},
                  {ORDER_MED, &reference_hexahedron, med_hexahedron_order},
                  {ORDER_PETSC, &reference_hexahedron, petsc_hexahedron_order}};

void node_order_list(node_order order, const element *geometry, int *local)
{
    for (int k = 0; k < geometry->n_dofs; k++) local[k] = k;
    if (order != ORDER_LOCAL && geometry->cell->dim >= 2) node_order_vtk(geometry, local);
    for (size_t i = 0; i < sizeof departures / sizeof *departures; i++)
        if (departures[i].order == order && departures[i].shape == geometry->cell)
            departures[i].change(geometry->degree, local);
}

/* The sum of the squared distances between nodes that are neighbours in a tensor product's grid. */
static double stretch(const element *geometry, const int64_t *grid, const double *points, int columns)
{
    double sum = 0;
    for (int axis = 0, step = 1; axis < geometry->cell->dim; axis++, step *= geometry->degree + 1)
        for (int k = 0; k < geometry->n_dofs; k++)
            for (int a = 0; a < columns && geometry->lattice[k][axis] < geometry->degree; a++)
                sum += pow(points[grid[k + step] * columns + a] - points[grid[k] * columns + a], 2);
    return sum;
}

node_order node_order_recognize(const element *geometry, const int64_t *nodes, int64_t base,
                                const double *points, int columns)
{
    node_order best = ORDER_VTK;
    double least = INFINITY;
    for (node_order order = ORDER_VTK; geometry->tensor && order <= ORDER_LOCAL; order++) {
        int local[MESH_MAX_NODES] = {0};
        int64_t grid[MESH_MAX_NODES] = {0};
        node_order_list(order, geometry, local);
        for (int k = 0; k < geometry->n_dofs; k++) grid[local[k]] = nodes[k] - base;
        const double sum = stretch(geometry, grid, points, columns);
        if (sum < least) best = order;
        least = fmin(least, sum);
    }
    return best;
}
