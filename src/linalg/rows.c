/* The diagonal and the norms of a matrix. */
#include "core/options.h"
#include "core/threads.h"
#include "linalg/gpu_state.h"
#include "linalg/matrix.h"

static sumac_status measure_rows(sumac_device *device, const sumac_csr *csr, bool diagonal,
                                 const sumac_vector *results)
{
    const row_arguments args = {
        .rows = csr->rows,
        .offsets = csr->offsets,
        .indices = csr->indices,
        .values = csr->values,
        .results = results->data,
        .index_bytes = csr->index_bytes,
        .is_float32 = csr->precision == SUMAC_FLOAT32,
        .diagonal = diagonal,
    };
    if (device_get_kind(device) != DEVICE_HOST)
        return gpu_state_launch(device, csr->precision, GPU_MEASURE_ROWS, csr->rows, &args);
#pragma omp parallel for schedule(static) num_threads(threads_if(csr->entries > 1 << 15))
    for (int64_t row = 0; row < csr->rows; row++) measure_row(&args, row);
    return SUMAC_OK;
}

sumac_status sumac_matrix_diagonal(sumac_matrix *matrix, sumac_vector *diagonal)
{
    if (!matrix) return REQUIRE(matrix);
    const sumac_csr *csr = &matrix->plain.csr;
    sumac_status status = vector_check(diagonal, "the diagonal", matrix->device, csr->precision, csr->rows);
    if (!status) status = device_follow(matrix->device, diagonal->device);
    if (!status) status = measure_rows(matrix->device, csr, true, diagonal);
    if (!status) status = device_follow(diagonal->device, matrix->device);
    return status;
}

/* A column's entries lie on several ranks. */
static sumac_status largest_joined_sum(sumac_matrix *matrix, const device_csr *transposed, double *norm)
{
    vector_halo halo;
    sumac_vector *sums = NULL;
    sumac_status status =
        halo_create_whole(matrix->device, SUMAC_FLOAT64, true, &matrix->distribution->columns, &halo);
    const sumac_vector own_sums = halo_view(&halo);
    if (!status)
        status = sumac_vector_create(matrix->device, matrix_own_columns(matrix), SUMAC_FLOAT64, &sums);
    if (!status) status = measure_rows(matrix->device, &transposed->csr, false, &own_sums);
    if (!status) status = halo_exchange(&halo, status, sums->data);
    if (!status) status = sumac_vector_norm(sums, SUMAC_NORM_MAX, norm);
    sumac_vector_destroy(sums);
    halo_free(&halo);
    return status;
}

static sumac_status largest_row_sum(sumac_matrix *matrix, bool transposed, double *norm)
{
    device_csr *arrays = NULL;
    sumac_vector sums;
    sumac_status status = matrix_stored(matrix, transposed, &arrays);
    if (!status && transposed && matrix->distribution) return largest_joined_sum(matrix, arrays, norm);
    if (!status) status = matrix_work_vector(matrix, arrays, SUMAC_FLOAT64, &sums);
    if (!status) status = measure_rows(matrix->device, &arrays->csr, false, &sums);
    if (!status) status = sumac_vector_norm(&sums, SUMAC_NORM_MAX, norm);
    return status;
}

sumac_status sumac_matrix_norm(sumac_matrix *matrix, sumac_matrix_norm_kind kind, double *norm)
{
    comm_enter(matrix_comm(matrix));
    if (!norm) return comm_agree(matrix_comm(matrix), REQUIRE(norm));
    *norm = 0;
    sumac_status status = REQUIRE(matrix);
    if (!status) status = options_check_enum((int)kind, SUMAC_MATRIX_L_INFINITY, "norm");
    status = comm_check_same(matrix_comm(matrix), status, kind, "the kinds of norm");
    if (status) return status;
    if (kind != SUMAC_MATRIX_FROBENIUS)
        return comm_agree(matrix_comm(matrix), largest_row_sum(matrix, kind == SUMAC_MATRIX_L1, norm));
    const sumac_csr *csr = &matrix->plain.csr;
    const sumac_vector values = vector_view(matrix->device, csr->values, csr->entries, csr->precision);
    return sumac_vector_norm(&values, SUMAC_NORM_2, norm);
}
