/* The lists for patches, which kernels/layout.h describes. */
#pragma once

#include "setup/setup.h"
#include "setup/sums.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_index n_patches;
    int n_entries; /* that the cells of a whole patch write */
    int64_t *first_target;
    uint64_t *targets; /* [n_patches][n_entries], of which each patch fills the start */
    uint16_t *places;
} patch_lists;

/** `all` has every position. A patch has fewer than 60,000 entries. Free the lists whatever the status. */
sumac_status patch_lists_create(const setup_request *request, const cell_schedule *schedule, map_range all,
                                patch_lists *out);
void patch_lists_free(patch_lists *lists);

static inline int64_t patch_target_count(const patch_lists *lists, int64_t patch)
{
    return lists->first_target[patch + 1] - lists->first_target[patch];
}

/** Copies the targets without the gaps between patches: `to` is [first_target[n_patches]]. */
void patch_lists_copy_targets(const patch_lists *lists, uint64_t *to);
