/* What the rest of the library sees of a matrix. They fill one with sumac_matrix_fill. */
#pragma once

#include "device/cuda/sparse.h"
#include "linalg/csr.h"
#include "linalg/matrix_ranks.h"

/** A matrix or its transpose. All that it points to is owned, and is memory of the matrix's device. */
typedef struct {
    sumac_csr csr; /* points into the three arrays; columns ascend; offsets and indices have one width */
    device_array offsets;
    device_array indices;
    device_array values;
    sparse_matrix sparse;
    device_array work; /* empty at first; a number for each row */
} device_csr;

struct sumac_matrix {
    owners owners;
    sumac_device *device; /* kept alive */
    sumac_matrix_options options;
    device_csr plain;
    device_csr transposed;
    bool has_transposed;
    matrix_distribution *distribution; /* once it is filled on many ranks; `plain` then has local columns */
};

static inline sumac_comm *matrix_comm(const sumac_matrix *matrix)
{
    return matrix ? device_comm(matrix->device) : NULL;
}

/** The length of x. */
static inline int64_t matrix_own_columns(const sumac_matrix *matrix)
{
    return matrix->distribution ? matrix->distribution->columns.n_owned : matrix->plain.csr.columns;
}

/** As callers see them. */
sumac_csr matrix_arrays(const sumac_matrix *matrix);

/** Adds an owner, who calls sumac_matrix_destroy. */
sumac_matrix *matrix_retain(const sumac_matrix *matrix);

/** The arrays in host memory, to release with csr_free. On the CPU they are borrowed from the matrix. */
sumac_status matrix_download(const sumac_matrix *matrix, host_csr *out);
/** The same for `csr`, which is the result of matrix_arrays or, for local columns, `plain.csr`. */
sumac_status matrix_download_arrays(const sumac_matrix *matrix, sumac_csr csr, host_csr *out);

/** The matrix itself, or its transpose, which is built if need be. */
sumac_status matrix_stored(sumac_matrix *matrix, bool transposed, device_csr **arrays);

/** A vector with an entry for each row. What it holds lasts until the next call on the matrix. */
sumac_status matrix_work_vector(const sumac_matrix *matrix, device_csr *arrays, sumac_precision precision,
                                sumac_vector *work);
