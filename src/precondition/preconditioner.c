#include "precondition/preconditioner.h"

static sumac_status copy(const preconditioner *self, const sumac_vector *r, sumac_vector *z)
{
    (void)self;
    return sumac_vector_copy_async(r, z);
}

const preconditioner_ops identity_ops = {"none", .apply = copy};

sumac_status preconditioner_update(preconditioner *self)
{
    if (!self->data) self->data = memory_allocate((int64_t)self->ops->data_size, 1);
    if (!self->data) return SUMAC_ERROR_MEMORY;
    return self->ops->update ? self->ops->update(self) : SUMAC_OK;
}

void preconditioner_free(preconditioner *self)
{
    if (self->data && self->ops->destroy) self->ops->destroy(self->data);
    free(self->data);
    sumac_vector_destroy(self->diagonal);
    sumac_vector_destroy(self->work);
    self->data = self->diagonal = self->work = NULL;
}
