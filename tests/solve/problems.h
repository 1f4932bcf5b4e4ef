/* Linear problems whose solution is chosen first. */
#pragma once

#include "operator/compare.h"

/** Fixes the faces of `tag`, or with NULL the whole boundary. */
sumac_constraints *boundary_of(const sumac_space *space, const char *tag);

/** The largest difference between two vectors. */
double distance_between(const sumac_vector *a, const sumac_vector *b);

/** Solves for the right-hand side of a random vector, which must come back within `error`. */
sumac_solve_result assert_solver_recovers(sumac_solver *solver, sumac_operator *op, double error);
/** The same with a solver of its own. Returns the iterations. */
int assert_recovers(sumac_operator *op, const sumac_solver_options *options, double error);
