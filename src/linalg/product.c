/* Products of a matrix with vectors. */
#include "core/threads.h"
#include "linalg/gpu_state.h"
#include "linalg/matrix.h"

/* `bytes` and `is_float32` are constants in every use. */
static inline __attribute__((always_inline)) double row_product(const sumac_csr *csr, int bytes,
                                                                bool is_float32, int64_t row, const void *x)
{
    double sum = 0;
    const int64_t end = integer_at(csr->offsets, bytes, row + 1);
    for (int64_t at = integer_at(csr->offsets, bytes, row); at < end; at++)
        sum += real_at(csr->values, is_float32, at) *
               real_at(x, is_float32, integer_at(csr->indices, bytes, at));
    return sum;
}

static void product_on_cpu(const sumac_csr *csr, double alpha, const void *x, double beta, const void *b,
                           void *y)
{
    const bool is_float32 = csr->precision == SUMAC_FLOAT32;
#pragma omp parallel for schedule(static, 256) num_threads(threads_if(csr->entries > 1 << 15))
    for (int64_t row = 0; row < csr->rows; row++) {
        double sum = 0;
        if (csr->index_bytes == 4)
            sum = is_float32 ? row_product(csr, 4, true, row, x) : row_product(csr, 4, false, row, x);
        else
            sum = is_float32 ? row_product(csr, 8, true, row, x) : row_product(csr, 8, false, row, x);
        set_real_at(y, is_float32, row,
                    beta == 0 ? alpha * sum : alpha * sum + beta * real_at(b, is_float32, row));
    }
}

static sumac_status multiply_on_gpu(sumac_device *device, device_csr *arrays, double alpha,
                                    const sumac_vector *x, const sumac_vector *y)
{
    gpu_state *state = NULL;
    sumac_status status = gpu_state_enter(device, y->precision, &state);
    if (status) return status;
    status = device_follow(device, x->device);
    if (!status) status = device_follow(device, y->device);
    if (!status)
        status = arrays->csr.entries ? sparse_multiply(device, &state->sparse, &arrays->csr, &arrays->sparse,
                                                       alpha, x->data, y->data)
                                     : device_zero(device, y->data, vector_bytes(y));
    if (!status) status = device_follow(x->device, device);
    if (!status) status = device_follow(y->device, device);
    gpu_state_leave(device);
    return status;
}

static sumac_status product_on_gpu(const sumac_matrix *matrix, device_csr *arrays, double alpha,
                                   const sumac_vector *x, double beta, const sumac_vector *b, sumac_vector *y)
{
    if (beta == 0 && (uintptr_t)y->data % SPARSE_OUTPUT_ALIGNMENT == 0)
        return multiply_on_gpu(matrix->device, arrays, alpha, x, y);
    sumac_vector work;
    sumac_status status = matrix_work_vector(matrix, arrays, y->precision, &work);
    if (!status) status = multiply_on_gpu(matrix->device, arrays, alpha, x, &work);
    if (!status)
        status = beta == 0 ? sumac_vector_copy_async(&work, y) : sumac_vector_combine(1, &work, beta, b, y);
    return status;
}

/* Refuses a vector that does not have an entry for each row, or else for each column. */
static sumac_status check_vector(const sumac_matrix *matrix, const sumac_vector *vector, const char *what,
                                 bool of_rows)
{
    if (!matrix) return FAIL(SUMAC_ERROR_ARGUMENT, "the matrix is NULL");
    const sumac_csr *csr = &matrix->plain.csr;
    return vector_check(vector, what, matrix->device, csr->precision,
                        of_rows ? csr->rows : matrix_own_columns(matrix));
}

bool matrices_run_on_host(const sumac_device *device)
{
    return device_get_kind(device) == DEVICE_HOST;
}

static sumac_status product_here(sumac_matrix *matrix, bool transposed, double alpha, const sumac_vector *x,
                                 double beta, const sumac_vector *b, sumac_vector *y)
{
    device_csr *arrays = NULL;
    sumac_status status = matrix_stored(matrix, transposed, &arrays);
    if (!status && matrices_run_on_host(matrix->device))
        product_on_cpu(&arrays->csr, alpha, x->data, beta, b->data, y->data);
    else if (!status)
        status = product_on_gpu(matrix, arrays, alpha, x, beta, b, y);
    return status;
}

