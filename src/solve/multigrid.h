/* A V-cycle whose levels halve the degree down to 1, and then coarsen every family of cells. Each level
 * covers the whole domain, and has the operator's physics with its data carried over. */
#pragma once

#include "solve/system.h"

typedef struct multigrid multigrid;

/** Builds the levels. Both arguments are borrowed, and the options have their defaults filled in. */
sumac_status multigrid_create(sumac_operator *op, const sumac_solver_options *options, multigrid **out);
void multigrid_destroy(multigrid *cycle);

/** Carries the operator's data down, and sets up the smoothers and the coarse solver. A cycle needs it first.
 */
sumac_status multigrid_update(multigrid *cycle);

/** One cycle from zero, as a sumac_apply_function. */
sumac_status multigrid_apply(const sumac_vector *r, sumac_vector *z, void *cycle);

sumac_solver_info multigrid_describe(const multigrid *cycle);
