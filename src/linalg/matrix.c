/* Creating and filling a matrix, and copying its arrays to and from the device. */
#include "linalg/matrix.h"

#include "core/options.h"
#include "core/threads.h"
#include "linalg/fused.h"

static device_csr empty_arrays(const sumac_matrix *matrix)
{
    const int bytes = matrix->options.wide_indices ? 8 : 4;
    return (device_csr){
        .csr = {.offset_bytes = bytes, .index_bytes = bytes, .precision = matrix->options.precision}};
}

static void free_arrays(const sumac_matrix *matrix, device_csr *arrays)
{
    device_free(matrix->device, &arrays->offsets);
    device_free(matrix->device, &arrays->indices);
    device_free(matrix->device, &arrays->values);
    device_free(matrix->device, &arrays->work);
    sparse_release(matrix->device, &arrays->sparse);
    *arrays = empty_arrays(matrix);
}

static void clear(sumac_matrix *matrix)
{
    free_arrays(matrix, &matrix->plain);
    free_arrays(matrix, &matrix->transposed);
    distribution_free(matrix->device, matrix->distribution);
    matrix->distribution = NULL;
}

sumac_status sumac_matrix_create(sumac_device *device, const sumac_matrix_options *options,
                                 sumac_matrix **matrix)
{
    if (!matrix) return REQUIRE(matrix);
    *matrix = NULL;
    sumac_matrix_options chosen = {0};
    sumac_status status = REQUIRE(device);
    if (!status) status = OPTIONS_READ(chosen, options);
    if (!status) status = options_check_enum((int)chosen.precision, SUMAC_FLOAT32, "precision");
    if (!status) status = ALLOCATE(*matrix, 1);
    if (status) return status;
    (*matrix)->device = device_retain(device);
    (*matrix)->options = chosen;
    clear(*matrix);
    return SUMAC_OK;
}

void sumac_matrix_destroy(sumac_matrix *matrix)
{
    if (!matrix || !owners_remove(&matrix->owners)) return;
    clear(matrix);
    sumac_device_destroy(matrix->device);
    free(matrix);
}

static sumac_status upload_integers(sumac_device *device, const void *from, int from_bytes, int64_t count,
                                    int bytes, device_array *array)
{
    device_mirror mirror;
    const sumac_status status = device_mirror_create(device, size_product(count, bytes), &mirror);
    if (status) return status;
#pragma omp parallel for schedule(static) num_threads(threads_if(count > 1 << 16))
    for (int64_t at = 0; at < count; at++)
        set_integer_at(mirror.host, bytes, at, integer_at(from, from_bytes, at));
    return device_mirror_commit(device, &mirror, array);
}

static sumac_status upload_values(sumac_device *device, const sumac_csr *from, sumac_precision precision,
                                  device_array *array)
{
    device_mirror mirror;
    const sumac_status status = device_mirror_create(
        device, size_product(from->entries, (int64_t)precision_size(precision)), &mirror);
    if (status) return status;
#pragma omp parallel for schedule(static) num_threads(threads_if(from->entries > 1 << 16))
    for (int64_t at = 0; at < from->entries; at++)
        set_real_at(mirror.host, precision == SUMAC_FLOAT32, at, csr_value(from, at));
    return device_mirror_commit(device, &mirror, array);
}

/* cuSPARSE wants one width for offsets and indices. It must hold so many `columns`. */
static sumac_status upload(const sumac_matrix *matrix, const sumac_csr *from, int64_t columns, device_csr *to)
{
    *to = empty_arrays(matrix);
    sumac_csr *csr = &to->csr;
    if (from->entries >= INT32_MAX || columns >= INT32_MAX) csr->offset_bytes = csr->index_bytes = 8;
    sumac_status status =
        upload_integers(matrix->device, from->offsets, from->offset_bytes, from->offsets ? from->rows + 1 : 0,
                        csr->offset_bytes, &to->offsets);
    if (!status)
        status = upload_integers(matrix->device, from->indices, from->index_bytes, from->entries,
                                 csr->index_bytes, &to->indices);
    if (!status) status = upload_values(matrix->device, from, csr->precision, &to->values);
    csr->rows = from->rows;
    csr->columns = from->columns;
    csr->entries = from->entries;
    csr->offsets = to->offsets.data;
    csr->indices = to->indices.data;
    csr->values = to->values.data;
    if (status) free_arrays(matrix, to);
    return status;
}

sumac_status sumac_matrix_fill(sumac_matrix *matrix, const sumac_csr *arrays)
{
    if (!matrix) return REQUIRE(matrix);
    sumac_comm *comm = matrix_comm(matrix);
    host_csr accepted = {0}, local = {0};
    const sumac_csr *given = &accepted.csr;
    device_csr filled = {0};
    matrix_distribution *distribution = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(arrays);
    if (!status) status = csr_accept(arrays, &accepted);
    if (comm)
        status = distribution_create(matrix->device, matrix->options.precision, status, given, &local,
                                     &distribution);
    if (!status) status = upload(matrix, comm ? &local.csr : given, given->columns, &filled);
    if (!status && distribution)
        status = upload_integers(matrix->device, given->indices, given->index_bytes, given->entries,
                                 filled.csr.index_bytes, &distribution->indices);
    status = comm_agree(comm, status);
    if (status) {
        free_arrays(matrix, &filled);
        distribution_free(matrix->device, distribution);
    } else {
        clear(matrix);
        matrix->plain = filled;
        matrix->distribution = distribution;
    }
    csr_free(&accepted);
    csr_free(&local);
    return status;
}