static sumac_status transposed_on_ranks(sumac_matrix *matrix, double alpha, const sumac_vector *x,
                                        double beta, sumac_vector *y)
{
    vector_halo *sums = &matrix->distribution->sums;
    sumac_status status = sums->device ? SUMAC_OK
                                       : halo_create_whole(matrix->device, y->precision, true,
                                                           &matrix->distribution->columns, sums);
    if (status) halo_free(sums);
    sumac_vector all = halo_view(sums);
    if (!status) status = product_here(matrix, true, alpha, x, 0, &all, &all);
    if (!status) status = beta == 0 ? sumac_vector_fill(y, 0) : sumac_vector_scale(y, beta);
    return status ? status : halo_exchange(sums, status, y->data);
}

/* y = alpha A x + beta b, for vectors of the right shapes. With the transpose, b is y. */
static sumac_status product(sumac_matrix *matrix, bool transposed, double alpha, const sumac_vector *x,
                            double beta, const sumac_vector *b, sumac_vector *y)
{
    if (vector_overlaps(x, y) || (vector_overlaps(b, y) && b->data != y->data))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the output of a product overlaps %s",
                    vector_overlaps(x, y) ? "x" : "b");
    if (!matrix->distribution) return product_here(matrix, transposed, alpha, x, beta, b, y);
    if (transposed) return transposed_on_ranks(matrix, alpha, x, beta, y);
    const sumac_vector all = halo_view(&matrix->distribution->reads);
    const sumac_status status = halo_exchange(&matrix->distribution->reads, SUMAC_OK, x->data);
    return status ? status : product_here(matrix, false, alpha, &all, beta, b, y);
}

static sumac_status apply(sumac_matrix *matrix, bool transposed, double alpha, const sumac_vector *x,
                          double beta, sumac_vector *y)
{
    comm_enter(matrix_comm(matrix));
    sumac_status status = check_vector(matrix, x, "x", transposed);
    if (!status) status = check_vector(matrix, y, "y", !transposed);
    if (!status) status = scalar_check(alpha, "alpha", y->precision);
    if (!status) status = scalar_check(beta, "beta", y->precision);
    if (!status) status = product(matrix, transposed, alpha, x, beta, y, y);
    return comm_agree(matrix_comm(matrix), status);
}

sumac_status sumac_matrix_apply(sumac_matrix *matrix, const sumac_vector *x, sumac_vector *y)
{
    return apply(matrix, false, 1, x, 0, y);
}

sumac_status sumac_matrix_apply_scaled(sumac_matrix *matrix, double alpha, const sumac_vector *x, double beta,
                                       sumac_vector *y)
{
    return apply(matrix, false, alpha, x, beta, y);
}

sumac_status sumac_matrix_apply_transposed(sumac_matrix *matrix, const sumac_vector *x, sumac_vector *y)
{
    return apply(matrix, true, 1, x, 0, y);
}

sumac_status sumac_matrix_apply_transposed_scaled(sumac_matrix *matrix, double alpha, const sumac_vector *x,
                                                  double beta, sumac_vector *y)
{
    return apply(matrix, true, alpha, x, beta, y);
}

sumac_status sumac_matrix_bilinear_form(sumac_matrix *matrix, const sumac_vector *u, const sumac_vector *v,
                                        double *value)
{
    comm_enter(matrix_comm(matrix));
    if (!value)
        return comm_agree(matrix_comm(matrix), FAIL(SUMAC_ERROR_ARGUMENT, "the place for the value is NULL"));
    *value = 0;
    sumac_vector work;
    sumac_status status = check_vector(matrix, u, "the left vector", true);
    if (!status) status = check_vector(matrix, v, "the right vector", false);
    if (!status) status = matrix_work_vector(matrix, &matrix->plain, u->precision, &work);
    if (!status) status = product(matrix, false, 1, v, 0, &work, &work);
    if (!status) status = sumac_vector_dot(&work, u, value);
    return comm_agree(matrix_comm(matrix), status);
}

sumac_status sumac_matrix_quadratic_form(sumac_matrix *matrix, const sumac_vector *x, double *value)
{
    return sumac_matrix_bilinear_form(matrix, x, x, value);
}

sumac_status sumac_matrix_residual(sumac_matrix *matrix, const sumac_vector *x, const sumac_vector *b,
                                   sumac_vector *r, double *norm)
{
    if (norm) *norm = 0;
    comm_enter(matrix_comm(matrix));
    sumac_status status = check_vector(matrix, x, "x", false);
    if (!status) status = check_vector(matrix, b, "b", true);
    if (!status) status = check_vector(matrix, r, "r", true);
    if (!status) status = product(matrix, false, -1, x, 1, b, r);
    status = comm_check_same(matrix_comm(matrix), status, norm != NULL, "the requests for a norm");
    return status || !norm ? status : sumac_vector_norm(r, SUMAC_NORM_2, norm);
}
