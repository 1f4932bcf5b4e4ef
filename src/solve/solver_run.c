/* A solve with a solver that has been set up, and the other calls on its vectors. */
#include <math.h>

#include "solve/error_check.h"
#include "solve/ill_posed.h"
#include "solve/solver.h"

static sumac_status copy_free_entries(const sumac_solver *solver, const sumac_vector *b)
{
    const sumac_status status = sumac_vector_copy_async(b, solver->rhs);
    return status ? status : system_zero_fixed(&solver->system, solver->rhs);
}

static sumac_status balance(const sumac_solver *solver, progress *state)
{
    sumac_solve_result *result = &state->result;
    const sumac_status status =
        ill_posed_check_balance(&solver->system, &solver->modes, solver->rhs, state->rule.tolerance,
                                solver->options.imbalance, &result->imbalance);
    if (status == SUMAC_ERROR_SOLVE)
        *result =
            (sumac_solve_result){.reason = SUMAC_INCOMPATIBLE, .residual = 1, .imbalance = result->imbalance};
    return status ? status : null_space_balance(&solver->modes, solver->rhs);
}

/* Leaves the system on the free unknowns, with a right-hand side in the operator's range. */
static sumac_status reduce(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, progress *state)
{
    sumac_status status = solver_review_modes(solver);
    if (status) return status;
    status = solver_check_held(solver);
    if (status == SUMAC_ERROR_SOLVE)
        state->result = (sumac_solve_result){.reason = SUMAC_NOT_HELD, .residual = 1};
    if (!status) status = copy_free_entries(solver, b);
    if (!status && solver->modes.count) status = balance(solver, state);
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
        status = pass_run_to_host(PASS_ADD_SQUARE,
                                  &(pass_call){.vectors = {x, solver->rhs}, .coefficients = {{.factor = 1}}},
                                  &squares);
    int is_finite = 1;
    if (!status && !isfinite(squares)) status = sumac_vector_is_finite(x, &is_finite);
    if (!is_finite) state->result.reason = SUMAC_NOT_FINITE;
    return status;
}

static const char *method_name(const sumac_solver *solver)
{
    return solver->options.method == SUMAC_GMRES ? "GMRES" : "CG";
}

/* Multigrid's iterations are costly, and their number depends little on the right-hand side. A correction
 * that needs far more than the solve did will not be found. */
static int iterations_for_check(const sumac_solver *solver, const progress *state)
{
    const int allowed = solver->options.max_iterations;
    if (!solver->cycle || solver->options.initial_guess) return allowed;
    return (int)fmin(allowed, 5.0 * state->result.iterations + 100);
}

static sumac_status judge(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, progress *state)
{
    const sumac_precision precision = solver->system.precision;
    progress_judge_rounding(state, precision);
    if (!error_check_is_due(state, precision)) return SUMAC_OK;
    const sumac_status status =
        error_check_linear(&solver->method, &solver->task, b, x, iterations_for_check(solver, state), state);
    progress_judge_rounding(state, precision);
    return status;
}

static sumac_status run(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, double tolerance,
                        bool is_judged, progress *state)
{
    const sumac_solver_options *options = &solver->options;
    state->rule = (stop_rule){tolerance, options->absolute_tolerance, options->max_iterations,
                              options->monitor, options->context};
    state->comm = solver_comm(solver);
    sumac_status status = solver->rhs ? reduce(solver, b, x, state) : SUMAC_OK;
    const sumac_vector *rhs = solver->rhs ? solver->rhs : b;
    if (!status) status = refinement_solve(&solver->method, &solver->task, rhs, x, state);
    if (!status) status = state->status;
    if (!status && is_judged) status = judge(solver, rhs, x, state);
    if (!status) status = restore(solver, b, x, state);
    if (!status) status = sumac_device_wait(solver->system.device);
    state->result.linear_iterations = state->result.iterations;
    return status ? status : progress_status(state, method_name(solver));
}

sumac_status solver_run(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, double tolerance,
                        progress *state)
{
    return run(solver, b, x, tolerance, false, state);
}

static sumac_status solve_to_tolerance(sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                                       progress *state)
{
    const double chosen = solver->options.tolerance,
                 usual = solver->system.precision == SUMAC_FLOAT32 ? 1e-5 : 1e-10;
    state->has_default_tolerance = chosen == 0;
    state->accepts_rounding = solver->options.accept_rounding;
    return run(solver, b, x, chosen > 0 ? chosen : usual, true, state);
}

static sumac_status check_call(const sumac_solver *solver, const sumac_vector *in, const char *in_name,
                               const sumac_vector *out, const char *out_name)
{
    if (!solver->is_ready)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the solver's latest update failed, so it has no preconditioner");
    sumac_status status = system_check_vector(&solver->system, in, in_name);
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
    if (!status) status = solve_to_tolerance(solver, b, x, &state);
    return progress_report(&state, comm_agree(solver_comm(solver), status), result);
}

sumac_status sumac_solver_precondition(sumac_solver *solver, const sumac_vector *r, sumac_vector *z)
{
    comm_enter(solver_comm(solver));
    sumac_status status = REQUIRE(solver);
    if (!status) status = check_call(solver, r, "r", z, "z");
    if (!status)
        status = solver->cycle ? multigrid_apply_to_any(solver->cycle, r, z)
                               : krylov_precondition(&solver->task, r, z);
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
