/* Where a rank's entries stand in a saved vector. */
#pragma once

#include "io/fingerprint.h"

/** Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_comm *comm; /* borrowed; NULL on one rank */
    int64_t total;
    int64_t count;
    int64_t *places;       /* [count], rising: the entries' indices in the file */
    sumac_index *unknowns; /* [count]: the unknown at each of them; NULL if the two orders agree */
    double *values;        /* [count]: the rank's entries, in its own order */
    int64_t next;          /* the first of `places` that no piece has covered yet */
} file_order;

/** Collective. Rank after rank. */
sumac_status order_by_ranks(sumac_comm *comm, sumac_status status, int64_t count, file_order *order);

/** Collective. The order of the format's version 2, which is the same for any partition and for none: the
 * cells of the whole mesh in order, and in each the nodes that do not hang and that no earlier cell has. */
sumac_status order_by_cells(const sumac_space *space, sumac_status status, file_order *order,
                            space_fingerprint *print);

void order_free(file_order *order);

/** Collective. Fills rank 0's `piece`, in host memory, with the `length` entries from `first` on. */
sumac_status order_gather(file_order *order, sumac_status status, int64_t first, int64_t length,
                          const sumac_vector *piece);

/** Takes this rank's entries from such a piece. */
void order_pick(file_order *order, int64_t first, const sumac_vector *piece);
