#include "solution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "ranks.h"

/* An operator with the rule for errors. Its parameter `name` is the formula, or keeps its default. */
static outcome create_integral(const problem *task, const sumac_physics *physics, const char *name,
                               expression *formula, sumac_precision precision, sumac_operator **op)
{
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.points = task->settings.degree + 3, .precision = precision);
    const outcome result =
        check_about(task->mesh_name, sumac_operator_create(task->device, task->space, physics, options, op));
    return result || !formula ? result : parameter_set(*op, name, "--exact", formula);
}

/* The integral of the formula, or of 1, times each shape function. */
static outcome integrate_shapes(const problem *task, expression *formula, sumac_vector *work,
                                double *integrals)
{
    sumac_operator *load = NULL;
    outcome result = create_integral(task, sumac_load(), "f", formula, task->settings.precision, &load);
    if (!result) result = check(sumac_operator_apply(load, NULL, work));
    if (!result) result = check(sumac_vector_get_values(work, integrals, task->unknowns));
    sumac_operator_destroy(load);
    return result;
}

outcome solution_match_mean(const problem *task, expression *exact, sumac_vector *u)
{
    const int64_t n = task->unknowns, components = task->settings.components;
    double *values = calloc(3 * n + 1, sizeof *values);
    if (!values) return REFUSE("%s: too little host memory for the solution's mean", task->mesh_name);
    double *weights = values + n, *wanted = weights + n;
    outcome result = check(sumac_vector_get_values(u, values, n));
    if (!result) result = integrate_shapes(task, NULL, u, weights);
    if (!result && exact) result = integrate_shapes(task, exact, u, wanted);
    for (int c = 0; c < components && !result; c++) {
        double missing = 0, volume = 0;
        for (int64_t i = c; i < n; i += components) {
            missing += wanted[i] - weights[i] * values[i];
            volume += weights[i];
        }
        double sums[2] = {missing, volume};
        result = check(sumac_comm_sum(ranks_comm(), sums, 2));
        for (int64_t i = c; i < n; i += components) values[i] += sums[0] / sums[1];
    }
    if (!result) result = check(sumac_vector_set_values(u, values, n));
    free(values);
    return result;
}

/* In float64, since the square of a small error leaves the range of float32. */
outcome solution_error(const problem *task, expression *exact, const sumac_vector *u, double *error)
{
    sumac_operator *op = NULL;
    sumac_vector *copy = NULL;
    progress_stage("measuring the error");
    outcome result = create_integral(task, sumac_squared_error(), "exact", exact, SUMAC_FLOAT64, &op);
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
