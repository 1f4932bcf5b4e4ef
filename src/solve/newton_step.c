/* The steps of Newton's method, and their linear solves. */
#include <math.h>
#include <sumac/operator.h>

#include "solve/newton_run.h"

enum {
    MULTIGRID_ITERATIONS = 600 /* after which a multigrid that nobody asked for has failed */
};

sumac_status newton_evaluate(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    const sumac_status status = sumac_operator_apply(newton->residual, newton->u, newton->f);
    return status ? status : sumac_vector_norm(newton->f, SUMAC_NORM_2, &run->norm);
}

/* A solver's setup fails in one of three ways. */
static sumac_stop_reason explain_setup(const sumac_newton *newton)
{
    int is_finite = 1;
    if (!sumac_operator_diagonal(newton->jacobian, newton->trial))
        (void)sumac_vector_is_finite(newton->trial, &is_finite);
    if (!is_finite) return SUMAC_NOT_FINITE;
    const linear_system system = system_of_operator(newton->jacobian);
    const bool up_to_constant = newton->linear.up_to_constant;
    null_space modes = {0};
    const bool is_loose = !null_space_find(&system, up_to_constant, &modes) &&
                          ill_posed_check_modes(&system, &modes, up_to_constant) == SUMAC_ERROR_SOLVE;
    null_space_free(&modes);
    return is_loose ? SUMAC_NOT_HELD : SUMAC_NOT_POSITIVE;
}

/* A solve that runs out of iterations or stagnates has still found a step if it has halved its residual. */
static sumac_status run_solver(newton_run *run, sumac_solver *solver, double tolerance, progress *linear)
{
    const sumac_newton *newton = run->newton;
    linear->rule.tolerance = tolerance;
    sumac_status status = solver_run(solver, SOLVE_NEWTON_STEP, newton->f, newton->step, linear);
    run->state.result.linear_iterations += linear->result.iterations;
    run->step_is_good = linear->result.residual <= 0.5;
    const sumac_stop_reason reason = linear->result.reason;
    if (status == SUMAC_ERROR_SOLVE && (reason == SUMAC_OUT_OF_ITERATIONS || reason == SUMAC_STAGNATION) &&
        run->step_is_good)
        status = SUMAC_OK;
    return comm_agree(run->state.comm, status);
}

static sumac_status update_at_good_state(const sumac_newton *newton, sumac_solver *solver)
{
    sumac_status status = sumac_vector_copy_async(newton->u, newton->trial);
    if (status) return status;
    status = sumac_vector_copy_async(newton->good_state, newton->u);
    if (!status) status = sumac_solver_update(solver);
    const sumac_status restored = sumac_vector_copy_async(newton->trial, newton->u);
    return status ? status : restored;
}

/* Chebyshev and multigrid need a positive definite Jacobian, but GMRES does not. Past a loss of stability the
 * preconditioner of an earlier state therefore still serves. */
static sumac_status solve_with(newton_run *run, const sumac_solver_options *options, sumac_solver **solver,
                               double tolerance, progress *linear)
{
    const sumac_newton *newton = run->newton;
    *linear = (progress){0};
    sumac_status status =
        *solver ? sumac_solver_update(*solver) : sumac_solver_create(newton->jacobian, options, solver);
    const bool may_fail = *solver && (*solver)->preconditioner.ops->needs_positive_definite;
    if (!status && may_fail)
        status = sumac_vector_copy_async(newton->u, newton->good_state);
    else if (status == SUMAC_ERROR_SOLVE && may_fail && options->method == SUMAC_GMRES &&
             !run->prefers_cut_back)
        status = update_at_good_state(newton, *solver);
    return status ? status : run_solver(run, *solver, tolerance, linear);
}

/* GMRES alone is the last resort, which a smaller increment is preferred to. */
static sumac_status solve_with_either(newton_run *run, double tolerance, progress *linear)
{
    sumac_newton *newton = run->newton;
    if (newton->multigrid_chances) {
        sumac_solver_options options = newton->linear;
        options.preconditioner = SUMAC_MULTIGRID;
        options.max_iterations = MULTIGRID_ITERATIONS;
        const sumac_status status = solve_with(run, &options, &newton->multigrid, tolerance, linear);
        if (!status) newton->multigrid_chances = MULTIGRID_CHANCES;
        const bool has_worked = newton->multigrid_chances == MULTIGRID_CHANCES;
        if (status != SUMAC_ERROR_SOLVE || (run->is_past_jump && has_worked)) return status;
        newton->multigrid_chances--;
        comm_enter(run->state.comm);
    }
    return solve_with(run, &newton->linear, &newton->solver, tolerance, linear);
}

sumac_status newton_find_step(newton_run *run, double tolerance)
{
    const double chosen = run->newton->linear.tolerance;
    progress linear = {0};
    const sumac_status status = solve_with_either(run, chosen > 0 ? chosen : tolerance, &linear);
    if (status != SUMAC_ERROR_SOLVE) return status;
    run->state.result.reason = linear.result.reason ? linear.result.reason : explain_setup(run->newton);
    return FAIL(status, "in step %d of Newton's method: %s", run->state.result.iterations + 1,
                sumac_last_error());
}

/* Eisenstat and Walker's second choice, and no more exact than the target calls for. */
static double linear_tolerance(const newton_run *run, double before)
{
    const double least = fmax(0.1 * progress_target(&run->state) / run->norm,
                              cbrt(precision_epsilon(run->newton->system.precision)));
    return fmin(0.01, fmax(0.9 * pow(run->norm / before, 2), least));
}

sumac_status newton_iterate(newton_run *run, double enough)
{
    sumac_solve_result *result = &run->state.result;
    sumac_status status = SUMAC_OK;
    double before = run->least_norm = run->norm;
    run->rises = 0;
    while (!status && !result->reason && run->norm > enough) {
        status = newton_linearize(run, 0);
        if (!status) status = newton_find_step(run, linear_tolerance(run, before));
        before = run->norm;
        if (!status) status = newton_search_line(run);
        if (!status && !result->reason) progress_record(&run->state, result->iterations + 1, run->norm);
    }
    return status;
}
