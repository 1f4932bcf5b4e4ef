#include "mesh/node_order.h"

#include "mesh/simplex.h"

static void hexahedron_vtk_order(const element *geometry, int *local)
{
    /* The entities in VTK's order. On each axis an entity lies at the Low or the High end, or runs through
     * the inner nodes, the lower axis fastest. A quadrilateral has those at the low end of z. */
    static const char entities[][4] = {"LLL", "HLL", "HHL", "LHL", "LLH", "HLH", "HHH", "LHH", "iLL",
                                       "HiL", "iHL", "LiL", "iLH", "HiH", "iHH", "LiH", "LLi", "HLi",
                                       "HHi", "LHi", "Lii", "Hii", "iLi", "iHi", "iiL", "iiH", "iii"};
    for (size_t e = 0; e < sizeof entities / sizeof *entities; e++)
        for (int node = 0; node < geometry->n_dofs; node++) {
            bool inside = true;
            for (int a = 0; a < 3; a++) {
                const int at = geometry->lattice[node][a];
                inside &= entities[e][a] == (at == 0 ? 'L' : at == geometry->degree ? 'H' : 'i');
            }
            if (inside) *local++ = node;
        }
}

sumac_status node_order_vtk(const element *geometry, int *local)
{
    if (!geometry->tensor && geometry->cell != &reference_triangle)
        return FAIL(SUMAC_ERROR_UNSUPPORTED, "VTK's order of nodes is not known for %s",
                    geometry->cell->plural);
    (geometry->tensor ? hexahedron_vtk_order : triangle_vtk_order)(geometry, local);
    return SUMAC_OK;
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
