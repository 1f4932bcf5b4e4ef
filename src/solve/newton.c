/* The public calls of Newton's method. newton_run.h names the files of the method itself. */
#include <math.h>
#include <sumac/difference.h>

#include "core/options.h"
#include "operator/operator.h"
#include "solve/newton_run.h"

/* All vectors but u, as an array's initializer. */
#define OWN_VECTORS(newton)                                                                                  \
    {                                                                                                        \
        &(newton)->f, &(newton)->step, &(newton)->trial, &(newton)->trial_f, &(newton)->guess,               \
            &(newton)->saved, &(newton)->good_state, &(newton)->wanted, &(newton)->reached                   \
    }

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

static sumac_status set_up(sumac_operator *residual, sumac_vector *u, sumac_newton_options *given,
                           sumac_newton *newton)
{
    const linear_system system = system_of_operator(residual);
    sumac_status status = check_operators(residual, given->jacobian);
    if (!status) status = system_check_vector(&system, u, "u");
    newton->stop = (stop_rule){given->tolerance,      given->absolute_tolerance,
                               given->max_iterations, given->monitor,
                               given->context,        .accepts_rounding = given->accept_rounding};
    const stop_rule usual = {system.precision == SUMAC_FLOAT32 ? 1e-4 : 1e-10, .max_iterations = 100};
    if (!status) status = stop_rule_complete(&newton->stop, usual);
    newton->chooses_typical = !given->jacobian && given->typical == 0;
    const double numbers[] = {newton->stop.tolerance,
                              newton->stop.absolute_tolerance,
                              newton->stop.max_iterations,
                              !given->monitor,
                              !given->jacobian,
                              !given->linear,
                              newton->chooses_typical,
                              newton->stop.is_default,
                              newton->stop.accepts_rounding};
    status = comm_check_numbers(system_comm(&system), status, numbers, sizeof numbers / sizeof *numbers,
                                "the options of Newton's method");
    if (!status)
        status = solver_read_options(system_comm(&system), given->linear, SUMAC_GMRES, &newton->linear);
    if (status) return status;
    newton->linear.initial_guess = 0;
    newton->u = vector_retain(u);
    status = sumac_operator_create_sum(1, &residual, NULL, &newton->residual);
    if (!status)
        status = given->jacobian ? sumac_operator_create_sum(1, &given->jacobian, NULL, &newton->jacobian)
                                 : sumac_operator_create_jacobian(residual, u,
                                                                  SUMAC_DIFFERENCE(.typical = given->typical),
                                                                  &newton->jacobian);
    if (!status && newton->chooses_typical) status = newton_measure_mesh(newton);
    if (!status) newton->system = system_of_operator(newton->residual);
    if (!given->linear && residual->output->n_fields == 1) newton->multigrid_chances = MULTIGRID_CHANCES;
    sumac_vector **vectors[] = OWN_VECTORS(newton);
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors && !status; k++)
        status = system_vector(&system, vectors[k]);
    return status;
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
    sumac_solver_destroy(newton->multigrid);
    sumac_solver_destroy(newton->linear.inner_solver);
    sumac_operator_destroy(newton->jacobian);
    sumac_operator_destroy(newton->residual);
    sumac_vector_destroy(newton->u);
    sumac_vector **vectors[] = OWN_VECTORS(newton);
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++) sumac_vector_destroy(*vectors[k]);
    free(newton);
}

/* A start next to the root has a small first residual, relative to which rounding looks large. That is no
 * fault, so the residual is judged as if the iteration had come all the way from zero. */
static sumac_status judge_rounding(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    if (run->state.result.reason != SUMAC_ROUNDING_LIMIT) return SUMAC_OK;
    double size = 0;
    const sumac_status status = sumac_vector_norm(newton->u, SUMAC_NORM_2, &size);
    progress from_zero = run->state;
    if (run->travelled < size) from_zero.result.residual *= run->travelled / size;
    if (from_zero.result.residual > from_zero.rule.tolerance)
        progress_judge_rounding(&from_zero, newton->system.precision);
    run->state.result.reason = from_zero.result.reason;
    return status;
}

/* A step that is solved well is the error of u. The guess gives the scale too, since the root may be zero. */
static sumac_status check_error(newton_run *run)
{
    const sumac_newton *newton = run->newton;
    double guess = 0, solution = 0, step = 0;
    sumac_status status = sumac_vector_norm(newton->guess, SUMAC_NORM_MAX, &guess);
    while (!status) {
        status = newton_linearize(run, 0);
        if (!status) status = newton_find_step(run, error_check_tolerance);
        if (!status) status = sumac_vector_norm(newton->step, SUMAC_NORM_MAX, &step);
        if (!status) status = sumac_vector_norm(newton->u, SUMAC_NORM_MAX, &solution);
        if (status ||
            !error_check_goes_on(&run->state, run->step_is_good ? step : NAN, fmax(guess, solution)))
            break;
        status = sumac_vector_update(-1, newton->step, 1, newton->u);
        if (!status) status = newton_evaluate(run);
        if (!status) error_check_record(&run->state, run->norm);
    }
    return status ? status : judge_rounding(run);
}

sumac_status sumac_newton_solve(sumac_newton *newton, sumac_solve_result *result)
{
    newton_run run = {.newton = newton, .state.comm = newton ? operator_comm(newton->residual) : NULL};
    sumac_status status = progress_report(&run.state, REQUIRE(newton), result);
    if (status || !newton) return comm_refuse(run.state.comm, status);
    run.state.rule = newton->stop;
    comm_enter(run.state.comm);
    status = newton_follow_path(&run);
    if (!status) status = judge_rounding(&run);
    if (!status && error_check_is_due(&run.state, newton->system.precision)) status = check_error(&run);
    if (!status) status = sumac_device_wait(newton->system.device);
    if (!status) status = progress_status(&run.state, "Newton's method");
    return progress_report(&run.state, comm_agree(run.state.comm, status), result);
}
