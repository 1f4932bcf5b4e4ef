/* The corners from which kernels compute the geometry of affine cells. See patch_arrays in kernels/layout.h.
 */
#pragma once

#include "setup/schedule.h"

/** In host memory. Starts zeroed, and owns its arrays. */
typedef struct {
    int64_t n_numbers; /* of `vertices` */
    uint32_t *corners;
    double *vertices; /* in the order in which the positions first have them */
} corner_lists;

/** Free the lists whatever the status. */
sumac_status corner_lists_create(const cell_domain *domain, const cell_schedule *schedule, corner_lists *out);
void corner_lists_free(corner_lists *lists);