sumac_status sumac_matrix_move(sumac_matrix *from, sumac_matrix *to)
{
    if (!from || !to)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the %s of a move is NULL", from ? "destination" : "source");
    if (from == to) return SUMAC_OK;
    clear(to);
    sumac_device_destroy(to->device);
    to->device = device_retain(from->device);
    to->options = from->options;
    to->plain = from->plain;
    to->transposed = from->transposed;
    from->plain = from->transposed = empty_arrays(from);
    to->distribution = from->distribution;
    from->distribution = NULL;
    return SUMAC_OK;
}

sumac_csr matrix_arrays(const sumac_matrix *matrix)
{
    sumac_csr csr = matrix->plain.csr;
    csr.own_columns = matrix_own_columns(matrix);
    if (!matrix->distribution) return csr;
    csr.columns = matrix->distribution->columns.starts[comm_size(matrix_comm(matrix))];
    csr.indices = matrix->distribution->indices.data;
    return csr;
}

sumac_status matrix_download_arrays(const sumac_matrix *matrix, sumac_csr csr, host_csr *out)
{
    const device_csr *sizes = &matrix->plain;
    *out = (host_csr){.csr = csr};
    if (device_get_kind(matrix->device) == DEVICE_HOST) return SUMAC_OK;
    sumac_status status = csr_allocate(csr, out);
    if (!status) status = device_download(matrix->device, out->offsets, csr.offsets, sizes->offsets.bytes);
    if (!status) status = device_download(matrix->device, out->indices, csr.indices, sizes->indices.bytes);
    if (!status) status = device_download(matrix->device, out->values, csr.values, sizes->values.bytes);
    if (status) csr_free(out);
    return status;
}

sumac_status matrix_download(const sumac_matrix *matrix, host_csr *out)
{
    return matrix_download_arrays(matrix, matrix_arrays(matrix), out);
}

sumac_status matrix_stored(sumac_matrix *matrix, bool transposed, device_csr **arrays)
{
    *arrays = transposed ? &matrix->transposed : &matrix->plain;
    if (!transposed || matrix->transposed.csr.offsets) return SUMAC_OK;
    host_csr plain = {0}, transpose = {0};
    sumac_status status = matrix_download_arrays(matrix, matrix->plain.csr, &plain);
    if (!status) status = csr_transpose(&plain.csr, &transpose);
    csr_free(&plain);
    if (!status) status = upload(matrix, &transpose.csr, transpose.csr.columns, &matrix->transposed);
    csr_free(&transpose);
    return status;
}

sumac_status matrix_work_vector(const sumac_matrix *matrix, device_csr *arrays, sumac_precision precision,
                                sumac_vector *work)
{
    const int64_t bytes = arrays->csr.rows * (int64_t)sizeof(double);
    const sumac_status status =
        arrays->work.data ? SUMAC_OK : device_allocate(matrix->device, bytes, &arrays->work);
    *work = vector_view(matrix->device, arrays->work.data, arrays->csr.rows, precision);
    return status;
}

sumac_status sumac_matrix_get_info(const sumac_matrix *matrix, sumac_matrix_info *info)
{
    if (!matrix) return info_refuse(info, REQUIRE(matrix));
    const sumac_matrix_info ours = {
        .device = matrix->device,
        .precision = matrix->options.precision,
        .rows = matrix->plain.csr.rows,
        .columns = matrix_arrays(matrix).columns,
        .entries = matrix->plain.csr.entries,
    };
    return INFO_WRITE(info, ours);
}

sumac_status sumac_matrix_get_arrays(const sumac_matrix *matrix, sumac_csr *arrays)
{
    if (!matrix) return info_refuse(arrays, REQUIRE(matrix));
    const sumac_csr ours = matrix_arrays(matrix);
    return INFO_WRITE(arrays, ours);
}

sumac_status sumac_matrix_get_cusparse(sumac_matrix *matrix, void **descriptor)
{
    if (!descriptor) return REQUIRE(descriptor);
    *descriptor = NULL;
    if (!matrix) return REQUIRE(matrix);
    if (device_get_kind(matrix->device) != DEVICE_CUDA)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a matrix on the device %s has no cuSPARSE descriptor",
                    device_name(matrix->device));
    if (matrix->distribution)
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "a matrix that spans ranks has no cuSPARSE descriptor: take its arrays");
    const sumac_status status = sparse_describe(&matrix->plain.csr, &matrix->plain.sparse);
    *descriptor = matrix->plain.sparse.descriptor;
    return status;
}

static sumac_status scale_values(sumac_matrix *matrix, fused_kind kind, double number)
{
    const sumac_csr *const both[] = {&matrix->plain.csr, &matrix->transposed.csr};
    sumac_status status = SUMAC_OK;
    for (int i = 0; !status && i < 2 && both[i]->entries; i++) {
        const sumac_vector values =
            vector_view(matrix->device, both[i]->values, both[i]->entries, both[i]->precision);
        status = fused_run(
            kind, &(fused_call){.vectors = {&values, &values}, .coefficients = {{.factor = number}}});
    }
    return status;
}

sumac_status sumac_matrix_scale(sumac_matrix *matrix, double factor)
{
    sumac_status status = REQUIRE(matrix);
    if (!status) status = scalar_check(factor, "the factor", matrix->options.precision);
    return status ? status : scale_values(matrix, FUSED_SCALE, factor);
}

sumac_status sumac_matrix_divide(sumac_matrix *matrix, double divisor)
{
    sumac_status status = REQUIRE(matrix);
    if (!status) status = scalar_check(divisor, "the divisor", matrix->options.precision);
    if (!status && (matrix->options.precision == SUMAC_FLOAT32 ? (float)divisor : divisor) == 0)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "division by zero: the divisor is 0 in %s",
                      precision_name(matrix->options.precision));
    return status ? status : scale_values(matrix, FUSED_SCALE_DOWN, divisor);
}
