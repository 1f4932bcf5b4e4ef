/* The collective operations on one rank's part of a mesh. mesh/part.h says what a part holds. */
#pragma once

#include "comm/comm.h"
#include "mesh/part.h"
#include "mesh/periodic/names.h"

static inline sumac_comm *mesh_comm(const sumac_mesh *mesh)
{
    return mesh && mesh->part ? mesh->part->comm : NULL;
}

void ghosted_free(ghosted_mesh *ghosted);

/** The cell with this number, which the ghosted mesh must have. */
sumac_index ghosted_find(const ghosted_mesh *ghosted, int64_t number);

/** Collective. `values` has one for each cell; those of other ranks' cells become their owners'. */
sumac_status ghosted_share(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                           int64_t *values);

/** Collective. The count of each own cell becomes the sum of those before it in the whole mesh, which has
 *  `n_cells`. */
sumac_status ghosted_scan(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted, int64_t n_cells,
                          int64_t *counts, int64_t *total);

/** The next mesh of a multigrid hierarchy: every family is coarsened once, where balance allows, also across
 *  the named pairs. `coarse` is NULL, with success, if none can be. Collective; a part keeps its region. */
sumac_status mesh_coarsen_across(const sumac_mesh *mesh, named_pairs named, sumac_mesh **coarse);

/** Collective. Partners may lie anywhere, so this adds to a ghosted mesh, from all ranks, the cells that
 *  touch a periodic face. `out` is zeroed, or is `ghosted` itself, which it then replaces. */
sumac_status ghosted_add_seam(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                              named_pairs named, ghosted_mesh *out);
