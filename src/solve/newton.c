#include <math.h>
#include <sumac/difference.h>
#include <sumac/newton.h>

#include "core/options.h"
#include "operator/operator.h"
#include "solve/options.h"
#include "solve/solver.h"
#include "solve/system.h"

enum {
    MOST_HALVINGS = 20
};

/* It owns or keeps alive all that it points to. */
struct sumac_newton {
    sumac_operator *residual, *jacobian;
    stop_rule stop;
    sumac_solver_options linear;
    sumac_solver *solver; /* made in the first step, when u holds a state at which the Jacobian exists */
    sumac_vector *u, *f, *step, *trial;
};

static sumac_status check_operators(const sumac_operator *residual, const sumac_operator *jacobian)
{
    if (residual->linear)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the residual is a linear operator: add its load, or use a linear solver");
    if (!residual->square)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the residual's trial and test fields need the same spaces and constraints");
    if (jacobian &&
        (!jacobian->linear || !jacobian->square || !layout_equal(jacobian->output, residual->output) ||
         jacobian->device != residual->device || jacobian->precision != residual->precision))
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "a Jacobian must be linear, and have the device, precision, spaces and "
                    "constraints of its residual");
    return SUMAC_OK;
}

static sumac_status read_options(const sumac_newton_options *given, sumac_precision precision,
                                 sumac_newton *newton)
{
    newton->stop = (stop_rule){given->tolerance, given->absolute_tolerance, given->max_iterations,
                               given->monitor, given->context};
    sumac_status status =
        stop_rule_complete(&newton->stop, (stop_rule){.tolerance = precision == SUMAC_FLOAT32 ? 1e-4 : 1e-10,
                                                      .max_iterations = 50});
    if (!status) status = solver_read_options(given->linear, &newton->linear);
    if (!newton->linear.method) newton->linear.method = SUMAC_GMRES;
    newton->linear.initial_guess = 0;
    return status;
}

static sumac_status set_up(sumac_operator *residual, sumac_vector *u, sumac_newton_options *given,
                           sumac_newton *newton)
{
    const linear_system system = system_of_operator(residual);
    sumac_status status = check_operators(residual, given->jacobian);
    if (!status) status = system_check_vector(&system, u, "u");
    if (!status) status = read_options(given, residual->precision, newton);
    const double numbers[] = {newton->stop.tolerance, newton->stop.absolute_tolerance,
                              newton->stop.max_iterations, !given->monitor, !given->jacobian};
    status = comm_check_numbers(system_comm(&system), status, numbers, sizeof numbers / sizeof *numbers,
                                "the options of Newton's method");
    if (status) return status;
    newton->u = vector_retain(u);
    status = sumac_operator_create_sum(1, &residual, NULL, &newton->residual);
    if (!status)
        status = given->jacobian ? sumac_operator_create_sum(1, &given->jacobian, NULL, &newton->jacobian)
                                 : sumac_operator_create_jacobian(residual, u,
                                                                  SUMAC_DIFFERENCE(.typical = given->typical),
                                                                  &newton->jacobian);
    if (!status) status = system_vector(&system, &newton->f);
    if (!status) status = system_vector(&system, &newton->step);
    return status ? status : system_vector(&system, &newton->trial);
}

sumac_status sumac_newton_create(sumac_operator *residual, sumac_vector *u,
                                 const sumac_newton_options *options, sumac_newton **newton)
{
    if (newton) *newton = NULL;
    sumac_comm *comm = residual ? operator_comm(residual) : vector_comm(u);
    if (REQUIRE(newton) || REQUIRE(residual) || REQUIRE(u)) return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    sumac_newton_options given;
    sumac_newton *made = NULL;
    comm_enter(comm);
    sumac_status status = OPTIONS_READ(given, options);
    if (!status) status = ALLOCATE(made, 1);
    if (!status) status = set_up(residual, u, &given, made);
    status = comm_agree(comm, status);
    if (status)
        sumac_newton_destroy(made);
    else
        *newton = made;
    return status;
}

void sumac_newton_destroy(sumac_newton *newton)
{
    if (!newton) return;
    sumac_solver_destroy(newton->solver);
    sumac_operator_destroy(newton->jacobian);
    sumac_operator_destroy(newton->residual);
    sumac_vector_destroy(newton->u);
    sumac_vector_destroy(newton->f);
    sumac_vector_destroy(newton->step);
    sumac_vector_destroy(newton->trial);
    free(newton);
}

