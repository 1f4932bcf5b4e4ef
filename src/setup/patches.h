/* The lists for patches, which kernels/layout.h describes. */
#pragma once

#include "setup/schedule.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_index n_patches;
    int n_entries; /* of a patch's map */
    int64_t *first_target;
    uint64_t *targets; /* [n_patches][n_entries], of which each patch fills a part */
    uint16_t *places;
} patch_lists;

/** `map` has one lane and records of `map_size`. A patch has fewer than 60,000 entries. */
sumac_status patch_lists_create(const cell_schedule *schedule, const uint32_t *map, int map_size,
                                patch_lists *out);
void patch_lists_free(patch_lists *lists);

/** The size of the packed lists, a multiple of 8. */
int64_t patch_lists_bytes(const patch_lists *lists);
void patch_lists_pack(const patch_lists *lists, void *packed);
/** The arrays in a copy of the packed lists. */
patch_arrays patch_lists_locate(const patch_lists *lists, const void *packed);
