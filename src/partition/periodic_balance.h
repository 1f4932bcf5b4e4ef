/* 2:1 balance across periodic pairs, on many ranks. */
#pragma once

#include "mesh/periodic/seam.h"
#include "partition/part.h"

/** What a rank needs to balance its marks across pairs. Starts zeroed, and stays so where there are none. */
typedef struct {
    ghosted_mesh ghosted; /* from ghosted_add_seam */
    periodic_seam seam;
} part_seam;

/** Collective. Free it also after a failure. */
sumac_status part_seam_create(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                              named_pairs named, part_seam *out);
void part_seam_free(part_seam *part);

/** Collective. Raises the marks once across the pairs. Sets `raised` if that of an own cell of `ghosted`
 * rises.
 */
sumac_status part_seam_raise(sumac_comm *comm, sumac_status status, const part_seam *part,
                             const ghosted_mesh *ghosted, bool *raised);
