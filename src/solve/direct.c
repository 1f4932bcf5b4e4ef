#include "solve/direct.h"

#include <math.h>

#include "operator/assemble.h"

static double *diagonal_of(const host_csr *matrix, int64_t row)
{
    int64_t at = csr_offset(&matrix->csr, row);
    while (csr_index(&matrix->csr, at) != row) at++;
    return (double *)matrix->values + at;
}

/* With a diagonal of 1, a small pivot means a singular matrix and not a small coefficient. A row of zeros
 * gets a 1 too. Raising the diagonal at one unknown of each constant makes the matrix regular, and leaves a
 * solution of every system that has one. */
static void scale_and_pin(host_csr *matrix, const constant_modes *constants, double *scales)
{
    const sumac_csr *csr = &matrix->csr;
    double *values = matrix->values;
    for (int64_t row = 0; row < csr->rows; row++) {
        double *diagonal = diagonal_of(matrix, row);
        if (*diagonal == 0) *diagonal = 1;
        scales[row] = 1 / sqrt(fabs(*diagonal));
    }
    for (int64_t row = 0; row < csr->rows; row++)
        for (int64_t at = csr_offset(csr, row); at < csr_offset(csr, row + 1); at++)
            values[at] *= scales[row] * scales[csr_index(csr, at)];
    for (int k = 0; k < constants->count; k++) *diagonal_of(matrix, constants->modes[k].first) *= 2;
}

sumac_status direct_update(direct_solver *direct, sumac_operator *op, const constant_modes *constants,
                           double most_flops)
{
    host_csr matrix = {0};
    sumac_status status = direct->factor ? SUMAC_OK : cholesky_create(&direct->factor);
    if (!status && !direct->scales) status = ALLOCATE(direct->scales, op->output->length);
    if (!status && !direct->values) status = ALLOCATE(direct->values, op->output->length);
    if (!status) status = operator_assemble(op, sizeof(int64_t), &matrix);
    if (!status) scale_and_pin(&matrix, constants, direct->scales);
    if (!status)
        status =
            cholesky_factor(direct->factor, &matrix.csr, most_flops, 100 * precision_epsilon(op->precision));
    csr_free(&matrix);
    return status;
}

void direct_free(direct_solver *direct)
{
    cholesky_destroy(direct->factor);
    free(direct->scales);
    free(direct->values);
    *direct = (direct_solver){0};
}

static void scale_values(const direct_solver *direct, int64_t length)
{
    for (int64_t i = 0; i < length; i++) direct->values[i] *= direct->scales[i];
}

sumac_status direct_apply(const sumac_vector *b, sumac_vector *x, void *direct)
{
    const direct_solver *own = direct;
    sumac_status status = sumac_vector_get_values(b, own->values, b->length);
    scale_values(own, b->length);
    if (!status) status = cholesky_solve(own->factor, own->values);
    scale_values(own, b->length);
    return status ? status : sumac_vector_set_values(x, own->values, x->length);
}
