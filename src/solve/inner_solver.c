/* Another solver as the preconditioner. Its result is no linear function of r, so the outer method must be a
 * flexible one. GMRES is, and CG is as long as r . M r > 0, which an inner CG ensures. */
#include "solve/solver.h"

static sumac_status check_fit(const preconditioner *self, const sumac_solver *inner)
{
    const linear_system *own = &inner->system;
    const sumac_vector like = vector_view(own->device, NULL, own->length, own->precision);
    if (system_comm(own) != system_comm(&self->system))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the inner solver's device spans other ranks than the outer one's");
    if (self->options->method == SUMAC_CG && inner->options.method == SUMAC_GMRES)
        return FAIL(SUMAC_ERROR_ARGUMENT, "GMRES is no positive definite preconditioner for CG: choose GMRES "
                                          "for the outer solver, or CG for the inner one");
    return system_check_vector(&self->system, &like, "a vector of the inner solver");
}

/* The data says whether this is a later update than the first, for which the inner solver was ready. */
static sumac_status update(preconditioner *self)
{
    sumac_solver *inner = self->options->inner_solver;
    bool *is_later = self->data;
    const sumac_status status = comm_agree(system_comm(&self->system), check_fit(self, inner));
    const bool needs_update = *is_later || !inner->is_ready;
    *is_later = true;
    return status || !needs_update ? status : sumac_solver_update(inner);
}

static sumac_status apply(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    const sumac_status status =
        solver_run(self->options->inner_solver, SOLVE_AS_PRECONDITIONER, r, z, &(progress){0});
    return status ? FAIL(status, "in the inner solver: %s", sumac_last_error()) : SUMAC_OK;
}

const preconditioner_ops inner_solver_ops = {"solver", sizeof(bool), update, .apply = apply};
