#include "formats/numbers.h"

#include <inttypes.h>
#include <string.h>

/* A compressed box, the most regular of meshes, has some tens of values in each byte of its file. */
enum {
    MOST_VALUES_PER_BYTE = 256
};

sumac_status numbers_allocate(number_array *array, number_request request)
{
    if (request == AS_INTEGERS) return ALLOCATE(array->integers, array->count);
    if (request == AS_REALS) return ALLOCATE(array->reals, array->count);
    return SUMAC_OK;
}

sumac_status numbers_transpose(number_array *array, int64_t rows)
{
    if (rows == 1) {
        array->columns = 1;
        return SUMAC_OK;
    }
    const int64_t columns = array->count / rows, size = sizeof(int64_t);
    const char *from = array->reals ? (char *)array->reals : (char *)array->integers;
    number_array result = {
        .count = array->count, .columns = rows, .stored_as_integers = array->stored_as_integers};
    const sumac_status status = numbers_allocate(&result, array->reals ? AS_REALS : AS_INTEGERS);
    if (status) return status;
    char *to = result.reals ? (char *)result.reals : (char *)result.integers;
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < rows; i++)
            memcpy(to + (j * rows + i) * size, from + (i * columns + j) * size, size);
    numbers_free(array);
    *array = result;
    return SUMAC_OK;
}

sumac_status numbers_set_column(number_array *table, int columns, int column, const number_array *values)
{
    if (column == 0) {
        *table = (number_array){.count = size_product(values->count, columns), .columns = columns};
        const sumac_status status = numbers_allocate(table, AS_REALS);
        if (status) return status;
    }
    if (values->count != numbers_rows(table))
        return FAIL(SUMAC_ERROR_FILE, "the arrays of coordinates differ in size: %" PRId64 " and %" PRId64,
                    numbers_rows(table), values->count);
    for (int64_t i = 0; i < values->count; i++) table->reals[i * columns + column] = values->reals[i];
    return SUMAC_OK;
}

sumac_status numbers_check_declared(int64_t count, int64_t file_size, const char *what)
{
    if (count <= size_product(file_size, MOST_VALUES_PER_BYTE)) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_FILE,
                "%s declares %" PRId64 " values, too many for a file of %" PRId64
                " bytes: it is truncated or damaged",
                what, count, file_size);
}

void numbers_free(number_array *array)
{
    free(array->integers);
    free(array->reals);
    *array = (number_array){0};
}
