/* sumac apply: one operator on one field, and numbers that do not depend on the numbering. */
#include <math.h>
#include <stdlib.h>

#include "command.h"
#include "progress.h"
#include "underflow.h"

static struct {
    const char *field;
    int repeat;
} given;

static const option_row apply_options[] = {
    {"Apply", .kind = OPTION_HEADING},
    {"field", OPTION_TEXT, &given.field, "EXPR[,EXPR...]",
     .help = "u, with one expression in x, y and z for each component (default: x)"},
    {"repeat", OPTION_INTEGER, &given.repeat, "N", "apply N times, and fail if the result's bits ever differ",
     "1", 1, .most = 1e9},
    {0}};

/* Sets the problem's host array. Without a field each component is x. */
static outcome evaluate_field(const problem *task, expression *field)
{
    const int dim = task->mesh_info.dim, components = task->settings.components;
    double *positions = malloc((size_t)(task->unknowns * dim + 1) * sizeof *positions);
    if (!positions) return REFUSE("%s: too little host memory for the unknowns' positions", mesh_name);
    outcome result = check(sumac_space_get_positions(task->space, positions, task->unknowns * dim));
    const point_rows nodes = {task->unknowns / components, NULL, positions, (int64_t)components * dim};
    if (!result && field) result = expression_evaluate_all(field, nodes, task->host);
    if (!result && field) result = expression_check(field);
    for (int64_t i = 0; i < task->unknowns && !result && !field; i++) task->host[i] = positions[i * dim];
    free(positions);
    return result;
}

static outcome fill_input(problem *task, expression *field)
{
    progress_stage("evaluating the field");
    outcome result = problem_check_one_field(task, "apply");
    if (!result) result = evaluate_field(task, field);
    if (!result) result = underflow_check_field(task);
    if (!result) result = check(sumac_vector_set_values(task->x, task->host, task->unknowns));
    problem_end_step(task, STEP_INPUT);
    return result;
}

static outcome apply_repeatedly(problem *task, uint64_t *checksum, report *out)
{
    progress_stage("applying the operator");
    outcome result = problem_apply_and_hash(task, checksum);
    if (!result) result = problem_report_steps(task, STEP_COUNT, out);
    for (int round = 2; round <= given.repeat && !result; round++) {
        uint64_t again = 0;
        result = problem_apply_and_hash(task, &again);
        if (!result && again != *checksum)
            result = REFUSE("%s: apply %d gave other bits than the first", mesh_name, round);
    }
    return result;
}

static outcome report_finite(const char *key, double value, report *out)
{
    if (!isfinite(value))
        return REFUSE("%s: the %s is not finite; the field or a parameter may be too large for the "
                      "precision, or outside what the physics allows",
                      mesh_name, key);
    report_real(out, key, key, value);
    return OUTCOME_OK;
}

static outcome apply_and_report(problem *task, expression *field, report *out)
{
    uint64_t checksum = 0;
    double energy = 0, norm = 0, trace = 0;
    problem_report(task, out);
    outcome result = fill_input(task, field);
    if (!result) result = apply_repeatedly(task, &checksum, out);
    if (!result) result = check(sumac_vector_dot(task->x, task->y, &energy));
    if (!result) result = check(sumac_vector_norm(task->y, SUMAC_NORM_2, &norm));
    if (!result) result = report_finite("energy", energy, out);
    if (!result) result = report_finite("norm", norm, out);
    if (!result) result = underflow_check_apply(task);
    if (!result && task->op_info.linear) {
        progress_stage("computing the diagonal");
        result = check(sumac_operator_diagonal(task->op, task->y));
        if (!result) result = check(sumac_vector_sum(task->y, &trace));
        if (!result) result = report_finite("trace", trace, out);
    }
    if (!result) report_checksum(out, checksum);
    return result;
}

static outcome run_apply(report *out)
{
    problem task;
    expression *field = NULL;
    outcome result = problem_open(MESH_IN_PARTS, &task);
    if (!result && given.field)
        result =
            expression_create("--field", given.field, task.mesh_info.dim, task.settings.components, &field);
    if (!result) result = problem_set_up(&task);
    if (!result) result = apply_and_report(&task, field, out);
    expression_destroy(field);
    problem_close(&task);
    return result;
}

const command apply_command = {"apply",
                               "Apply an operator A to a field u, and print u.Au, |Au| and A's trace",
                               {mesh_options, operator_options, apply_options},
                               run_apply,
                               true};
