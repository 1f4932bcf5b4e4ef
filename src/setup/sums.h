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

/** `map` has one lane, records of `map_size`, and no DOF_FIRST_WRITE. Sets written[i] for each unknown that a
 * cell writes. */
sumac_status sum_lists_create(const cell_schedule *schedule, const vector_layout *layout, const uint32_t *map,
                              int map_size, bool *written, sum_lists *out);
void sum_lists_free(sum_lists *lists);
