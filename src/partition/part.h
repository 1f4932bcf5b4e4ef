/* One rank's part of a mesh.
 *
 * The sumac_mesh that callers hold has the rank's own cells alone. Their masks and boundary sides are those
 * of the whole mesh, but the cells that they hang on may be elsewhere. What needs neighbours works on the
 * wide mesh: the own cells and all that share a vertex with one. That is an ordinary mesh, which is right
 * wherever an own cell touches; at its rim, faces seem to be boundary and vertices seem not to hang.
 */
#pragma once

#include "comm/comm.h"
#include "mesh/mesh.h"
#include "mesh/periodic/names.h"

/** Starts zeroed. All is owned. Cells are in the order of the whole mesh. */
typedef struct {
    sumac_mesh *mesh;
    int64_t *numbers; /* [n_cells]: in the whole mesh */
    int *ranks;       /* [n_cells]: who owns each */
    int8_t *marks;    /* [n_cells]: they travel with the cells */
} ghosted_mesh;

struct mesh_part {
    sumac_comm *comm; /* kept alive */
    int64_t n_cells;  /* of the whole mesh */
    ghosted_mesh wide;
    sumac_index *own; /* where each own cell is in the wide mesh */
};

static inline sumac_comm *mesh_comm(const sumac_mesh *mesh)
{
    return mesh && mesh->part ? mesh->part->comm : NULL;
}

static inline int64_t mesh_global_cells(const sumac_mesh *mesh)
{
    return mesh->part ? mesh->part->n_cells : mesh->n_cells;
}

static inline int64_t mesh_global_cell(const sumac_mesh *mesh, sumac_index cell)
{
    return mesh->part ? mesh->part->wide.numbers[mesh->part->own[cell]] : cell;
}

void mesh_part_free(mesh_part *part);

/** Collective. `marks` is for the own cells; without any, all get `everywhere`. With `in_place`, a family
 *  that lies on several ranks is kept, so that each rank's cells still cover the same region. If no cell
 * changes, the result is the mesh itself with one more owner. */
sumac_status part_adapt(const sumac_mesh *mesh, const int8_t *marks, sumac_mark everywhere, bool in_place,
                        named_pairs named, sumac_mesh **adapted);

void ghosted_free(ghosted_mesh *wide);

/** The cell with this number, which the wide mesh must have. */
sumac_index ghosted_find(const ghosted_mesh *wide, int64_t number);

/** Collective. `values` has one for each cell; those of other ranks' cells become their owners'. */
sumac_status ghosted_share(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide, int64_t *values);

/** Collective. The count of each own cell becomes the sum of those before it in the whole mesh, which has
 *  `n_cells`. */
sumac_status ghosted_scan(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide, int64_t n_cells,
                          int64_t *counts, int64_t *total);

/** Collective. Ends a call that makes a mesh: hands it to the caller, or after a failure destroys it. */
sumac_status mesh_hand_over(sumac_comm *comm, sumac_status status, sumac_mesh *made, sumac_mesh **out);
