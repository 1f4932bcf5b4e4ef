/* The steps of sumac solve that follow the solver: solution.c and, for pure Neumann problems, neumann.c. */
#pragma once

#include "conditions.h"

/** For the solution u, which is the problem's x: reports the L2 norm of u - exact, if `exact` is given. For
 * JSON it adds the L2 norm of u, and the work that the source and the fluxes do on u. The norms take Gauss's
 * rule of degree + 3 points. */
outcome solution_report_integrals(const problem *task, const condition_list *conditions, expression *exact,
                                  report *out);

/** Refuses, before any work, a `path` that solution_write would refuse. NULL is no output. */
outcome solution_check_path(const char *path);

outcome solution_write(const problem *task, const char *path);

/** Shifts each component of x, on each body, to the mean that `exact` has there, or with NULL to zero. */
outcome neumann_match_means(const problem *task, sumac_solver *solver, expression *exact);

/** Refuses the share `imbalance` that a solve has dropped from the loads, unless it is no more than the
 * errors of their quadrature. */
outcome neumann_check_quadrature(const problem *task, const condition_list *conditions, double imbalance);
