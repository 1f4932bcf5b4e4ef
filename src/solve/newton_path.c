/* Where Newton's method starts, and how it reaches the boundary values.
 *
 * New values in u strain only the cells next to them, and the more so the finer the mesh is. The method
 * therefore goes back to the values that the rest of u belongs to, and lets the linearized problem spread the
 * jump through the body. If it fails from there, it takes the jump in smaller increments. */
#include <math.h>
#include <sumac/operator.h>

#include "solve/newton_run.h"

static const double least_share = 0x1p-6; /* of the jump, in one increment */
static const double small_share = 0x1p-2; /* from here down, an indefinite Jacobian is not blamed on it */
static const double on_the_way = 0.01;    /* what an increment but the last leaves of its first residual */

static sumac_status keep_fixed(const sumac_newton *newton, const sumac_vector *from, sumac_vector *to)
{
    sumac_status status = sumac_vector_copy_async(from, to);
    if (!status) status = system_zero_fixed(&newton->system, to);
    return status ? status : sumac_vector_update(1, from, -1, to);
}

/* Gives u these fixed values, or with NULL zeros, and evaluates it. */
static sumac_status set_fixed(newton_run *run, const sumac_vector *values)
{
    const sumac_newton *newton = run->newton;
    sumac_status status = system_zero_fixed(&newton->system, newton->u);
    if (!status && values) status = sumac_vector_update(1, values, 1, newton->u);
    return status ? status : newton_evaluate(run);
}

/* Whether the iteration has failed in a way that another start may avoid. If so, the failure is forgotten. */
static bool may_try_again(newton_run *run, sumac_status status)
{
    sumac_solve_result *result = &run->state.result;
    const bool has_failed = status ? status == SUMAC_ERROR_SOLVE && result->reason != SUMAC_STOPPED
                                   : result->reason == SUMAC_NO_DESCENT || result->reason == SUMAC_NOT_FINITE;
    if (!has_failed || run->state.status || result->iterations >= run->state.rule.max_iterations)
        return false;
    result->reason = SUMAC_NOT_RUN;
    comm_enter(run->state.comm);
    return true;
}

/* The first start gives the norm that residuals are relative to. */
static void record_start(newton_run *run, double norm)
{
    if (run->state.reference > 0) return;
    run->state.reference = norm;
    progress_record(&run->state, 0, norm);
}

/* Makes f the right-hand side of the step that takes this share of the way to the wanted values. */
static sumac_status lift_jump(newton_run *run, double share)
{
    const sumac_newton *newton = run->newton;
    double size = 0;
    sumac_status status = sumac_vector_norm(newton->wanted, SUMAC_NORM_MAX, &size);
    if (!status) status = newton_linearize(run, share * size);
    if (!status) status = sumac_vector_combine(share, newton->u, -share, newton->wanted, newton->trial);
    return status ? status : sumac_operator_lift(newton->jacobian, newton->trial, newton->f);
}

/* The right-hand side is large next to the boundary, so a loose solve would leave a strained layer there. */
static sumac_status predict(newton_run *run, double share)
{
    const sumac_newton *newton = run->newton;
    double step = 0;
    sumac_status status = lift_jump(run, share);
    if (!status) status = newton_find_step(run, newton->system.precision == SUMAC_FLOAT32 ? 1e-4 : 1e-6);
    if (!status) status = sumac_vector_norm(newton->step, SUMAC_NORM_2, &step);
    run->travelled += step;
    if (!status) status = sumac_vector_update(-1, newton->step, 1, newton->u);
    return status ? status : share == 1 ? set_fixed(run, newton->wanted) : newton_evaluate(run);
}

/* Corrects a prediction. An increment but the last ends well without a reason. */
static sumac_status correct(newton_run *run, bool is_last)
{
    progress *state = &run->state;
    sumac_solve_result *result = &state->result;
    if (isfinite(run->norm))
        progress_record(state, result->iterations + 1, run->norm);
    else
        result->reason = SUMAC_NOT_FINITE;
    const sumac_status status = newton_iterate(run, is_last ? 0 : on_the_way * run->norm);
    if (!is_last && (result->reason == SUMAC_CONVERGED || result->reason == SUMAC_ROUNDING_LIMIT))
        result->reason =
            result->iterations < state->rule.max_iterations ? SUMAC_NOT_RUN : SUMAC_OUT_OF_ITERATIONS;
    return status;
}

/* Goes from an evaluated u to the wanted values. Shares are powers of two, so their sums are exact. */
static sumac_status take_increments(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    sumac_status status = SUMAC_OK;
    for (double left = 1, share = 1; !status && !run->state.result.reason;) {
        status = sumac_vector_copy_async(newton->u, newton->saved);
        if (!status) status = predict(run, share / left);
        if (status) break;
        run->is_past_jump = true;
        run->prefers_cut_back = share > small_share;
        status = correct(run, share == left);
        run->prefers_cut_back = false;
        if (share > least_share && may_try_again(run, status)) {
            share /= 2;
            status = sumac_vector_copy_async(newton->saved, newton->u);
            if (!status) status = newton_evaluate(run);
        } else {
            left -= share;
        }
    }
    return status;
}

/* The residual of the linearized problem stands for that of the guess, which a jump may have blown up. If the
 * linearized problem does not see the jump, this start fails at once. */
