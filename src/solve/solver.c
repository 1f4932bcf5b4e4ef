/* A solver joins a system, a preconditioner and a Krylov method. */
#include "solve/solver.h"

#include <math.h>

#include "core/options.h"
#include "linalg/matrix.h"
#include "mesh/bodies/bodies.h"
#include "operator/operator.h"
#include "solve/chebyshev.h"
#include "solve/error_check.h"
#include "solve/ill_posed.h"
#include "solve/multigrid.h"
#include "solve/options.h"

/* Quadrature leaves data that balance in theory this far apart on a coarse mesh. */
static const double quadrature_imbalance = 0.01;

/* It keeps alive all that the system points to. */
struct sumac_solver {
    linear_system system;
    sumac_solver_options options;
    bool is_ready;       /* the latest update succeeded */
    bool up_to_constant; /* as the caller chose it; `options` says whether there are constants, for multigrid
                          */

    sumac_vector *jacobi;
    chebyshev polynomial;
    multigrid *cycle;
    constant_modes constants;

    refinement method;
    krylov_task task;
    krylov_space space;
    sumac_vector *rhs; /* b without its fixed entries and its constants; NULL if there are neither */
};

static sumac_status check_needs(const linear_system *system, const sumac_solver_options *options)
{
    const bool is_callback = !system->op && !system->matrix;
    if (options->preconditioner == SUMAC_MULTIGRID && !system->op)
        return FAIL(SUMAC_ERROR_ARGUMENT, "multigrid needs an operator, not a matrix or a callback");
    if (options->diagonal && !is_callback)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a diagonal is given, but an operator or a matrix has its own");
    return options->diagonal || (is_callback && options->preconditioner)
               ? system_check_vector(system, options->diagonal, "the callback's diagonal")
               : SUMAC_OK;
}

static sumac_status create_preconditioner(sumac_solver *solver)
{
    const sumac_solver_options *options = &solver->options;
    krylov_task *task = &solver->task;
    sumac_status status = SUMAC_OK;
    switch (options->preconditioner) {
    case SUMAC_NO_PRECONDITIONER:
        task->preconditioner = (linear_map){options->precondition, options->context};
        break;
    case SUMAC_JACOBI:
        status = system_vector(&solver->system, &solver->jacobi);
        task->jacobi = solver->jacobi;
        break;
    case SUMAC_CHEBYSHEV:
        solver->polynomial = (chebyshev){.system = solver->system, .degree = options->degree};
        task->preconditioner = (linear_map){chebyshev_apply, &solver->polynomial};
        break;
    case SUMAC_MULTIGRID:
        status = multigrid_create(solver->system.op, options, &solver->cycle);
        task->preconditioner = (linear_map){multigrid_apply, solver->cycle};
        break;
    }
    return status;
}

/* A callback says nothing of its unknowns, so only the caller can know that it has a constant. */
static sumac_status find_constants(sumac_solver *solver)
{
    const linear_system *system = &solver->system;
    sumac_status status = SUMAC_OK;
    constants_free(&solver->constants);
    if (system->op || system->matrix || solver->up_to_constant)
        status = constants_find(system, solver->up_to_constant, &solver->constants);
    if (!status && solver->up_to_constant && solver->constants.has_unfixed && !solver->constants.count)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "up_to_constant is set, but the operator does not take a constant to zero");
    solver->options.up_to_constant = solver->constants.count > 0;
    solver->task.constants = solver->constants.count ? &solver->constants : NULL;
    if (!status &&
        (solver->constants.count || loose_body_exists(&solver->constants.hinged) || system_has_fixed(system)))
        status = system_vector(system, &solver->rhs);
    if (status) solver->is_ready = false;
    return status;
}

/* Parameters can change the constants that an operator has. */
static sumac_status review_constants(sumac_solver *solver)
{
    bool are_valid = false;
    const sumac_status status = constants_confirm(&solver->constants, &solver->system, &are_valid);
    /* A hinge has no vector to confirm it by. */
    if (loose_body_exists(&solver->constants.hinged)) are_valid = false;
    return status || are_valid ? status : find_constants(solver);
}

/* A solve does this, since a host may want only the preconditioner of a singular operator. Multigrid does it
 * before its setup too, which would be long or would fail. */
static sumac_status check_held(const sumac_solver *solver)
{
    return ill_posed_check_modes(&solver->system, &solver->constants, solver->up_to_constant);
}

