/* The caller's own function, as the preconditioner or as multigrid's coarse solver. */
#include <sumac/matrix.h>

#include "precondition/preconditioner.h"

/* The data is the matrix that `coarse_setup` borrows. */
static sumac_status update(preconditioner *self)
{
    sumac_matrix **matrix = (sumac_matrix **)self->data;
    if (self->role != AS_COARSE_SOLVER || !self->options->coarse_setup) return SUMAC_OK;
    const sumac_status status = coarse_solver_assemble(self, matrix);
    return status ? status : self->options->coarse_setup(*matrix, self->options->context);
}

static sumac_status apply(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    const sumac_solver_options *options = self->options;
    return (self->role == AS_COARSE_SOLVER ? options->coarse_solve : options->precondition)(r, z,
                                                                                            options->context);
}

static void destroy(void *matrix)
{
    sumac_matrix_destroy(*(sumac_matrix **)matrix);
}

const preconditioner_ops callback_ops = {"callback", sizeof(sumac_matrix *), update, apply,
                                         .destroy = destroy};
