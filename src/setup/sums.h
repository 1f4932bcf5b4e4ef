/* The lists for deferred sums, which kernels/layout.h describes. */
#pragma once

#include "setup/schedule.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    int64_t n_slices, n_sources;
    uint32_t *targets;     /* [n_slices][SUM_SLICE] */
    uint32_t *slice_start; /* [n_slices + 1] */
    uint32_t *sources;     /* [n_sources] */
    int64_t *color_slices; /* [n_colors + 1]: where each color's slices start */
} sum_lists;

/** The records of the map for a range of positions. They have one lane and no DOF_FIRST_WRITE.
 *  The first `per_cell` entries of each are written. */
typedef struct {
    const uint32_t *map;
    int64_t n_positions;
    int map_size, per_cell;
    uint32_t length; /* of the vector; greater entries are skipped */
} map_range;

/** Lists the sums of each color of `schedule`, or with NULL those of all positions as one color. Sets
 * written[i] for each target i, which gets DOF_FIRST_WRITE where that was not yet set. Free the lists
 * whatever the status. */
sumac_status sum_lists_create(const cell_schedule *schedule, map_range all, bool *written, sum_lists *out);
void sum_lists_free(sum_lists *lists);
