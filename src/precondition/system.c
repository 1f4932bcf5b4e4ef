#include "precondition/system.h"

#include <sumac/matrix.h>

#include "operator/operator.h"

linear_system system_of_operator(sumac_operator *op)
{
    return (linear_system){op->device, op->precision, op->output->length, .op = op};
}

sumac_status system_apply(const linear_system *system, const sumac_vector *x, sumac_vector *y)
{
    if (system->matrix) return sumac_matrix_apply(system->matrix, x, y);
    return system->op ? sumac_operator_apply(system->op, x, y) : system->apply(x, y, system->context);
}

sumac_status system_vector(const linear_system *system, sumac_vector **vector)
{
    return *vector ? SUMAC_OK
                   : sumac_vector_create(system->device, system->length, system->precision, vector);
}

sumac_status system_check_vector(const linear_system *system, const sumac_vector *vector, const char *what)
{
    return vector_check(vector, what, system->device, system->precision, system->length);
}

bool system_has_fixed(const linear_system *system)
{
    return system->op && layout_has_fixed(system->op->output);
}

sumac_status system_zero_fixed(const linear_system *system, sumac_vector *x)
{
    const sumac_index count = system->op ? system->op->output->n_fixed : 0;
    return count ? vector_scatter(count, term_fixed_unknowns(system->op->terms[0].term), NULL, x) : SUMAC_OK;
}

bool system_has_dense_cells(const linear_system *system)
{
    return system->op && !mesh_is_tensor(system->op->output->spaces[0]->mesh);
}

int system_dim(const linear_system *system)
{
    return system->op ? system->op->output->spaces[0]->mesh->dim : 1;
}

sumac_status system_noise(const linear_system *system, int seed, sumac_vector *x)
{
    const sumac_status status = fused_run(
        FUSED_RANDOM,
        &(fused_call){.vectors = {x},
                      .coefficients = {{.factor = seed * 0x1p40 + comm_rank(system_comm(system)) * 0x1p42}}});
    return status ? status : system_zero_fixed(system, x);
}

sumac_status system_invert_diagonal(const linear_system *system, bool positive, sumac_vector **inverse)
{
    sumac_status status = system_vector(system, inverse);
    if (!status)
        status = system->diagonal ? sumac_vector_copy_async(system->diagonal, *inverse)
                 : system->op     ? sumac_operator_diagonal(system->op, *inverse)
                 : system->matrix ? sumac_matrix_diagonal(system->matrix, *inverse)
                                  : FAIL(SUMAC_ERROR_ARGUMENT, "the callback's diagonal is NULL");
    double counts[2] = {0};
    if (!status) status = fused_run_to_host(FUSED_JACOBI, &(fused_call){.vectors = {*inverse}}, counts);
    if (!status && counts[1] > 0)
        status =
            FAIL(SUMAC_ERROR_SOLVE, "%.0f entries of the diagonal are not finite, or out of the range of %s",
                 counts[1], precision_name(system->precision));
    if (!status && positive && counts[0] > 0)
        status = FAIL(SUMAC_ERROR_SOLVE,
                      "the operator is not positive definite: %.0f entries of its diagonal are negative",
                      counts[0]);
    return status;
}
