#include "solution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "ranks.h"

/* In float64, since the square of a small error leaves the range of float32. */
outcome solution_error(const problem *task, expression *exact, const sumac_vector *u, double *error)
{
    sumac_operator *op = NULL;
    sumac_vector *copy = NULL;
    progress_stage("measuring the error");
    outcome result = check_about(
        task->mesh_name, sumac_operator_create(task->device, task->space, sumac_squared_error(),
                                               SUMAC_OPERATOR(.points = task->settings.degree + 3), &op));
    if (!result && exact) result = parameter_set(op, "exact", "--exact", exact);
    if (!result && task->settings.precision != SUMAC_FLOAT64)
        result = check(sumac_vector_create(task->device, task->unknowns, SUMAC_FLOAT64, &copy));
    if (!result && copy) result = check(sumac_vector_copy(u, copy));
    if (!result) result = check(sumac_operator_integrate(op, copy ? copy : u, "squared_error", error, 1));
    *error = sqrt(*error);
    sumac_vector_destroy(copy);
    sumac_operator_destroy(op);
    return result;
}

const char *file_to_keep(const char *mesh_name)
{
    return strncmp(mesh_name, "box:", 4) != 0 ? mesh_name : NULL;
}

outcome solution_check_path(const char *mesh_name, const char *path)
{
    if (!path || ranks_own() > 0) return OUTCOME_OK;
    const outcome result = check(sumac_solution_check_path(path));
    return result ? result : check(sumac_mesh_check_path(path, SUMAC_WRITE(.keep = file_to_keep(mesh_name))));
}

outcome solution_write(const problem *task, const sumac_vector *u, const char *path)
{
    const int64_t cells = task->mesh_info.cells;
    int32_t *colors = calloc(cells + 1, sizeof *colors);
    const char *input = file_to_keep(task->mesh_name);
    progress_stage("writing the solution");
    outcome result = colors ? OUTCOME_OK : REFUSE("%s: too little memory", path);
    if (!result) result = check(sumac_operator_get_colors(task->op, colors, cells));
    if (!result)
        result = check(sumac_solution_write(
            task->space, u, path, SUMAC_SOLUTION(.colors = colors, .n_colors = cells, .keep = input)));
    free(colors);
    return result;
}
