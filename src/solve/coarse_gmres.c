/* GMRES with Jacobi, as multigrid's coarse solver for an operator that is not symmetric. */
#include <sumac/matrix.h>

#include "solve/krylov.h"

enum {
    RESTART = 100
};

typedef struct {
    linear_system system; /* that is applied */
    sumac_matrix *matrix; /* or NULL */
    preconditioner jacobi;
    krylov_space space;
} coarse_gmres;

static sumac_status apply(const preconditioner *self, const sumac_vector *b, sumac_vector *x)
{
    coarse_gmres *gmres = self->data;
    const krylov_task task = {&gmres->system, &gmres->space, &gmres->jacobi, .restart = RESTART};
    return gmres_run(
        &task, b, x,
        &(progress){.rule = {.tolerance = coarse_reduction(self), .max_iterations = 10 * RESTART}});
}

/* For D^-1 b = 1 the solution is about 1 over the lowest eigenvalue. GMRES sees its residual fall by the
 * reduction only if rounding leaves less. */
static sumac_status check_lowest_eigenvalue(preconditioner *self, preconditioner *jacobi)
{
    const linear_system *system = &self->system;
    double largest = 0;
    sumac_status status = system_vector(system, &jacobi->work);
    if (!status) status = system_vector(system, &self->work);
    if (!status) status = sumac_vector_fill(jacobi->work, 1);
    if (!status) status = sumac_vector_divide(jacobi->work, jacobi->diagonal, jacobi->work);
    if (!status) status = system_zero_fixed(system, jacobi->work);
    if (!status) status = apply(self, jacobi->work, self->work);
    if (!status) status = sumac_vector_norm(self->work, SUMAC_NORM_MAX, &largest);
    return status ? status
                  : coarse_solver_check_eigenvalue(
                        self, 1 / largest, precision_epsilon(system->precision) / coarse_reduction(self));
}

static sumac_status update(preconditioner *self)
{
    coarse_gmres *gmres = self->data;
    preconditioner *jacobi = &gmres->jacobi;
    if (!jacobi->ops) *jacobi = (preconditioner){&jacobi_ops, .system = self->system};
    sumac_status status = coarse_solver_choose_system(self, &gmres->matrix, &gmres->system);
    if (!status) status = preconditioner_update(jacobi);
    return status || self->least_eigenvalue == 0 ? status : check_lowest_eigenvalue(self, jacobi);
}

static void destroy(void *data)
{
    coarse_gmres *gmres = data;
    preconditioner_free(&gmres->jacobi);
    sumac_matrix_destroy(gmres->matrix);
    krylov_space_free(&gmres->space);
}

const preconditioner_ops coarse_gmres_ops = {"gmres", sizeof(coarse_gmres), update, apply,
                                             .destroy = destroy};
