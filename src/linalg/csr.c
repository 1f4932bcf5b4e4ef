#include "linalg/csr.h"

#include <inttypes.h>

#include "core/options.h"

#define MOST_COLUMNS (INT64_C(1) << 48)
#define INCONSISTENT(...) FAIL(SUMAC_ERROR_ARGUMENT, "the CSR arrays are inconsistent: " __VA_ARGS__)

sumac_status csr_allocate(sumac_csr sizes, host_csr *out)
{
    *out = (host_csr){.csr = sizes};
    out->csr.offsets = out->offsets = memory_allocate(sizes.rows + 1, (size_t)sizes.offset_bytes);
    out->csr.indices = out->indices = memory_allocate(sizes.entries, (size_t)sizes.index_bytes);
    out->csr.values = out->values = memory_allocate(sizes.entries, precision_size(sizes.precision));
    if (out->offsets && out->indices && out->values) return SUMAC_OK;
    csr_free(out);
    return SUMAC_ERROR_MEMORY;
}

void csr_free(host_csr *arrays)
{
    free(arrays->offsets);
    free(arrays->indices);
    free(arrays->values);
    *arrays = (host_csr){0};
}

static sumac_status check_sizes(const sumac_csr *csr)
{
    if (csr->rows < 0 || csr->columns < 0 || csr->entries < 0)
        return INCONSISTENT("the number of rows, columns or entries is negative");
    if (csr->rows > SUMAC_INDEX_MAX || csr->columns > MOST_COLUMNS)
        return FAIL(SUMAC_ERROR_LIMIT,
                    "a matrix can have at most 2^31 - 1 rows and 2^48 columns, not %" PRId64 " and %" PRId64,
                    csr->rows, csr->columns);
    if ((csr->offset_bytes != 4 && csr->offset_bytes != 8) ||
        (csr->index_bytes != 4 && csr->index_bytes != 8))
        return FAIL(SUMAC_ERROR_ARGUMENT, "offset_bytes and index_bytes must be 4 or 8, not %d and %d",
                    csr->offset_bytes, csr->index_bytes);
    if (csr->rows && !csr->offsets) return INCONSISTENT("the offsets are NULL");
    if (csr->entries && (!csr->indices || !csr->values))
        return INCONSISTENT("the %s are NULL", csr->indices ? "values" : "indices");
    return options_check_enum((int)csr->precision, SUMAC_FLOAT32, "precision");
}

static sumac_status check_offsets(const sumac_csr *csr)
{
    int64_t end = csr->offsets ? csr_offset(csr, 0) : 0;
    if (end) return INCONSISTENT("the first offset is %" PRId64 ", and must be 0", end);
    for (int64_t row = 0; row < csr->rows; row++) {
        const int64_t start = end;
        end = csr_offset(csr, row + 1);
        if (end < start)
            return INCONSISTENT("the offsets of row %" PRId64 " fall from %" PRId64 " to %" PRId64, row,
                                start, end);
    }
    if (end != csr->entries)
        return INCONSISTENT("the last offset is %" PRId64 ", but there are %" PRId64 " entries", end,
                            csr->entries);
    return SUMAC_OK;
}

static sumac_status check_indices(const sumac_csr *csr, bool *ascending)
{
    *ascending = true;
    for (int64_t row = 0; row < csr->rows; row++) {
        int64_t previous = -1;
        for (int64_t at = csr_offset(csr, row), end = csr_offset(csr, row + 1); at < end; at++) {
            const int64_t column = csr_index(csr, at);
            if (column < 0 || column >= csr->columns)
                return INCONSISTENT("row %" PRId64 " has the index %" PRId64 ", but there are %" PRId64
                                    " columns, numbered from 0",
                                    row, column, csr->columns);
            if (column <= previous) *ascending = false;
            previous = column;
        }
    }
    return SUMAC_OK;
}

typedef struct {
    int64_t column, at;
} placed_entry;

