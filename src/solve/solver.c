/* Creating and updating a solver. solver_run.c uses it. */
#include "solve/solver.h"

#include <math.h>

#include "core/options.h"
#include "linalg/matrix.h"
#include "mesh/bodies/bodies.h"
#include "operator/operator.h"

/* The imbalance that quadrature on a coarse mesh can give to loads whose exact integrals balance. */
static const double quadrature_imbalance = 0.01;

static const krylov_services services = {spectrum_estimate, &coarse_gmres_ops};

static sumac_status check_diagonal(const linear_system *system, const sumac_vector *diagonal)
{
    return system->op || system->matrix
               ? FAIL(SUMAC_ERROR_ARGUMENT, "a diagonal is given, but an operator or a matrix has its own")
               : system_check_vector(system, diagonal, "the callback's diagonal");
}

/* The caller may have filled the matrix again since the solver was made. */
static sumac_status check_matrix(const linear_system *system)
{
    const long long rows = system->matrix->plain.csr.rows, columns = matrix_own_columns(system->matrix);
    if (rows != columns)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the matrix is not square: it has %lld rows and %lld columns", rows,
                    columns);
    if (rows == system->length) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the matrix now has %lld rows, but the solver was made for %lld", rows,
                (long long)system->length);
}

/* A callback says nothing of its unknowns, so only the caller can know that it has a constant. */
static sumac_status find_modes(sumac_solver *solver)
{
    const linear_system *system = &solver->system;
    sumac_status status = system->matrix ? check_matrix(system) : SUMAC_OK;
    null_space_free(&solver->modes);
    if (!status && (system->op || system->matrix || solver->options.up_to_constant))
        status = null_space_find(system, solver->options.up_to_constant, &solver->modes);
    if (!status && solver->options.up_to_constant && solver->modes.has_unfixed && !solver->modes.count)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "up_to_constant is set, but the operator does not take a constant to zero");
    solver->task.modes = solver->modes.count ? &solver->modes : NULL;
    if (!status &&
        (solver->modes.count || loose_body_exists(&solver->modes.hinged) || system_has_fixed(system)))
        status = system_vector(system, &solver->rhs);
    if (status) solver->is_ready = false;
    return status;
}

sumac_status solver_review_modes(sumac_solver *solver)
{
    bool are_valid = false;
    const sumac_status status = null_space_confirm(&solver->modes, &solver->system, &are_valid);
    /* The modes of a hinged piece are not kept, so only a new search can confirm them. */
    if (loose_body_exists(&solver->modes.hinged)) are_valid = false;
    return status || are_valid ? status : find_modes(solver);
}

/* A body that nothing holds is refused by a solve, since an application may want only the preconditioner of a
 * singular operator. It is refused here already if the update would be long, or would fail for that reason.
 */
static sumac_status update_preconditioner(sumac_solver *solver)
{
    const sumac_status status =
        solver->preconditioner.ops->is_costly
            ? ill_posed_check_modes(&solver->system, &solver->modes, solver->options.up_to_constant)
            : SUMAC_OK;
    return status ? status : preconditioner_update(&solver->preconditioner);
}

/* CG's vectors are made here, so that a solve does not allocate. GMRES adds its own as it needs them. */
static sumac_status set_up(sumac_solver *solver)
{
    const linear_system *system = &solver->system;
    sumac_solver_options *options = &solver->options;
    solver->preconditioner = (preconditioner){solver_preconditioner_kind(options), *system, options,
                                              &services, .modes = &solver->modes};
    krylov_method *method = options->method == SUMAC_GMRES ? gmres_run : cg_run;
    solver->task = (krylov_task){system, &solver->space,         &solver->preconditioner,
                                 method, options->initial_guess, .restart = options->restart};
    if (options->imbalance == 0)
        options->imbalance =
            options->up_to_constant ? quadrature_imbalance : sqrt(precision_epsilon(system->precision));
    sumac_status status = find_modes(solver);
    if (!status) status = update_preconditioner(solver);
    solver->is_ready = true;
    return status ? status : krylov_reserve(system, &solver->space, 3 + krylov_is_general(&solver->task));
}

