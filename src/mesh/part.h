/* What a mesh holds if it is one rank's part of a whole mesh. src/partition makes parts, and does all that
 * needs communication.
 *
 * The sumac_mesh that callers hold has the rank's own cells alone. Their masks and boundary sides are those
 * of the whole mesh, but the cells that they hang on may be elsewhere. Code that needs neighbours works on
 * the ghosted mesh: the own cells, and a ghost layer of all cells that share a vertex with one. That is an
 * ordinary mesh, which agrees with the whole one wherever an own cell touches. On the far side of the ghost
 * layer, faces seem to be boundary and vertices seem not to hang.
 */
#pragma once

#include "mesh/mesh.h"

/** Starts zeroed, and owns everything. Cells are in the order of the whole mesh. */
typedef struct {
    sumac_mesh *mesh;
    int64_t *numbers; /* [n_cells]: in the whole mesh */
    int *ranks;       /* [n_cells]: who owns each */
    int8_t *marks;    /* [n_cells]: for refinement; they travel with the cells */
} ghosted_mesh;

struct mesh_part {
    sumac_comm *comm; /* kept alive */
    int64_t n_cells;  /* of the whole mesh */
    ghosted_mesh ghosted;
    sumac_index *own;             /* where each own cell is in the ghosted mesh */
    void (*destroy)(mesh_part *); /* from the layer that knows communicators */
};

static inline int64_t mesh_global_cells(const sumac_mesh *mesh)
{
    return mesh->part ? mesh->part->n_cells : mesh->n_cells;
}

static inline int64_t mesh_global_cell(const sumac_mesh *mesh, sumac_index cell)
{
    return mesh->part ? mesh->part->ghosted.numbers[mesh->part->own[cell]] : cell;
}
