#include "precondition/direct.h"

#include <math.h>
#include <string.h>

#include "comm/mail.h"
#include "linalg/matrix_ranks.h"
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
static void scale_and_pin(host_csr *matrix, const null_space *modes, double *scales)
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
    for (int k = 0; k < modes->count; k++) *diagonal_of(matrix, modes->list[k].first) *= 2;
}

/* Every rank factors the whole matrix, which spares sending the solution back. */
static sumac_status assemble_all_rows(sumac_operator *op, direct_solver *direct, host_csr *matrix)
{
    sumac_comm *comm = operator_comm(op);
    host_csr own = {0};
    sumac_status status = operator_assemble(op, sizeof(int64_t), comm ? &own : matrix);
    if (comm) status = csr_gather(comm, status, &own.csr, true, matrix);
    csr_free(&own);
    return comm_count(comm, status, op->output->length, &direct->first, &direct->length);
}

sumac_status direct_update(direct_solver *direct, sumac_operator *op, const null_space *modes,
                           double most_flops)
{
    host_csr matrix = {0};
    sumac_status status = direct->factor ? SUMAC_OK : cholesky_create(&direct->factor);
    if (!status && !direct->scales) status = ALLOCATE(direct->scales, layout_global_length(op->output));
    if (!status && !direct->values) status = ALLOCATE(direct->values, layout_global_length(op->output));
    if (!status) status = assemble_all_rows(op, direct, &matrix);
    if (!status) scale_and_pin(&matrix, modes, direct->scales);
    if (!status)
        status =
            cholesky_factor(direct->factor, &matrix.csr, most_flops, 100 * precision_epsilon(op->precision));
    csr_free(&matrix);
    return comm_agree(operator_comm(op), status);
}

void direct_free(direct_solver *direct)
{
    cholesky_destroy(direct->factor);
    free(direct->scales);
    free(direct->values);
    *direct = (direct_solver){0};
}

static double norm_of_values(const direct_solver *direct)
{
    double squares = 0;
    for (int64_t i = 0; i < direct->length; i++) squares += direct->values[i] * direct->values[i];
    return sqrt(squares);
}

/* Inverse iteration. The start is positive, as the lowest mode often is, and irregular for when it is not. */
sumac_status direct_lowest_eigenvalue(direct_solver *direct, double *lowest)
{
    for (int64_t i = 0; i < direct->length; i++) direct->values[i] = (double)(1 + i * 7919 % 1009);
    sumac_status status = cholesky_solve(direct->factor, direct->values);
    const double before = norm_of_values(direct);
    if (!status) status = cholesky_solve(direct->factor, direct->values);
    *lowest = direct->length ? before / norm_of_values(direct) : 1;
    return status;
}

static void scale_values(const direct_solver *direct, int64_t length)
{
    for (int64_t i = 0; i < length; i++) direct->values[i] *= direct->scales[i];
}

static sumac_status gather_values(sumac_comm *comm, sumac_status status, const direct_solver *direct,
                                  int64_t count)
{
    void *all = NULL;
    int64_t bytes = 0;
    status = comm_collect(comm, status, true, direct->values + direct->first, count * (int64_t)sizeof(double),
                          &all, &bytes);
    if (!status) memcpy(direct->values, all, bytes);
    free(all);
    return status;
}

sumac_status direct_apply(const sumac_vector *b, sumac_vector *x, void *direct)
{
    const direct_solver *own = direct;
    sumac_status status = sumac_vector_get_values(b, own->values + own->first, b->length);
    if (vector_comm(b)) status = gather_values(vector_comm(b), status, own, b->length);
    scale_values(own, own->length);
    if (!status) status = cholesky_solve(own->factor, own->values);
    scale_values(own, own->length);
    return status ? status : sumac_vector_set_values(x, own->values + own->first, x->length);
}