static sumac_status evaluate(const sumac_newton *newton, const sumac_vector *u, double *norm)
{
    const sumac_status status = sumac_operator_apply(newton->residual, u, newton->f);
    return status ? status : sumac_vector_norm(newton->f, SUMAC_NORM_2, norm);
}

/* Eisenstat and Walker's second choice, and no more exact than the target calls for. */
static double linear_tolerance(const sumac_newton *newton, double norm, double before, const progress *state)
{
    if (newton->linear.tolerance > 0) return newton->linear.tolerance;
    const double least =
        fmax(0.1 * progress_target(state) / norm, cbrt(precision_epsilon(newton->u->precision)));
    return fmin(0.01, fmax(0.9 * pow(norm / before, 2), least));
}

/* A preconditioner's setup fails in one of two ways. */
static sumac_stop_reason explain_setup(const sumac_newton *newton)
{
    int is_finite = 1;
    if (!sumac_operator_diagonal(newton->jacobian, newton->trial))
        (void)sumac_vector_is_finite(newton->trial, &is_finite);
    return is_finite ? SUMAC_NOT_POSITIVE : SUMAC_NOT_FINITE;
}

/* Solves F' step = F. */
static sumac_status find_step(sumac_newton *newton, double tolerance, progress *state)
{
    progress linear = {0};
    sumac_status status = newton->solver
                              ? sumac_solver_update(newton->solver)
                              : sumac_solver_create(newton->jacobian, &newton->linear, &newton->solver);
    if (!status) status = solver_run(newton->solver, newton->f, newton->step, tolerance, &linear);
    state->result.linear_iterations += linear.result.iterations;
    status = comm_agree(state->comm, status);
    if (status != SUMAC_ERROR_SOLVE) return status;
    state->result.reason = linear.result.reason ? linear.result.reason : explain_setup(newton);
    return FAIL(status, "in step %d of Newton's method: %s", state->result.iterations + 1,
                sumac_last_error());
}

static sumac_status is_lost_in_rounding(const sumac_newton *newton, bool *lost)
{
    double step = 0, size = 0;
    sumac_status status = sumac_vector_norm(newton->step, SUMAC_NORM_2, &step);
    if (!status) status = sumac_vector_norm(newton->u, SUMAC_NORM_2, &size);
    *lost = step <= 100 * precision_epsilon(newton->u->precision) * size;
    return status;
}

/* Halves the step until the residual is finite and meets Armijo's condition. */
static sumac_status search_line(const sumac_newton *newton, double *norm, bool *found)
{
    sumac_status status = SUMAC_OK;
    double tried = 0;
    for (int k = 0; k <= MOST_HALVINGS && !status && !*found; k++) {
        const double length = ldexp(1, -k);
        status = sumac_vector_combine(1, newton->u, -length, newton->step, newton->trial);
        if (!status) status = evaluate(newton, newton->trial, &tried);
        *found = tried <= (1 - 1e-4 * length) * *norm;
    }
    if (status) return status;
    /* The physics' outputs must belong to u, and not to a trial that was turned down. */
    if (!*found) return evaluate(newton, newton->u, norm);
    *norm = tried;
    return sumac_vector_copy(newton->trial, newton->u);
}

static sumac_status iterate(sumac_newton *newton, progress *state)
{
    sumac_status status = evaluate(newton, newton->u, &state->reference);
    double norm = state->reference, before = norm;
    if (!status) progress_record(state, 0, norm);
    while (!status && !state->result.reason) {
        bool lost = false, found = false;
        status = find_step(newton, linear_tolerance(newton, norm, before, state), state);
        before = norm;
        if (!status) status = is_lost_in_rounding(newton, &lost);
        if (!status && !lost) status = search_line(newton, &norm, &found);
        if (!status && found) progress_record(state, state->result.iterations + 1, norm);
        if (!status && !found) state->result.reason = lost ? SUMAC_CONVERGED : SUMAC_NO_DESCENT;
    }
    return status ? status : progress_status(state, "Newton's method");
}

sumac_status sumac_newton_solve(sumac_newton *newton, sumac_solve_result *result)
{
    progress state = {.comm = newton ? operator_comm(newton->residual) : NULL};
    sumac_status status = progress_report(&state, REQUIRE(newton), result);
    if (status || !newton) return comm_refuse(state.comm, status);
    state.rule = newton->stop;
    comm_enter(state.comm);
    status = comm_agree(state.comm, iterate(newton, &state));
    return progress_report(&state, status, result);
}
