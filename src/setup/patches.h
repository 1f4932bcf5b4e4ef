/* The lists for patches, which kernels/layout.h describes. */
#pragma once

#include "setup/schedule.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_index n_patches;
    int n_entries; /* of a patch's map */
    int64_t *first_target;
    uint64_t *targets; /* [n_patches][n_entries], of which each patch fills the start */
    uint16_t *places;
} patch_lists;

/** `map` has one lane and records of `map_size`. A patch has fewer than 60,000 entries. Free the lists
 * whatever the status. */
sumac_status patch_lists_create(const cell_schedule *schedule, const uint32_t *map, int map_size,
                                patch_lists *out);
void patch_lists_free(patch_lists *lists);

/** Copies the targets without the gaps between patches: `to` is [first_target[n_patches]]. */
void patch_lists_copy_targets(const patch_lists *lists, uint64_t *to);
