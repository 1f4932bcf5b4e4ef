/* What Newton's method sees of a solver. */
#pragma once

#include "solve/progress.h"

/** A solve with a tolerance of its own, on vectors that are known to fit. `state` starts zeroed. It
 * succeeds with SUMAC_ROUNDING_LIMIT whatever the residual is that rounding leaves. */
sumac_status solver_run(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, double tolerance,
                        progress *state);
