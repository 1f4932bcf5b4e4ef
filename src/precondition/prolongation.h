/* The maps between two levels of multigrid; kernels/prolongation/prolongation.h says how they run. */
#pragma once

#include "operator/operator.h"
#include "precondition/nesting.h"

enum {
    PROLONGATION_ARRAYS = 8 + MOST_BLOCK_PAIRS
};

/** The records of one pair of blocks. */
typedef struct {
    prolongation_kernels kernels;
    prolongation_arguments args;
    int64_t first_term; /* of its restriction, in the buffer of the sums */
} prolongation_loop;

/** Starts zeroed, and owns the arrays, into which the arguments point. */
typedef struct {
    const prolongation_backend *backend;
    sumac_device *device;
    sumac_precision precision;
    int n_loops; /* at least 1 */
    prolongation_loop loops[MOST_BLOCK_PAIRS];
    finish_arguments sums;
    int n_arrays;
    device_array arrays[PROLONGATION_ARRAYS];
} prolongation;

/** Collective. Fixed unknowns of either level are left out, and the coarse vector has its ghosts. Free `out`
 * also after a failure. */
sumac_status prolongation_create(const sumac_operator *fine, const sumac_operator *coarse, prolongation *out);
void prolongation_free(prolongation *p);

/** These enqueue fine += P coarse, and coarse = P^T (fine - minus). */
sumac_status prolongation_add(const prolongation *p, const void *coarse, void *fine);
sumac_status prolongation_restrict(const prolongation *p, const void *fine, const void *minus, void *coarse);

/** Collective. Fixes the unknowns of a coarser space that fixed ones of `fine` depend on. */
sumac_status prolongation_fix_sources(const vector_layout *fine, sumac_constraints *coarse);
