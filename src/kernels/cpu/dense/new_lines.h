/* For each batch, the cache lines of y that it uses and that the batches before it in its task do not.
 *
 * A batch of eight tetrahedra of degree 2 has 80 DoFs, but only about three such lines. So the tuned kernel
 * for a dense basis prefetches from these lists, and not entry by entry. No result depends on them. */
#pragma once

#include "kernels/arguments.h"
#include "kernels/layout_host.h"

/** Starts zeroed, and owns its arrays. Batch b has entries[starts[b]] to entries[starts[b + 1] - 1]. */
typedef struct {
    int64_t *starts;
    uint32_t *entries; /* of y, one in each line */
} new_lines;

/** Does nothing if it has found them before. A line holds `line_entries`, a power of 2. */
sumac_status new_lines_find(const cell_schedule *schedule, const cell_arguments *args, int line_entries,
                            new_lines *lines);

void new_lines_free(new_lines *lines);
