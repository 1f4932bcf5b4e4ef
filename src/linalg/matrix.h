/* What the rest of the library sees of a matrix. They fill one with sumac_matrix_fill. */
#pragma once

#include "device/cuda/sparse.h"
#include "linalg/csr.h"
#include "linalg/halo.h"

/** A matrix on a device that spans ranks. Each has its own rows. Products use local columns, the rank's own
 * and then the ghosts, and callers see the global ones. All is owned. */
typedef struct {
    ghost_plan columns;
    int64_t global_rows;
    device_array indices; /* the global columns, in the width of the local ones */
    vector_halo reads, sums;
} matrix_distribution;

/** A matrix or its transpose. All that it points to is owned, and is memory of the matrix's device. */
typedef struct {
    sumac_csr csr; /* points into the three arrays; columns ascend; offsets and indices have one width */
    device_array offsets, indices, values;
    sparse_matrix sparse;
    device_array work; /* empty at first; a number for each row */
} device_csr;

struct sumac_matrix {
    owners owners;
    sumac_device *device; /* kept alive */
    sumac_matrix_options options;
    device_csr plain;
    device_csr transposed;             /* empty until a call needs it */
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

/** The arrays in host memory, to release with csr_free. On the CPU they are borrowed from the matrix. */
sumac_status matrix_download(const sumac_matrix *matrix, host_csr *out);
/** The same for `csr`, which is the result of matrix_arrays or, for local columns, `plain.csr`. */
sumac_status matrix_download_arrays(const sumac_matrix *matrix, sumac_csr csr, host_csr *out);

/** The matrix itself, or its transpose, which is built if need be. */
sumac_status matrix_stored(sumac_matrix *matrix, bool transposed, device_csr **arrays);

/** A vector with an entry for each row. What it holds lasts until the next call on the matrix. */
sumac_status matrix_work_vector(const sumac_matrix *matrix, device_csr *arrays, sumac_precision precision,
                                sumac_vector *work);

/** Collective. From accepted arrays with global columns: `local` has the local ones, and borrows the rest.
 * Free both results whatever the status. */
sumac_status distribution_create(sumac_device *device, sumac_precision precision, sumac_status status,
                                 const sumac_csr *global, host_csr *local, matrix_distribution **out);
void distribution_free(sumac_device *device, matrix_distribution *distribution);

/** Collective. The rows of all ranks, one after another, in float64 with 8-byte integers: on rank 0, and if
 * `everywhere` on all. Other ranks get no rows. */
sumac_status csr_gather(sumac_comm *comm, sumac_status status, const sumac_csr *own, bool everywhere,
                        host_csr *all);

/** Whether the CPU runs the products of a device's matrices. */
bool matrices_run_on_host(const sumac_device *device);