static sumac_status update_preconditioner(sumac_solver *solver)
{
    sumac_status status =
        solver->jacobi ? system_invert_diagonal(&solver->system, false, solver->jacobi) : SUMAC_OK;
    if (!status && solver->polynomial.degree)
        status = chebyshev_update(&solver->polynomial, CHEBYSHEV_QUICK_STEPS, NULL);
    if (!status && solver->cycle) status = multigrid_update(solver->cycle);
    return status;
}

/* CG's vectors are made here, so that a solve does not allocate. GMRES adds its own as it needs them. */
static sumac_status set_up(sumac_solver *solver)
{
    const linear_system *system = &solver->system;
    sumac_solver_options *options = &solver->options;
    solver->method.run = options->method == SUMAC_GMRES ? gmres_run : cg_run;
    solver->task = (krylov_task){system, &solver->space, .initial_guess = options->initial_guess,
                                 .restart = options->restart};
    solver->up_to_constant = options->up_to_constant;
    if (options->imbalance == 0)
        options->imbalance =
            options->up_to_constant ? quadrature_imbalance : sqrt(precision_epsilon(system->precision));
    sumac_status status = find_constants(solver);
    if (!status && options->preconditioner == SUMAC_MULTIGRID) status = check_held(solver);
    if (!status) status = create_preconditioner(solver);
    if (!status) status = krylov_reserve(system, &solver->space, solver->task.preconditioner.apply ? 4 : 3);
    solver->is_ready = true;
    return status ? status : update_preconditioner(solver);
}

static sumac_status keep_system(linear_system given, sumac_solver *solver)
{
    sumac_operator *op = NULL;
    const sumac_status status = given.op ? sumac_operator_create_sum(1, &given.op, NULL, &op) : SUMAC_OK;
    if (status) return status;
    solver->system = op ? system_of_operator(op) : given;
    device_retain(given.device);
    if (given.matrix) matrix_retain(given.matrix);
    if (solver->options.diagonal) solver->system.diagonal = vector_retain(solver->options.diagonal);
    return SUMAC_OK;
}

static sumac_status create(sumac_status status, linear_system system, const sumac_solver_options *options,
                           sumac_solver **out)
{
    sumac_comm *comm = system_comm(&system);
    sumac_solver *solver = NULL;
    comm_enter(comm);
    if (!status) status = ALLOCATE(solver, 1);
    if (!status) status = solver_read_options(options, &solver->options);
    if (!status) status = solver_agree_on_options(comm, status, &solver->options);
    if (!status) status = check_needs(&system, &solver->options);
    if (!status) status = keep_system(system, solver);
    if (!status) status = set_up(solver);
    status = comm_agree(comm, status);
    if (status) sumac_solver_destroy(solver);
    if (out) *out = status ? NULL : solver;
    return status;
}

/* A host that numbers the unknowns has said by that which cells are joined. */
static sumac_status check_meshes(const vector_layout *layout)
{
    sumac_status status = SUMAC_OK;
    for (int block = 0; !status && block < layout->n_blocks; block++)
        if (!layout->spaces[block]->host_map) status = mesh_check_coincident(layout->spaces[block]->mesh);
    return status;
}

sumac_status sumac_solver_create(sumac_operator *op, const sumac_solver_options *options,
                                 sumac_solver **solver)
{
    sumac_status status = REQUIRE(solver);
    if (!status) status = REQUIRE(op);
    if (!status && !op->linear)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the operator is not linear: solve with Newton's method");
    if (!status && !op->square)
        status =
            FAIL(SUMAC_ERROR_ARGUMENT, "the operator is not square: its trial and test fields need the same "
                                       "spaces and constraints");
    if (!status) status = check_meshes(op->output);
    return create(status, op ? system_of_operator(op) : (linear_system){0}, options, solver);
}

sumac_status sumac_solver_create_for_matrix(sumac_matrix *matrix, const sumac_solver_options *options,
                                            sumac_solver **solver)
{
    sumac_status status = REQUIRE(solver);
    if (!status) status = REQUIRE(matrix);
    if (!status && matrix->plain.csr.rows != matrix_own_columns(matrix))
        status = FAIL(SUMAC_ERROR_ARGUMENT, "the matrix is not square: it has %lld rows and %lld columns",
                      (long long)matrix->plain.csr.rows, (long long)matrix_own_columns(matrix));
    return create(status, matrix ? system_of_matrix(matrix) : (linear_system){0}, options, solver);
}

