/* Products with cuSPARSE, which is loaded on first use. Nothing here needs the toolkit's headers. */
#pragma once

#include <sumac/matrix.h>

#include "device/device.h"

enum {
    SPARSE_OUTPUT_ALIGNMENT = 16 /* some versions of cuSPARSE fault on less */
};

/** cuSPARSE's handle for one device. */
typedef struct sparse_handle sparse_handle;
void sparse_close(sumac_device *device, sparse_handle *handle);

/** What cuSPARSE needs beside a matrix's arrays. It starts zeroed, and is filled as needed. */
typedef struct {
    void *descriptor; /* a cusparseSpMatDescr_t */
    device_array buffer;
} sparse_matrix;

/** Makes the descriptor, unless it is there. Offsets and indices must have the same width. */
sumac_status sparse_describe(const sumac_csr *arrays, sparse_matrix *matrix);
void sparse_release(sumac_device *device, sparse_matrix *matrix);

/** Enqueues y = alpha A x for a matrix that has entries, between cuda_enter and cuda_leave. `handle` is
 * created if it is NULL. It cannot add to y: some versions' repeatable algorithm then ignores y. */
sumac_status sparse_multiply(sumac_device *device, sparse_handle **handle, const sumac_csr *arrays,
                             sparse_matrix *matrix, double alpha, const void *x, void *y);
