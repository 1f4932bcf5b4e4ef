/* What Newton's method sees of a solver. */
#pragma once

#include "solve/progress.h"

/** Checks a caller's options, and fills in the defaults but for the method and the tolerance. */
sumac_status solver_read_options(const sumac_solver_options *theirs, sumac_solver_options *ours);

/** A solve with a tolerance of its own, on vectors that are known to fit. `state` starts zeroed. */
sumac_status solver_run(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, double tolerance,
                        progress *state);
