/* What the library's other parts see of a space. */
#pragma once

#include <sumac/space.h>

#include "mesh/mesh.h"

/** All arrays are owned. */
struct sumac_space {
    owners owners;
    sumac_mesh *mesh; /* kept alive */
    int degree;
    int components;
    int nodes_per_cell;
    sumac_index n_unknowns;

    sumac_index *cell_order; /* [n_cells]: the cells along the curve; the same for all spaces of a mesh */
    uint8_t *cell_parity;    /* [n_cells], below 2^dim: where the mesh is a lattice, equal ones never touch */
    uint16_t *masks;         /* [n_cells]; NULL if all are 0 */

    /* True for our own numbering: two cells that share an unknown then share one of component 0 at a corner.
     */
    bool corners_decide;
};

/** Adds an owner, who calls sumac_space_destroy. */
sumac_space *space_retain(const sumac_space *space);

/** The unknowns of one component in a cell's slots, in tensor order: `unknowns` is [nodes_per_cell]. The
 * slots of a hanging face or edge hold those of the whole coarse one, turned into this cell's axes. In a
 * periodic space an unknown may fill several slots. */
void space_cell_unknowns(const sumac_space *space, sumac_index cell, int component, sumac_index *unknowns);
