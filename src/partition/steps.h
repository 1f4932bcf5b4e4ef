/* The steps that make and remake parts. */
#pragma once

#include "partition/part.h"
#include "refine/adapt.h"

/** Gives a wide mesh that has its `mesh` room for the rest. */
sumac_status wide_allocate(ghosted_mesh *wide);
sumac_status wide_copy(const ghosted_mesh *wide, ghosted_mesh *copy);

/** A mesh like `model`, with its kinds of tags, and room for the cells' vertices, nodes and origins. */
sumac_status mesh_start_like(const sumac_mesh *model, int64_t n_cells, sumac_mesh **made);

/** Finishes such a mesh, given the masks of the whole one and those links whose two cells it has. */
sumac_status mesh_finish_from_links(sumac_mesh *made);

/** The part of the rank from a wide mesh that has at least its cells and their neighbours. `n_cells` counts
 * the whole mesh. */
sumac_status part_create(sumac_comm *comm, const ghosted_mesh *wide, int64_t n_cells, sumac_mesh **part);

typedef struct {
    const int *ranks;       /* [wide cells]: the new owners */
    bool families;          /* whoever gets a cell that is marked for coarsening gets its siblings too */
    const bool *everywhere; /* optional, [wide cells]: all ranks get these */
} ghosted_route;

/** Collective. Sends each own cell to its new owner, and to those of its neighbours. */
sumac_status ghosted_send(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide,
                          ghosted_route route, ghosted_mesh *out);

/** Collective. Balanced parts with few faces between them: sets ranks[cell] for this rank's cells. In a mesh
 *  that `is_whole`, those are all of rank 0's and none of the others'. */
sumac_status wide_choose_ranks(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide, bool is_whole,
                               int64_t *ranks);

/** Collective. From a mesh that all ranks have, with the rank of each cell, or with NULL by METIS. */
sumac_status part_of_whole(sumac_comm *comm, const sumac_mesh *mesh, const int32_t *ranks, sumac_mesh **part);
