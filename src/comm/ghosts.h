/* The exchange of ghosts, for a vector of which each rank owns one range. A ghost is a copy of another rank's
 * entry.
 *
 *   rank 0:  shared | 4 5 9 | 5 7 |           its own entries that ranks 1 and 2 read, reader by reader
 *                       |      `-----.
 *   rank 1:  ghosts | a b c | d |     `-> rank 2        by rising global number, and so owner by owner
 */
#pragma once

#include "comm/comm.h"

/** The message to or from `rank` is `count` entries of the ghosts, or of the shared ones, from `first` on. */
typedef struct {
    int rank;
    sumac_index first, count;
} ghost_message;

typedef struct {
    int count;
    ghost_message *list; /* by rising rank */
} ghost_messages;

/** Zeroed means one rank. All is owned. */
typedef struct {
    sumac_comm *comm;
    int64_t *starts; /* [ranks + 1]: the global number of each rank's first entry */
    sumac_index n_owned, n_ghosts, n_shared;
    int64_t *ghosts;     /* [n_ghosts] global numbers */
    sumac_index *shared; /* [n_shared] */
    ghost_messages owners, readers;
} ghost_plan;

/** Collective. Starts a plan, which then needs its ghosts. Free it whatever the status. */
sumac_status ghost_plan_start(sumac_comm *comm, sumac_status status, sumac_index n_owned, ghost_plan *plan);
/** Collective. Takes over `ghosts`, which must rise. */
sumac_status ghost_plan_finish(ghost_plan *plan, sumac_status status, sumac_index n_ghosts, int64_t *ghosts);
void ghost_plan_free(ghost_plan *plan);

static inline int64_t ghost_plan_first(const ghost_plan *plan)
{
    return plan->starts ? plan->starts[comm_rank(plan->comm)] : 0;
}

/** The global number of an owned entry or, from `n_owned` on, of a ghost. */
static inline int64_t ghost_plan_global(const ghost_plan *plan, sumac_index local)
{
    return plan->comm && local >= plan->n_owned ? plan->ghosts[local - plan->n_owned]
                                                : ghost_plan_first(plan) + local;
}

int ghost_plan_owner(const ghost_plan *plan, int64_t global);

/** Starts the messages from `shared` to `ghosts` or, if `returning`, back. Entries have `size` bytes. All
 *  ranks must have agreed to get here, and each then goes on to ghost_plan_wait whatever fails. */
sumac_status ghost_plan_post(const ghost_plan *plan, bool returning, int64_t size, void *shared,
                             void *ghosts);
/** Ends the messages of all plans on this communicator. */
sumac_status ghost_plan_wait(sumac_comm *comm);

/** Collective, in host memory. Sets `ghosts` from their owners' `owned`. */
sumac_status ghost_plan_fetch(const ghost_plan *plan, sumac_status status, int64_t size, const void *owned,
                              void *ghosts);
/** Collective. `flags` has the owned entries, then the ghosts. Sets each owned one that any rank has set. */
sumac_status ghost_plan_join_flags(const ghost_plan *plan, sumac_status status, bool *flags);
