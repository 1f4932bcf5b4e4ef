/* A solve with a solver that has been set up, and the other calls on its vectors. */
#include <math.h>

#include "solve/solver.h"

static sumac_status copy_free_entries(const sumac_solver *solver, const sumac_vector *b)
{
    const sumac_status status = sumac_vector_copy_async(b, solver->rhs);
    return status ? status : system_zero_fixed(&solver->system, solver->rhs);
}

/* Leaves the system on the free unknowns, with a right-hand side in the operator's range. A preconditioner is
 * given residuals that need not lie in it. */
static sumac_status reduce(sumac_solver *solver, solve_purpose purpose, const sumac_vector *b,
                           sumac_vector *x, progress *state)
{
    sumac_solve_result *result = &state->result;
    sumac_status status = solver_review_modes(solver);
    if (status) return status;
    status = ill_posed_check_modes(&solver->system, &solver->modes, solver->options.up_to_constant);
    const sumac_stop_reason refusal = status ? SUMAC_NOT_HELD : SUMAC_INCOMPATIBLE;
    if (!status) status = copy_free_entries(solver, b);
    if (!status && solver->modes.count && purpose != SOLVE_AS_PRECONDITIONER)
        status = ill_posed_check_balance(&solver->system, &solver->modes, solver->rhs, state->rule.tolerance,
                                         solver->options.imbalance, &result->imbalance);
    if (status == SUMAC_ERROR_SOLVE)
        *result = (sumac_solve_result){.reason = refusal, .residual = 1, .imbalance = result->imbalance};
    if (!status) status = null_space_balance(&solver->modes, solver->rhs);
    return status ? status : system_zero_fixed(&solver->system, x);
}

static sumac_status restore(const sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                            progress *state)
{
    if (!system_has_fixed(&solver->system)) return SUMAC_OK;
    double squares = 0;
    sumac_status status = solver->modes.count ? copy_free_entries(solver, b) : SUMAC_OK;
    if (!status) status = sumac_vector_update(1, b, -1, solver->rhs);
    if (!status) status = system_zero_fixed(&solver->system, x);
    if (!status)
        status = fused_run_to_host(
            FUSED_ADD_SQUARE, &(fused_call){.vectors = {x, solver->rhs}, .coefficients = {{.factor = 1}}},
            &squares);
    int is_finite = 1;
    if (!status && !isfinite(squares)) status = sumac_vector_is_finite(x, &is_finite);
    if (!is_finite) state->result.reason = SUMAC_NOT_FINITE;
    return status;
}

/* With a costly preconditioner the iterations depend little on the right-hand side, so a correction that
 * needs far more than the solve did will not be found. */
static int iterations_for_check(const sumac_solver *solver, const progress *state)
{
    const int allowed = solver->options.max_iterations;
    if (!solver->preconditioner.ops->is_costly || solver->options.initial_guess) return allowed;
    return (int)fmin(allowed, 5.0 * state->result.iterations + 100);
}

static sumac_status judge(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, progress *state)
{
    const sumac_precision precision = solver->system.precision;
    progress_judge_rounding(state, precision);
    if (!error_check_is_due(state, precision)) return SUMAC_OK;
    const sumac_status status =
        error_check_linear(&solver->task, b, x, iterations_for_check(solver, state), state);
    progress_judge_rounding(state, precision);
    return status;
}

/* For a preconditioner, an iterate that has fallen short of the tolerance is still of use. */
static sumac_status iterate_once(const sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                                 progress *state)
{
    krylov_task task = solver->task;
    task.initial_guess = false;
    task.watches_rounding = true;
    const sumac_status status = task.method(&task, b, x, state);
    sumac_solve_result *result = &state->result;
    if (result->reason == SUMAC_OUT_OF_ITERATIONS || result->reason == SUMAC_STAGNATION ||
        (result->reason == SUMAC_BREAKDOWN && result->iterations))
        result->reason = SUMAC_CONVERGED;
    return status ? status : null_space_remove(&solver->modes, x);
}

sumac_status solver_check_idle(const sumac_solver *solver)
{
    return solver->is_solving
               ? FAIL(SUMAC_ERROR_ARGUMENT, "a solver cannot be used from within its own solve")
               : SUMAC_OK;
}

