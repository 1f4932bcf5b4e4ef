/* Measures the error of a float32 solution; see correction.h. */
#include <math.h>

#include "solve/correction.h"

/* Of the solution's largest entry. */
static const double most_error = 1e-3;

/* A solve for a correction that ends early has still found it, if it leaves no more than this. */
static const double most_left = 1e-3;

bool error_check_is_due(const progress *state, sumac_precision precision)
{
    const bool is_chosen = !state->rule.is_default || state->rule.absolute_tolerance > 0;
    const sumac_solve_result *result = &state->result;
    return precision == SUMAC_FLOAT32 && result->residual > 0 &&
           (result->reason == SUMAC_ROUNDING_LIMIT || (result->reason == SUMAC_CONVERGED && !is_chosen));
}

bool error_check_goes_on(progress *state, double correction, double solution)
{
    const double before = state->correction;
    state->correction = correction;
    if (correction <= most_error * solution) return false;
    if (isfinite(correction) && (before == 0 || correction < stalled_above * before)) return true;
    state->error = correction / solution;
    state->result.reason = SUMAC_OUT_OF_REACH;
    return false;
}

void error_check_record(progress *state, double norm)
{
    state->result.residual = norm / state->reference;
    state->result.reason = !isfinite(norm)                  ? SUMAC_NOT_FINITE
                           : norm <= progress_target(state) ? SUMAC_CONVERGED
                                                            : SUMAC_ROUNDING_LIMIT;
}

static sumac_status find_correction(const krylov_task *task, int most_iterations, double *largest)
{
    progress run = {.rule = {.tolerance = error_check_tolerance, .max_iterations = most_iterations},
                    .comm = system_comm(task->system)};
    sumac_status status = task->modes ? null_space_balance(task->modes, task->space->residual) : SUMAC_OK;
    if (!status) status = task->method(task, task->space->residual, task->space->correction, &run);
    if (!status && task->modes) status = null_space_remove(task->modes, task->space->correction);
    if (!status) status = sumac_vector_norm(task->space->correction, SUMAC_NORM_MAX, largest);
    if (!(run.result.residual <= most_left)) *largest = NAN;
    return status;
}

sumac_status error_check_linear(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                int most_iterations, progress *state)
{
    krylov_task from_zero = *task;
    from_zero.initial_guess = false;
    from_zero.watches_rounding = true;
    double norm = 0, correction = 0, solution = 0;
    sumac_status status = system_vector(task->system, &task->space->residual);
    if (!status) status = system_vector(task->system, &task->space->correction);
    if (!status) status = krylov_measure(task->system, b, x, task->space->residual, &norm);
    while (!status) {
        status = find_correction(&from_zero, most_iterations, &correction);
        if (!status) status = sumac_vector_norm(x, SUMAC_NORM_MAX, &solution);
        if (status || !error_check_goes_on(state, correction, solution)) break;
        status = sumac_vector_update(1, task->space->correction, 1, x);
        if (!status) status = krylov_measure(task->system, b, x, task->space->residual, &norm);
        if (!status) error_check_record(state, norm);
    }
    return status;
}
