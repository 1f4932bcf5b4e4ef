/* sumac apply: one operator on one field, and numbers that do not depend on the numbering. */
#include <math.h>

#include "command.h"
#include "expression.h"
#include "progress.h"
#include "underflow.h"
#include "vectors.h"

typedef struct {
    mesh_settings mesh;
    operator_settings op;
    const char *field;
    int repeat;
} apply_settings;

static const option_group apply_options = {
    "Apply",
    (const option_row[]){{"field", OPTION_TEXT, offsetof(apply_settings, field), "EXPR[,EXPR...]",
                          .help = "u, with one expression in x, y and z for each component (default: x)"},
                         {"repeat", OPTION_INTEGER, offsetof(apply_settings, repeat), "N",
                          "apply N times, and fail if the result's bits ever differ", "1", 1, .most = 1e9},
                         {0}}};

static void default_field(const double *x, double *values, void *context)
{
    const problem *task = context;
    for (int c = 0; c < task->settings.components; c++) values[c] = x[0];
}

static outcome interpolate_field(problem *task, expression *field, vector_pair *work)
{
    if (problem_check_one_field(task, "apply")) return OUTCOME_FAILED;
    progress_stage("evaluating the field");
    outcome result = check(
        field ? sumac_space_interpolate(task->space, expression_evaluate, field, work->host, work->length)
              : sumac_space_interpolate(task->space, default_field, task, work->host, work->length));
    if (!result && field) result = expression_check(field);
    if (!result) result = underflow_check_field(task, work);
    if (!result) result = check(sumac_vector_set_values(work->x, work->host, work->length));
    return result;
}

static outcome apply_repeatedly(const problem *task, int repeat, vector_pair *work, uint64_t *checksum)
{
    progress_stage("applying the operator");
    outcome result = apply_and_hash(task->op, work, checksum);
    for (int round = 2; round <= repeat && !result; round++) {
        uint64_t again = 0;
        result = apply_and_hash(task->op, work, &again);
        if (!result && again != *checksum)
            result = REFUSE("%s: apply %d gave other bits than the first", task->mesh_name, round);
    }
    return result;
}

static outcome report_finite(const problem *task, const char *key, double value, report *out)
{
    if (!isfinite(value))
        return REFUSE("%s: the %s is not finite; the field or a parameter may be too large for the "
                      "precision, or outside what the physics allows",
                      task->mesh_name, key);
    report_real(out, key, key, value);
    return OUTCOME_OK;
}

static outcome apply_and_report(problem *task, expression *field, int repeat, report *out)
{
    vector_pair work;
    uint64_t checksum = 0;
    double energy = 0, norm = 0, trace = 0;
    problem_report(task, out);
    outcome result = vector_pair_create(task, &work);
    if (!result) result = interpolate_field(task, field, &work);
    if (!result) result = apply_repeatedly(task, repeat, &work, &checksum);
    if (!result) result = check(sumac_vector_dot(work.x, work.y, &energy));
    if (!result) result = check(sumac_vector_norm(work.y, SUMAC_NORM_2, &norm));
    if (!result) result = report_finite(task, "energy", energy, out);
    if (!result) result = report_finite(task, "norm", norm, out);
    if (!result) result = underflow_check_apply(task, &work);
    if (!result && task->op_info.linear) {
        progress_stage("computing the diagonal");
        result = check(sumac_operator_diagonal(task->op, work.y));
        if (!result) result = check(sumac_vector_sum(work.y, &trace));
        if (!result) result = report_finite(task, "trace", trace, out);
    }
    if (!result) report_checksum(out, checksum);
    vector_pair_destroy(&work);
    return result;
}

static outcome run_apply(const void *given, report *out)
{
    const apply_settings *settings = given;
    problem task;
    expression *field = NULL;
    outcome result = problem_open(&settings->mesh, &settings->op, &task);
    if (!result && settings->field)
        result = expression_create("--field", settings->field, task.mesh_info.dim, task.settings.components,
                                   &field);
    if (!result) result = problem_set_up(&task);
    if (!result) result = apply_and_report(&task, field, settings->repeat, out);
    expression_destroy(field);
    problem_close(&task);
    return result;
}

const command apply_command = {"apply",
                               "Apply an operator A to a field u, and print u.Au, |Au| and A's trace",
                               (const placed_group[]){{&mesh_options, offsetof(apply_settings, mesh)},
                                                      {&operator_options, offsetof(apply_settings, op)},
                                                      {&apply_options, 0},
                                                      {0}},
                               sizeof(apply_settings),
                               run_apply,
                               true};