/* Entries of one column keep their order, which fixes their sum. */
static int compare_entries(const void *first, const void *second)
{
    const placed_entry *a = first, *b = second;
    if (a->column != b->column) return a->column < b->column ? -1 : 1;
    return (a->at > b->at) - (a->at < b->at);
}

static void append_sorted_row(const sumac_csr *csr, int64_t row, placed_entry *order, host_csr *out)
{
    const int64_t start = csr_offset(csr, row);
    const int64_t count = csr_offset(csr, row + 1) - start;
    for (int64_t i = 0; i < count; i++) order[i] = (placed_entry){csr_index(csr, start + i), start + i};
    if (count) qsort(order, (size_t)count, sizeof *order, compare_entries);
    for (int64_t i = 0; i < count; out->csr.entries++) {
        const int64_t column = order[i].column;
        double sum = csr_value(csr, order[i++].at);
        while (i < count && order[i].column == column) sum += csr_value(csr, order[i++].at);
        set_integer_at(out->indices, csr->index_bytes, out->csr.entries, column);
        set_real_at(out->values, csr->precision == SUMAC_FLOAT32, out->csr.entries, sum);
    }
    set_integer_at(out->offsets, csr->offset_bytes, row + 1, out->csr.entries);
}

static sumac_status sort_rows(const sumac_csr *csr, host_csr *out)
{
    placed_entry *order = NULL;
    int64_t capacity = 0;
    sumac_status status = csr_allocate(*csr, out);
    out->csr.entries = 0;
    for (int64_t row = 0; !status && row < csr->rows; row++) {
        status = RESERVE(order, capacity, csr_offset(csr, row + 1) - csr_offset(csr, row));
        if (!status) append_sorted_row(csr, row, order, out);
    }
    free(order);
    if (status) csr_free(out);
    return status;
}

sumac_status csr_accept(const sumac_csr *given, host_csr *out)
{
    *out = (host_csr){0};
    sumac_csr csr = {0};
    bool ascending = false;
    sumac_status status = OPTIONS_READ(csr, given);
    if (!csr.offset_bytes) csr.offset_bytes = sizeof(int64_t);
    if (!csr.index_bytes) csr.index_bytes = sizeof(sumac_index);
    if (!status) status = check_sizes(&csr);
    if (!status) status = check_offsets(&csr);
    if (!status) status = check_indices(&csr, &ascending);
    if (!status && ascending) out->csr = csr;
    if (!status && !ascending) status = sort_rows(&csr, out);
    return status;
}

sumac_status csr_transpose(const sumac_csr *csr, host_csr *out)
{
    sumac_csr sizes = *csr;
    sizes.rows = csr->columns;
    sizes.columns = csr->rows;
    const sumac_status status = csr_allocate(sizes, out);
    if (status) return status;
    /* The offset after a column first holds its count, then its start, and so ends as its end. */
    const int bytes = sizes.offset_bytes;
    for (int64_t at = 0; at < csr->entries; at++) {
        const int64_t next = csr_index(csr, at) + 1;
        set_integer_at(out->offsets, bytes, next, csr_offset(&out->csr, next) + 1);
    }
    for (int64_t next = 1, start = 0; next <= sizes.rows; next++) {
        const int64_t count = csr_offset(&out->csr, next);
        set_integer_at(out->offsets, bytes, next, start);
        start += count;
    }
    for (int64_t row = 0, at = 0; row < csr->rows; row++)
        for (; at < csr_offset(csr, row + 1); at++) {
            const int64_t next = csr_index(csr, at) + 1;
            const int64_t place = csr_offset(&out->csr, next);
            set_integer_at(out->offsets, bytes, next, place + 1);
            set_integer_at(out->indices, sizes.index_bytes, place, row);
            set_real_at(out->values, sizes.precision == SUMAC_FLOAT32, place, csr_value(csr, at));
        }
    return SUMAC_OK;
}
