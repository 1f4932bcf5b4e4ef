/* CSR arrays in host memory. */
#pragma once

#include <sumac/matrix.h>

#include "core/memory.h"
#include "linalg/kernels/row.h"

static inline int64_t csr_offset(const sumac_csr *csr, int64_t row)
{
    return integer_at(csr->offsets, csr->offset_bytes, row);
}

static inline int64_t csr_index(const sumac_csr *csr, int64_t at)
{
    return integer_at(csr->indices, csr->index_bytes, at);
}

static inline double csr_value(const sumac_csr *csr, int64_t at)
{
    return real_at(csr->values, csr->precision == SUMAC_FLOAT32, at);
}

static inline void set_integer_at(void *array, int bytes, int64_t at, int64_t value)
{
    if (bytes == 8)
        ((int64_t *)array)[at] = value;
    else
        ((int32_t *)array)[at] = (int32_t)value;
}

/** Zeroed means empty. */
typedef struct {
    sumac_csr csr;
    void *offsets; /* owned, and the same as in `csr`; NULL where `csr` borrows its arrays */
    void *indices;
    void *values;
} host_csr;

/** Zeroed arrays with the sizes and types of `sizes`. */
sumac_status csr_allocate(sumac_csr sizes, host_csr *out);
void csr_free(host_csr *arrays);

/** Checks a caller's arrays. The result has ascending columns in each row, and borrows them if they do. */
sumac_status csr_accept(const sumac_csr *given, host_csr *out);

/** The result has the same types. */
sumac_status csr_transpose(const sumac_csr *csr, host_csr *out);