static sumac_status keep_system(linear_system given, sumac_solver *solver)
{
    sumac_operator *op = NULL;
    const sumac_status status = given.op ? sumac_operator_create_sum(1, &given.op, NULL, &op) : SUMAC_OK;
    if (status) return status;
    solver->system = op ? system_of_operator(op) : given;
    device_retain(given.device);
    if (given.matrix) owners_add(&given.matrix->owners);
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
    if (!status) status = solver_read_options(comm, options, SUMAC_CG, &solver->options);
    if (!status && solver->options.diagonal) status = check_diagonal(&system, solver->options.diagonal);
    if (!status) status = keep_system(system, solver);
    if (!status) status = set_up(solver);
    status = comm_agree(comm, status);
    if (status) sumac_solver_destroy(solver);
    if (out) *out = status ? NULL : solver;
    return status;
}

/* An application that numbers the unknowns decides which cells are joined, so its mesh is not checked. */
static sumac_status check_meshes(const vector_layout *layout)
{
    sumac_status status = SUMAC_OK;
    for (int field = 0; !status && field < layout->n_fields; field++)
        if (!layout->spaces[field]->application_map)
            status = mesh_check_coincident(layout->spaces[field]->mesh);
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
    const bool lacking = REQUIRE(solver) || REQUIRE(matrix);
    linear_system system = {0};
    if (matrix)
        system = (linear_system){matrix->device, matrix->options.precision, matrix->plain.csr.rows,
                                 .matrix = matrix};
    return create(lacking ? SUMAC_ERROR_ARGUMENT : SUMAC_OK, system, options, solver);
}

sumac_status sumac_solver_create_for_callback(sumac_apply_function *apply, void *context,
                                              const sumac_vector *like, const sumac_solver_options *options,
                                              sumac_solver **solver)
{
    const bool lacking = REQUIRE(solver) || REQUIRE(apply) || REQUIRE(like);
    linear_system system = {0};
    if (like)
        system =
            (linear_system){like->device, like->precision, like->length, .apply = apply, .context = context};
    return create(lacking ? SUMAC_ERROR_ARGUMENT : SUMAC_OK, system, options, solver);
}

void sumac_solver_destroy(sumac_solver *solver)
{
    if (!solver || !owners_remove(&solver->owners)) return;
    sumac_vector_destroy(solver->rhs);
    krylov_space_free(&solver->space);
    null_space_free(&solver->modes);
    preconditioner_free(&solver->preconditioner);
    sumac_solver_destroy(solver->options.inner_solver);
    sumac_vector_destroy((sumac_vector *)solver->system.diagonal);
    sumac_matrix_destroy(solver->system.matrix);
    sumac_operator_destroy(solver->system.op);
    sumac_device_destroy(solver->system.device);
    free(solver);
}

sumac_status sumac_solver_update(sumac_solver *solver)
{
    if (REQUIRE(solver) || solver_check_idle(solver))
        return comm_refuse(solver_comm(solver), SUMAC_ERROR_ARGUMENT);
    comm_enter(solver_comm(solver));
    const null_space *modes = &solver->modes;
    sumac_status status = SUMAC_OK;
    if (solver->is_ready && modes->count)
        status = solver_review_modes(solver);
    else if (!solver->is_ready || modes->was_tested || solver->system.matrix)
        status = find_modes(solver);
    if (!status) status = update_preconditioner(solver);
    status = comm_agree(solver_comm(solver), status);
    solver->is_ready = !status;
    return status;
}

sumac_status sumac_solver_get_info(const sumac_solver *solver, sumac_solver_info *info)
{
    if (!solver) return info_refuse(info, REQUIRE(solver));
    const preconditioner *own = &solver->preconditioner;
    sumac_solver_info ours = {.coarse = "", .free_modes = solver->modes.count};
    if (own->ops->describe) own->ops->describe(own, &ours);
    return INFO_WRITE(info, ours);
}
