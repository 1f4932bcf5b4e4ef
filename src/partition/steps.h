/* The steps that make and remake parts. */
#pragma once

#include "comm/mail.h"
#include "mesh/subset.h"
#include "partition/part.h"
#include "refine/adapt.h"

/** Allocates the arrays of a ghosted mesh that has only its `mesh`. */
sumac_status ghosted_allocate(ghosted_mesh *ghosted);

/** Collective. Sends the number of each other rank's cell to its owner, who gets it in `asked`. Free both
 * mails whatever the status. */
sumac_status ghosted_ask_owners(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                comm_mail *asking, comm_mail *asked);

/** The part of the rank from a ghosted mesh that has at least its cells and their neighbours. `n_cells`
 *  counts the whole mesh. The caller destroys `part` also after a failure. */
sumac_status part_create(sumac_comm *comm, const ghosted_mesh *ghosted, int64_t n_cells, sumac_mesh **part);

/** Collective. Sends each own cell to its owner and to those of its neighbours, and one that is marked for
 *  coarsening wherever any of its family goes. `ranks` may give each cell a new owner. `everywhere` may flag
 *  vertices whose cells all ranks get. `out` is zeroed, or is `ghosted` itself, which it then replaces. */
sumac_status ghosted_send(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                          const int64_t *ranks, const bool *everywhere, ghosted_mesh *out);

/** Collective. Balanced parts with few faces between them: sets ranks[cell] for this rank's cells. In a mesh
 *  that `is_whole`, those are all of rank 0's and none of the others'. */
sumac_status ghosted_choose_ranks(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                                  bool is_whole, int64_t *ranks);

/** Collective. From a mesh that all ranks have, with the rank of each cell, or with NULL by METIS. */
sumac_status part_of_whole(sumac_comm *comm, const sumac_mesh *mesh, const int32_t *ranks, sumac_mesh **part);

/** Collective. Ends a call that makes a mesh: hands it to the caller, or after a failure destroys it. */
sumac_status mesh_hand_over(sumac_comm *comm, sumac_status status, sumac_mesh *made, sumac_mesh **out);