sumac_status sumac_solver_create_for_callback(sumac_apply_function *apply, void *context,
                                              const sumac_vector *like, const sumac_solver_options *options,
                                              sumac_solver **solver)
{
    const bool lacking = REQUIRE(solver) || REQUIRE(apply) || REQUIRE(like);
    linear_system system = {0};
    if (like) system = (linear_system){like->device, like->precision, like->length, .map = {apply, context}};
    return create(lacking ? SUMAC_ERROR_ARGUMENT : SUMAC_OK, system, options, solver);
}

static sumac_comm *solver_comm(const sumac_solver *solver)
{
    return solver ? system_comm(&solver->system) : NULL;
}

void sumac_solver_destroy(sumac_solver *solver)
{
    if (!solver) return;
    sumac_vector_destroy(solver->rhs);
    refinement_free(&solver->method);
    krylov_space_free(&solver->space);
    constants_free(&solver->constants);
    multigrid_destroy(solver->cycle);
    chebyshev_free(&solver->polynomial);
    sumac_vector_destroy(solver->jacobi);
    sumac_vector_destroy((sumac_vector *)solver->system.diagonal);
    sumac_matrix_destroy(solver->system.matrix);
    sumac_operator_destroy(solver->system.op);
    sumac_device_destroy(solver->system.device);
    free(solver);
}

sumac_status sumac_solver_update(sumac_solver *solver)
{
    if (REQUIRE(solver)) return SUMAC_ERROR_ARGUMENT;
    comm_enter(solver_comm(solver));
    const constant_modes *constants = &solver->constants;
    sumac_status status = SUMAC_OK;
    if (solver->is_ready && constants->count)
        status = review_constants(solver);
    else if (!solver->is_ready || constants->was_probed || solver->system.matrix)
        status = find_constants(solver);
    if (!status && solver->cycle) status = check_held(solver);
    if (!status) status = update_preconditioner(solver);
    status = comm_agree(solver_comm(solver), status);
    solver->is_ready = !status;
    return status;
}

static sumac_status copy_free_entries(const sumac_solver *solver, const sumac_vector *b)
{
    const sumac_status status = sumac_vector_copy_async(b, solver->rhs);
    return status ? status : system_zero_fixed(&solver->system, solver->rhs);
}

static sumac_status balance(const sumac_solver *solver, progress *state)
{
    sumac_solve_result *result = &state->result;
    const sumac_status status =
        ill_posed_check_balance(&solver->system, &solver->constants, solver->rhs, state->rule.tolerance,
                                solver->options.imbalance, &result->imbalance);
    if (status == SUMAC_ERROR_SOLVE)
        *result =
            (sumac_solve_result){.reason = SUMAC_INCOMPATIBLE, .residual = 1, .imbalance = result->imbalance};
    return status ? status : constants_balance(&solver->constants, solver->rhs);
}

/* Leaves the system on the free unknowns, with a right-hand side in the operator's range. */
static sumac_status reduce(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, progress *state)
{
    sumac_status status = review_constants(solver);
    if (status) return status;
    status = check_held(solver);
    if (status == SUMAC_ERROR_SOLVE)
        state->result = (sumac_solve_result){.reason = SUMAC_NOT_HELD, .residual = 1};
    if (!status) status = copy_free_entries(solver, b);
    if (!status && solver->constants.count) status = balance(solver, state);
    return status ? status : system_zero_fixed(&solver->system, x);
}

static sumac_status restore(const sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                            progress *state)
{
    if (!system_has_fixed(&solver->system)) return SUMAC_OK;
    double squares = 0;
    sumac_status status = solver->constants.count ? copy_free_entries(solver, b) : SUMAC_OK;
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

static sumac_status judge(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, progress *state)
{
    const sumac_precision precision = solver->system.precision;
    progress_judge_rounding(state, precision);
    if (!error_check_is_due(state, precision)) return SUMAC_OK;
    const sumac_status status = error_check_linear(&solver->method, &solver->task, b, x, state);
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
    if (!status) status = constants_set_means(&solver->constants, weights, integrals, x);
    return comm_agree(solver_comm(solver), status);
}

sumac_status sumac_solver_get_info(const sumac_solver *solver, sumac_solver_info *info)
{
    if (!solver) return info_refuse(info, REQUIRE(solver));
    sumac_solver_info ours =
        solver->cycle ? multigrid_describe(solver->cycle) : (sumac_solver_info){.coarse = ""};
    ours.free_modes = solver->constants.count;
    return INFO_WRITE(info, ours);
}
