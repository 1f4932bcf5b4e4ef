#include "mesh/node_order.h"

#include "mesh/raw.h"
#include "mesh/simplex.h"

void node_order_vtk(const element *geometry, int *local)
{
    if (geometry->tensor)
        mesh_vtk_order(geometry->cell->dim, geometry->degree, local);
    else
        triangle_vtk_order(geometry, local);
}

void node_order_lexicographic(const element *geometry, int *local)
{
    const int n = geometry->degree + 1;
    for (int point = 0, found = 0; found < geometry->n_dofs; point++) {
        local[found] = element_node_at(geometry, (int[]){point % n, point / n % n, point / n / n});
        found += local[found] >= 0;
    }
}

void node_order_mirrored(const element *geometry, int *local)
{
    for (int node = 0; node < geometry->n_dofs; node++) {
        const int *at = geometry->lattice[node];
        local[node] = element_node_at(geometry, (int[]){at[1], at[0], at[2]});
    }
}

cell_entity entity_mirrored(const reference_cell *shape, cell_entity entity)
{
    const reference_entity *own = &shape->entities[entity.dim][entity.index];
    unsigned corners = 0;
    for (int k = 0; k < shape_corners(own->shape); k++) corners |= 1U << shape->mirror[own->corners[k]];
    return (cell_entity){entity.dim, shape_find_entity(shape, entity.dim, corners)};
}
