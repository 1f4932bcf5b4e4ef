/* What ties two levels of multigrid together on tensor cells; see kernels/prolongation/prolongation.h. */
#pragma once

#include "operator/operator.h"

enum {
    PROLONGATION_ARRAYS = 9
};

/** Starts zeroed, and owns the arrays, into which the arguments point. */
typedef struct {
    const prolongation_backend *backend;
    prolongation_kernels kernels;
    prolongation_arguments args;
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

/** Averages a parameter's data at the cells or points of a form onto those of the same form on a coarser
 * level. Both arrays are in host memory, and `averaged` starts zeroed. */
sumac_status average_onto_level(const operator_form *fine, const form_data *data, const double *values,
                                const operator_form *coarse, double *averaged);