static sumac_status start_lifted(newton_run *run, double norm_of_guess)
{
    const sumac_newton *newton = run->newton;
    double norm = 0;
    sumac_status status = lift_jump(run, 1);
    if (!status) status = system_zero_fixed(&newton->system, newton->f);
    if (!status) status = sumac_vector_norm(newton->f, SUMAC_NORM_2, &norm);
    if (!status) status = newton_evaluate(run);
    if (status) return status;
    norm = fmin(norm, norm_of_guess);
    if (isfinite(norm) && norm > run->state.rule.absolute_tolerance)
        record_start(run, norm);
    else
        run->state.result.reason = SUMAC_NOT_FINITE;
    return take_increments(run);
}

static sumac_status iterate_from_guess(newton_run *run)
{
    sumac_status status = sumac_vector_copy_async(run->newton->guess, run->newton->u);
    if (!status) status = newton_evaluate(run);
    if (status) return status;
    if (isfinite(run->norm) && run->state.reference > 0)
        progress_conclude(&run->state, run->state.result.iterations, run->norm, false);
    else if (run->state.reference > 0)
        run->state.result.reason = SUMAC_NOT_FINITE;
    record_start(run, run->norm);
    return newton_iterate(run, 0);
}

/* A residual without an energy may be led astray by steps that raise it. */
static sumac_status start_at_guess(newton_run *run)
{
    run->has_risen = false;
    const sumac_status status = iterate_from_guess(run);
    if (!run->has_risen || !may_try_again(run, status)) return status;
    run->is_monotone = true;
    return iterate_from_guess(run);
}

/* The free entries of u belong to the fixed values that give them the least residual: the wanted ones, those
 * of the solve before, or zeros. Leaves u evaluated with those, and sets `jumps` unless they are the wanted.
 */
static sumac_status find_jump(newton_run *run, double norm_of_guess, bool *jumps)
{
    const sumac_newton *newton = run->newton;
    const sumac_vector *choices[] = {newton->reached, NULL}, *best = newton->wanted;
    double least = isnan(norm_of_guess) ? INFINITY : norm_of_guess;
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < 2 && !status; k++) {
        status = set_fixed(run, choices[k]);
        if (run->norm < least) best = choices[k];
        least = fmin(least, run->norm);
    }
    *jumps = best != newton->wanted;
    return status ? status : set_fixed(run, best);
}

/* A guess may belong to values of which nothing is known, and be of no use. The body at rest then serves, if
 * F exists there. Otherwise the guess shows why the solve fails. */
static sumac_status start_at_rest(newton_run *run, double norm_of_guess, bool jumps)
{
    run->is_monotone = false;
    sumac_status status = sumac_vector_fill(run->newton->u, 0);
    if (!status) status = newton_evaluate(run);
    if (status) return status;
    if (!isfinite(run->norm)) return start_at_guess(run);
    if (jumps) return start_lifted(run, norm_of_guess);
    record_start(run, run->norm);
    return newton_iterate(run, 0);
}

static sumac_status start_with_fixed_values(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    double values = 0, start = 0;
    bool jumps = false;
    sumac_status status = newton_evaluate(run);
    const double norm_of_guess = run->norm;
    if (!status) status = find_jump(run, norm_of_guess, &jumps);
    if (!status) status = sumac_vector_norm(newton->wanted, SUMAC_NORM_MAX, &values);
    if (!status) status = sumac_vector_norm(newton->u, SUMAC_NORM_MAX, &start);
    if (status) return status;
    const bool rest_is_untried = !newton->has_run && start > 0;
    if (!jumps && !isfinite(norm_of_guess) && rest_is_untried)
        return start_at_rest(run, norm_of_guess, values > 0);
    status = jumps ? start_lifted(run, norm_of_guess) : start_at_guess(run);
    /* The Jacobian may be singular before the jump, as that of u grad u is at zero. */
    if (jumps && !run->state.result.iterations && isfinite(norm_of_guess) && may_try_again(run, status))
        status = start_at_guess(run);
    return rest_is_untried && values > 0 && may_try_again(run, status)
               ? start_at_rest(run, norm_of_guess, true)
               : status;
}

/* However the solve has ended, u has the caller's values. After an increment the residual changes with them.
 */
static sumac_status restore_values(newton_run *run)
{
    sumac_newton *newton = run->newton;
    newton->has_run = true;
    sumac_status status = keep_fixed(newton, newton->u, newton->reached);
    if (!status) status = set_fixed(run, newton->wanted);
    run->state.result.residual = run->norm == 0 ? 0 : run->norm / run->state.reference;
    return status;
}

sumac_status newton_follow_path(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    int is_finite = 0;
    sumac_status status = sumac_vector_copy_async(newton->u, newton->guess);
    if (!status) status = sumac_vector_is_finite(newton->u, &is_finite);
    if (status) return status;
    if (!is_finite || !system_has_fixed(&newton->system)) return start_at_guess(run);
    status = keep_fixed(newton, newton->u, newton->wanted);
    if (status) return status;
    status = comm_agree(run->state.comm, start_with_fixed_values(run));
    if (status && status != SUMAC_ERROR_SOLVE) {
        (void)sumac_vector_copy(newton->guess, newton->u);
        return status;
    }
    const sumac_status restored = restore_values(run);
    return restored ? restored : status;
}
