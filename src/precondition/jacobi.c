/* M is the inverse of the diagonal. */
#include "precondition/preconditioner.h"

static sumac_status update(preconditioner *self)
{
    return system_invert_diagonal(&self->system, false, &self->diagonal);
}

static sumac_status apply(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    return sumac_vector_multiply(self->diagonal, r, z);
}

const preconditioner_ops jacobi_ops = {"jacobi", .update = update, .apply = apply};
