/* The steps that make and remake parts. */
#pragma once

#include "mesh/subset.h"
#include "partition/part.h"
#include "refine/adapt.h"

/** Allocates the arrays of a ghosted mesh that has only its `mesh`. */
sumac_status ghosted_allocate(ghosted_mesh *ghosted);

/** The part of the rank from a ghosted mesh that has at least its cells and their neighbours. `n_cells`
 * counts the whole mesh. */
sumac_status part_create(sumac_comm *comm, const ghosted_mesh *ghosted, int64_t n_cells, sumac_mesh **part);

typedef struct {
    const int64_t *ranks;   /* optional, [ghosted cells]: the new owners */
    bool families;          /* whoever gets a cell that is marked for coarsening gets its siblings too */
    const bool *everywhere; /* optional, [ghosted cells]: all ranks get these */
} ghosted_route;

/** Collective. Sends each own cell to its new owner, and to those of its neighbours. */
sumac_status ghosted_send(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                          ghosted_route route, ghosted_mesh *out);

/** Collective. Balanced parts with few faces between them: sets ranks[cell] for this rank's cells. In a mesh
 *  that `is_whole`, those are all of rank 0's and none of the others'. */
sumac_status ghosted_choose_ranks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                  bool is_whole, int64_t *ranks);

/** Collective. From a mesh that all ranks have, with the rank of each cell, or with NULL by METIS. */
sumac_status part_of_whole(sumac_comm *comm, const sumac_mesh *mesh, const int32_t *ranks, sumac_mesh **part);

/** Collective. `marks` is for the own cells; without any, all get `everywhere`. If that is SUMAC_COARSEN, a
 * family that lies on several ranks is not coarsened, so that each rank's cells still cover the same region.
 * If no cell changes, the result is the mesh itself with one more owner. */
sumac_status part_adapt(const sumac_mesh *mesh, const int8_t *marks, sumac_mark everywhere, named_pairs named,
                        sumac_mesh **adapted);
