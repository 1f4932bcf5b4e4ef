#include "underflow.h"

#include <float.h>
#include <math.h>

#include "ranks.h"

static outcome refuse(const char *what)
{
    return REFUSE("%s: the %s is too small for float32: use --precision float64, or other units", mesh_name,
                  what);
}

static outcome check_largest(double largest, const char *what)
{
    return largest > 0 && largest < FLT_MIN ? refuse(what) : OUTCOME_OK;
}

static outcome check_vector(const sumac_vector *vector, const char *what, double *largest)
{
    const outcome result = check(sumac_vector_norm(vector, SUMAC_NORM_MAX, largest));
    return result ? result : check_largest(*largest, what);
}

outcome underflow_check_field(const problem *task)
{
    if (task->op_info.precision != SUMAC_FLOAT32) return OUTCOME_OK;
    double largest = 0;
    for (int64_t i = 0; i < task->unknowns; i++) largest = fmax(largest, fabs(task->host[i]));
    const outcome result = check(sumac_comm_max(ranks_comm(), &largest, 1));
    return result ? result : check_largest(largest, "field");
}

/* A linear operator tells an underflow from a true zero by its result for a large multiple of the field. */
outcome underflow_check_apply(const problem *task)
{
    if (task->op_info.precision != SUMAC_FLOAT32) return OUTCOME_OK;
    double field = 0, largest = 0;
    outcome result = check_vector(task->x, "field", &field);
    if (!result) result = check_vector(task->y, "result", &largest);
    if (result || largest > 0 || field == 0 || !task->op_info.linear) return result;
    sumac_status status = sumac_vector_scale(task->x, ldexp(1, -ilogb(field)));
    if (!status) status = sumac_vector_scale(task->x, 0x1p60);
    if (!status) status = sumac_operator_apply(task->op, task->x, task->y);
    if (!status) status = sumac_vector_norm(task->y, SUMAC_NORM_MAX, &largest);
    return status || largest == 0 || !isfinite(largest) ? check(status) : refuse("result");
}

static outcome check_load_in_float64(const problem *task, const condition_list *conditions)
{
    problem exact = *task;
    exact.settings.precision = SUMAC_FLOAT64;
    sumac_vector *b = NULL;
    double largest = 0;
    outcome result = conditions_integrate(conditions, &exact, &b);
    if (!result) result = check_vector(b, "right-hand side", &largest);
    sumac_vector_destroy(b);
    return result;
}

outcome underflow_check_solve(const problem *task, const condition_list *conditions)
{
    if (task->op_info.precision != SUMAC_FLOAT32) return OUTCOME_OK;
    double solution = 0, rhs = 0;
    outcome result = check_vector(task->x, "solution", &solution);
    if (!result && task->op_info.linear) result = check(sumac_constraints_zero(task->fixed, task->y));
    if (!result && task->op_info.linear) result = check_vector(task->y, "right-hand side", &rhs);
    if (result || (solution > 0 && (rhs > 0 || !task->op_info.linear))) return result;
    return rhs > 0 ? refuse("solution") : check_load_in_float64(task, conditions);
}
