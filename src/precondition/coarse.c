/* Which kind of preconditioner solves on multigrid's coarsest level. */
#include <math.h>
#include <sumac/assemble.h>

#include "linalg/matrix.h"
#include "operator/operator.h"
#include "precondition/preconditioner.h"

sumac_status coarse_solver_check_eigenvalue(const preconditioner *coarse, double lowest, double also)
{
    return lowest >= fmax(coarse->least_eigenvalue, also)
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_SOLVE, "the coarsest level is too ill-conditioned for %s",
                      precision_name(coarse->system.precision));
}

sumac_status coarse_solver_assemble(const preconditioner *coarse, sumac_matrix **matrix)
{
    const linear_system *system = &coarse->system;
    const sumac_status status =
        *matrix ? SUMAC_OK
                : sumac_matrix_create(system->device, SUMAC_MATRIX(.precision = system->precision), matrix);
    return status ? status : sumac_operator_assemble(system->op, *matrix);
}

/* At degree 1 a row of the matrix has some 15 entries, where the cells gather and scatter each vertex of a
 * mesh of tetrahedra some 24 times, so the matrix is several times faster. But assembly runs on the host, and
 * takes longer than all the products that it would speed up on a GPU. */
sumac_status coarse_solver_choose_system(const preconditioner *coarse, sumac_matrix **matrix,
                                         linear_system *system)
{
    *system = coarse->system;
    if (!system_has_dense_cells(system) || system->op->output->spaces[0]->degree > 1) return SUMAC_OK;
    int64_t elsewhere = 0;
    sumac_status status =
        comm_count(system_comm(system), SUMAC_OK, !matrices_run_on_host(system->device), NULL, &elsewhere);
    if (!status && !elsewhere) status = coarse_solver_assemble(coarse, matrix);
    system->matrix = *matrix;
    return status;
}

/* Compares y . A x with x . A y for random vectors. Each is about |A x| in size, whatever the length. */
static sumac_status test_symmetry(const linear_system *system, bool *symmetric)
{
    double products[2] = {0}, norm = 0;
    sumac_vector *v[3] = {0};
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < 3 && !status; k++) status = system_vector(system, &v[k]);
    for (int k = 0; k < 2 && !status; k++) status = system_noise(system, k, v[k]);
    for (int k = 0; k < 2 && !status; k++) {
        status = system_apply(system, v[k], v[2]);
        if (!status) status = sumac_vector_dot(v[1 - k], v[2], &products[k]);
    }
    if (!status) status = sumac_vector_norm(v[2], SUMAC_NORM_2, &norm);
    *symmetric = !(fabs(products[0] - products[1]) > 1e-4 * norm);
    for (int k = 0; k < 3; k++) sumac_vector_destroy(v[k]);
    return status;
}

static sumac_status update_as(preconditioner *coarse, const preconditioner_ops *ops, int effort)
{
    if (coarse->ops != ops) preconditioner_free(coarse);
    coarse->ops = ops;
    coarse->effort = effort;
    return comm_agree(system_comm(&coarse->system), preconditioner_update(coarse));
}

/* A factor is taken if it is cheap, or if the polynomial would be long and the factor is within reach. The
 * polynomial serves whatever keeps the factor from being made, unless a higher precision may cure that. */
static sumac_status choose_symmetric(preconditioner *coarse)
{
    const sumac_coarse_method method = coarse->options->coarse_method;
    if (method == SUMAC_COARSE_ITERATIVE || !layout_global_length(coarse->system.op->output))
        return update_as(coarse, &chebyshev_ops, EFFORT_ANY);
    if (method == SUMAC_COARSE_CHOLESKY) return update_as(coarse, &direct_ops, EFFORT_ANY);
    const struct {
        const preconditioner_ops *ops;
        int effort;
    } attempts[] = {{&direct_ops, EFFORT_LOW}, {&chebyshev_ops, EFFORT_LOW}, {&direct_ops, EFFORT_HIGH}};
    for (size_t k = 0; k < sizeof attempts / sizeof *attempts; k++) {
        const sumac_status status = update_as(coarse, attempts[k].ops, attempts[k].effort);
        const bool is_final = coarse->ops == &direct_ops
                                  ? status == SUMAC_ERROR_SOLVE && coarse->least_eigenvalue > 0
                                  : status != SUMAC_ERROR_LIMIT;
        if (!status || is_final) return status;
        comm_enter(system_comm(&coarse->system));
    }
    return update_as(coarse, &chebyshev_ops, EFFORT_ANY);
}

sumac_status coarse_solver_update(preconditioner *coarse, bool is_singular)
{
    if (coarse->options->coarse_solve) return update_as(coarse, &callback_ops, EFFORT_ANY);
    bool symmetric = false;
    sumac_status status = test_symmetry(&coarse->system, &symmetric);
    if (!status && !symmetric)
        return coarse->options->coarse_method == SUMAC_COARSE_CHOLESKY
                   ? FAIL(SUMAC_ERROR_ARGUMENT, "the operator is not symmetric, so it has no Cholesky factor")
                   : update_as(coarse, coarse->krylov->coarse_gmres, EFFORT_ANY);
    null_space modes = {0};
    if (!status && is_singular) status = null_space_find(&coarse->system, true, &modes);
    /* A failure that another rank brings from earlier must not count as that of the first attempt. */
    status = comm_agree(system_comm(&coarse->system), status);
    coarse->modes = &modes;
    if (!status) status = choose_symmetric(coarse);
    coarse->modes = NULL;
    null_space_free(&modes);
    return status;
}
