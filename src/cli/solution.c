/* What the program does with a solution: integrates it, and writes it. */
#include <math.h>
#include <stdlib.h>

#include "progress.h"
#include "ranks.h"
#include "solve.h"

static outcome report_norms(const problem *task, const sumac_vector *u, expression *exact, report *out)
{
    double square = 0;
    sumac_operator *op = NULL;
    outcome result = check_about(
        mesh_name, sumac_operator_create(task->device, task->space, sumac_squared_error(),
                                         SUMAC_OPERATOR(.points = task->settings.degree + 3), &op));
    if (!result && out->as_json) result = check(sumac_operator_integrate(op, u, "squared_error", &square, 1));
    report_real(out, "solution_l2", NULL, sqrt(square));
    if (!result && exact) result = parameter_set(op, "exact", exact);
    if (!result && exact) result = check(sumac_operator_integrate(op, u, "squared_error", &square, 1));
    if (exact) report_real(out, "l2_error", "L2 error", sqrt(square));
    sumac_operator_destroy(op);
    return result;
}

/* The loads of fixed unknowns count too. */
static outcome report_work(const problem *task, const condition_list *conditions, const sumac_vector *u,
                           report *out)
{
    problem unconstrained = *task;
    unconstrained.fixed = NULL;
    unconstrained.settings.precision = SUMAC_FLOAT64;
    sumac_vector *loads = NULL;
    double work = 0;
    outcome result = conditions_integrate(conditions, &unconstrained, &loads);
    if (!result) result = check(sumac_vector_dot(loads, u, &work));
    report_real(out, "work", NULL, work);
    sumac_vector_destroy(loads);
    return result;
}

/* In float64, since the square of a small number leaves the range of float32. */
outcome solution_report_integrals(const problem *task, const condition_list *conditions, expression *exact,
                                  report *out)
{
    if (!exact && !out->as_json) return OUTCOME_OK;
    sumac_vector *copy = NULL;
    outcome result = OUTCOME_OK;
    progress_stage("integrating the solution");
    if (task->settings.precision != SUMAC_FLOAT64)
        result = check(sumac_vector_create(task->device, task->unknowns, SUMAC_FLOAT64, &copy));
    if (!result && copy) result = check(sumac_vector_copy(task->x, copy));
    if (!result) result = report_norms(task, copy ? copy : task->x, exact, out);
    if (!result && out->as_json) result = report_work(task, conditions, copy ? copy : task->x, out);
    sumac_vector_destroy(copy);
    return result;
}

outcome solution_check_path(const char *path)
{
    if (!path || ranks_own() > 0) return OUTCOME_OK;
    const outcome result = check(sumac_solution_check_path(path));
    return result ? result : check(sumac_mesh_check_path(path, SUMAC_WRITE(.keep = mesh_file())));
}

outcome solution_write(const problem *task, const char *path)
{
    const int64_t cells = task->mesh_info.cells;
    int32_t *colors = calloc(cells + 1, sizeof *colors);
    progress_stage("writing the solution");
    outcome result = colors ? OUTCOME_OK : REFUSE("%s: too little memory", path);
    if (!result) result = check(sumac_operator_get_colors(task->op, colors, cells));
    if (!result)
        result = check(
            sumac_solution_write(task->space, task->x, path,
                                 SUMAC_SOLUTION(.colors = colors, .n_colors = cells, .keep = mesh_file())));
    free(colors);
    return result;
}