static sumac_status check_ready(const sumac_solver *solver)
{
    return solver->is_ready
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_ARGUMENT, "the solver's latest update failed, so it has no preconditioner");
}

sumac_status solver_run(sumac_solver *solver, solve_purpose purpose, const sumac_vector *b, sumac_vector *x,
                        progress *state)
{
    if (check_ready(solver) || solver_check_idle(solver)) return SUMAC_ERROR_ARGUMENT;
    const sumac_solver_options *options = &solver->options;
    const double usual = solver->system.precision == SUMAC_FLOAT32 ? 1e-5 : 1e-10;
    state->rule = (stop_rule){state->rule.tolerance > 0 ? state->rule.tolerance : options->tolerance,
                              options->absolute_tolerance,
                              options->max_iterations,
                              options->monitor,
                              options->context,
                              .accepts_rounding = options->accept_rounding};
    /* The outer method scales its residuals, so their absolute size means nothing. */
    if (purpose == SOLVE_AS_PRECONDITIONER) state->rule.absolute_tolerance = 0;
    state->comm = solver_comm(solver);
    solver->is_solving = true;
    sumac_status status = stop_rule_complete(&state->rule, (stop_rule){.tolerance = usual});
    if (!status && solver->rhs) status = reduce(solver, purpose, b, x, state);
    const sumac_vector *rhs = solver->rhs ? solver->rhs : b;
    if (!status)
        status = purpose == SOLVE_AS_PRECONDITIONER ? iterate_once(solver, rhs, x, state)
                                                    : solve_with_corrections(&solver->task, rhs, x, state);
    if (!status) status = state->status;
    if (!status && purpose == SOLVE_FOR_CALLER) status = judge(solver, rhs, x, state);
    if (!status) status = restore(solver, b, x, state);
    if (!status) status = sumac_device_wait(solver->system.device);
    solver->is_solving = false;
    state->result.linear_iterations = state->result.iterations;
    return status ? status : progress_status(state, options->method == SUMAC_GMRES ? "GMRES" : "CG");
}

static sumac_status check_call(const sumac_solver *solver, const sumac_vector *in, const char *in_name,
                               const sumac_vector *out, const char *out_name)
{
    sumac_status status = check_ready(solver);
    if (!status) status = system_check_vector(&solver->system, in, in_name);
    if (!status) status = system_check_vector(&solver->system, out, out_name);
    if (!status && vector_overlaps(in, out))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "%s and %s overlap", in_name, out_name);
    return status;
}

sumac_status sumac_solver_solve(sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                                sumac_solve_result *result)
{
    progress state = {0};
    comm_enter(solver_comm(solver));
    sumac_status status = progress_report(&state, REQUIRE(solver), result);
    if (!status) status = check_call(solver, b, "b", x, "x");
    if (!status) status = solver_run(solver, SOLVE_FOR_CALLER, b, x, &state);
    return progress_report(&state, comm_agree(solver_comm(solver), status), result);
}

sumac_status sumac_solver_precondition(sumac_solver *solver, const sumac_vector *r, sumac_vector *z)
{
    comm_enter(solver_comm(solver));
    sumac_status status = REQUIRE(solver);
    if (!status) status = check_call(solver, r, "r", z, "z");
    if (!status) {
        const preconditioner *own = &solver->preconditioner;
        status = (own->ops->apply_any_size ? own->ops->apply_any_size : own->ops->apply)(own, r, z);
    }
    return comm_agree(solver_comm(solver), status);
}

sumac_status sumac_solver_set_means(sumac_solver *solver, const sumac_vector *weights,
                                    const sumac_vector *integrals, sumac_vector *x)
{
    comm_enter(solver_comm(solver));
    sumac_status status = REQUIRE(solver);
    if (!status) status = check_call(solver, weights, "weights", x, "x");
    if (!status && integrals) status = check_call(solver, integrals, "integrals", x, "x");
    if (!status) status = comm_check_same(solver_comm(solver), status, !integrals, "the integrals");
    if (!status) status = null_space_set_means(&solver->modes, weights, integrals, x);
    return comm_agree(solver_comm(solver), status);
}
