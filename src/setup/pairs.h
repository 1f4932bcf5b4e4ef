/* The slots in which the sums of patches meet, which kernels/layout.h describes. */
#pragma once

#include "setup/patches.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    int64_t n_slots;
    uint32_t *first_slots, *last_slots, *new_slots;
} pair_lists;

/** `length` is the vector's. Sets written[i] for each target i of the patches, which gets DOF_FIRST_WRITE
 * where that was not yet set. Free the lists whatever the status. */
sumac_status pair_lists_create(patch_lists *patches, uint32_t length, bool *written, pair_lists *out);
void pair_lists_free(pair_lists *lists);
