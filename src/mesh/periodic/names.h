/* The pairs of tags that a caller names, as opposed to a mesh's own pairs. */
#pragma once

#include <sumac/space.h>

/** Borrows the list. */
typedef struct {
    int64_t count;
    const sumac_periodic_pair *pairs;
} named_pairs;

/** Refuses a count that the list lacks, and a tag that is NULL. */
sumac_status periodic_check_names(named_pairs named);
