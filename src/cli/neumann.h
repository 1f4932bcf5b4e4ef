/* What the program adds to the solve of a pure Neumann problem. */
#pragma once

#include "conditions.h"

/** Shifts each component of u, on each body, to the mean that `exact` has there, or with NULL to a mean of
 * zero. */
outcome neumann_match_means(const problem *task, sumac_solver *solver, expression *exact, sumac_vector *u);

/** Refuses the share `imbalance` that a solve has dropped from the loads, unless it is no more than the
 * errors of their quadrature. */
outcome neumann_check_quadrature(const problem *task, const condition_list *conditions, double imbalance);
