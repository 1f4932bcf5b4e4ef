/* The line search of Newton's method, and its test for a residual that is only rounding. */
#include <math.h>
#include <sumac/operator.h>

#include "solve/newton_run.h"

enum {
    MOST_HALVINGS = 20,
    MOST_RISES = 12 /* before the residual reaches a new low */
};

/* Evaluates u - length step. The norm of its residual is optional. */
static sumac_status try_length(const sumac_newton *newton, double length, double *norm)
{
    sumac_status status = sumac_vector_combine(1, newton->u, -length, newton->step, newton->trial);
    if (!status) status = sumac_operator_apply(newton->residual, newton->trial, newton->trial_f);
    return status || !norm ? status : sumac_vector_norm(newton->trial_f, SUMAC_NORM_2, norm);
}

/* How much F changes when each free entry of u moves in its last bits. */
static sumac_status measure_rounding_of_u(const sumac_newton *newton, double *noise)
{
    sumac_vector *moved = newton->trial;
    sumac_status status = system_noise(&newton->system, 0, moved);
    if (!status) status = sumac_vector_multiply(newton->u, moved, moved);
    if (!status)
        status = sumac_vector_update(1, newton->u, 2 * precision_epsilon(newton->system.precision), moved);
    if (!status) status = sumac_operator_apply(newton->residual, moved, newton->trial_f);
    if (!status) status = sumac_vector_update(-1, newton->f, 1, newton->trial_f);
    return status ? status : sumac_vector_norm(newton->trial_f, SUMAC_NORM_2, noise);
}

static sumac_status second_difference(const sumac_newton *newton, double length, double *norm)
{
    sumac_status status = try_length(newton, length, NULL);
    if (!status) status = sumac_vector_update(-2, newton->f, 1, newton->trial_f);
    if (!status) status = sumac_vector_combine(1, newton->u, length, newton->step, newton->trial);
    if (!status) status = sumac_operator_apply_scaled(newton->residual, 1, newton->trial, 1, newton->trial_f);
    return status ? status : sumac_vector_norm(newton->trial_f, SUMAC_NORM_2, norm);
}

/* A physics may round more than u does, as when it adds 1 to a small strain. A second difference along the
 * step shows that. Over a sixteenth of the length it falls by 256 for a curve and by 16 for a kink, but by at
 * most 4 for rounding. */
static sumac_status measure_rounding_of_physics(const sumac_newton *newton, double *noise)
{
    double longer = 0, shorter = 0;
    sumac_status status = second_difference(newton, 0x1p-4, &longer);
    if (!status) status = second_difference(newton, 0x1p-8, &shorter);
    *noise = 8 * shorter > longer ? longer : 0;
    return status;
}

/* For a step that has failed to halve the residual. Over a long step a physics that saturates would look like
 * noise. */
static sumac_status is_only_rounding(const newton_run *run, double step, bool *rounding)
{
    const sumac_newton *newton = run->newton;
    double size = 0, of_u = 0, of_physics = 0;
    sumac_status status = sumac_vector_norm(newton->u, SUMAC_NORM_2, &size);
    if (!status) status = measure_rounding_of_u(newton, &of_u);
    if (!status && run->step_is_good && step <= size / 4)
        status = measure_rounding_of_physics(newton, &of_physics);
    *rounding = run->norm <= 2 * of_u || run->norm <= 4 * of_physics;
    return status;
}

/* If F is the gradient of an energy, step . F is the rate at which that falls along the step. Where the rate
 * has dropped without going far below zero, the energy is lower, whatever the norm of F does. On the way into
 * plastic flow that norm has to rise. */
static sumac_status lowers_energy(const newton_run *run, bool *lowers)
{
    const sumac_newton *newton = run->newton;
    double first = 0, rate = 0;
    sumac_status status = sumac_vector_dot(newton->step, newton->f, &first);
    if (!status) status = sumac_vector_dot(newton->step, newton->trial_f, &rate);
    *lowers = first > 0 && rate < first && rate >= -first / 2;
    return status;
}

/* Halves the step until the residual meets Armijo's condition, or the energy falls. `tried` is the norm
 * at the last trial. `length` is 0 if nothing was found. */
static sumac_status backtrack(const newton_run *run, double *length, double *tried)
{
    const bool may_rise = !run->is_monotone && run->rises < MOST_RISES;
    sumac_status status = SUMAC_OK;
    bool found = false;
    for (int k = 0; k <= MOST_HALVINGS && !status && !found; k++) {
        *length = ldexp(1, -k);
        status = try_length(run->newton, *length, tried);
        found = *tried <= (1 - 1e-4 * *length) * run->norm;
        if (!status && !found && may_rise && isfinite(*tried)) status = lowers_energy(run, &found);
    }
    if (!found) *length = 0;
    return status;
}

static sumac_status accept_trial(newton_run *run, double norm)
{
    const sumac_newton *newton = run->newton;
    run->has_risen |= norm > run->norm;
    run->rises = norm < run->least_norm ? 0 : run->rises + (norm > run->norm);
    run->least_norm = fmin(run->least_norm, norm);
    run->norm = norm;
    const sumac_status status = sumac_vector_copy_async(newton->trial_f, newton->f);
    return status ? status : sumac_vector_copy(newton->trial, newton->u);
}

sumac_status newton_search_line(newton_run *run)
{
    double step = 0, length = 1, tried = 0;
    bool rounding = false;
    sumac_status status = sumac_vector_norm(run->newton->step, SUMAC_NORM_2, &step);
    if (!status) status = try_length(run->newton, length, &tried);
    if (!status && !(tried <= fmax(run->norm / 2, progress_target(&run->state)))) {
        status = is_only_rounding(run, step, &rounding);
        if (!status && !rounding) status = backtrack(run, &length, &tried);
    }
    if (status) return status;
    run->travelled += length * step;
    if (!rounding && length > 0) return accept_trial(run, tried);
    run->state.result.reason = rounding ? SUMAC_ROUNDING_LIMIT : SUMAC_NO_DESCENT;
    /* The physics' outputs must belong to u, and not to a trial that was rejected. */
    return newton_evaluate(run);
}
