/* What the program does with a solution: integrates it, and writes it. */
#pragma once

#include "conditions.h"

/** Reports the L2 norm of u - exact, unless that is NULL. For JSON it adds the L2 norm of u, and the work
 * that the source and the fluxes do on u. The norms take Gauss's rule of degree + 3 points. */
outcome solution_report_integrals(const problem *task, const condition_list *conditions, expression *exact,
                                  const sumac_vector *u, report *out);

/** Refuses, before any work, a `path` that solution_write would refuse. NULL is no output. */
outcome solution_check_path(const char *mesh_name, const char *path);

outcome solution_write(const problem *task, const sumac_vector *u, const char *path);
