/* What the program does with a solution: measures its error, and writes it. */
#pragma once

#include "problem.h"

/** The L2 norm of u - exact, by Gauss's rule of degree + 3 points. */
outcome solution_error(const problem *task, expression *exact, const sumac_vector *u, double *error);

/** The input that no output may replace: the mesh's file, or NULL for a box. */
const char *file_to_keep(const char *mesh_name);

/** Refuses, before any work, a `path` that solution_write would refuse. NULL is no output. */
outcome solution_check_path(const char *mesh_name, const char *path);

outcome solution_write(const problem *task, const sumac_vector *u, const char *path);
