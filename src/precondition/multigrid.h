/* A V-cycle whose levels halve the degree down to 1, and then coarsen every family of cells. Each level
 * covers the whole domain, and has the operator's physics with its data carried over. */
#pragma once

#include "precondition/system.h"

typedef struct multigrid multigrid;

/** Both arguments are borrowed, and the options have their defaults filled in. */
sumac_status multigrid_create(sumac_operator *op, const sumac_solver_options *options, multigrid **out);
void multigrid_destroy(multigrid *cycle);

/** Builds the levels if there are none, carries the operator's data down, and sets up the smoothers and the
 * coarse solver. A cycle needs it first. If float32 proves not to suffice under a float64 operator, the
 * levels are float64 from then on. */
sumac_status multigrid_update(multigrid *cycle);

/** One cycle from zero, as a sumac_apply_function. The norm of r is about 1, or as far below as a solve takes
 * it. */
sumac_status multigrid_apply(const sumac_vector *r, sumac_vector *z, void *context);

/** The same for r of any size. It may wait for the device. */
sumac_status multigrid_apply_to_any(multigrid *cycle, const sumac_vector *r, sumac_vector *z);

sumac_solver_info multigrid_describe(const multigrid *cycle);
