#include "formats/numbers.h"

#include <inttypes.h>
#include <string.h>

/* A compressed box, the most regular of meshes, has some tens of values in each byte of its file. */
enum {
    MOST_VALUES_PER_BYTE = 256
};

sumac_status numbers_append(number_array *array, const number_array *piece)
{
    if (piece->reals && piece->count) {
        const sumac_status status = RESERVE(array->reals, array->capacity, array->count + piece->count);
        if (status) return status;
        memcpy(array->reals + array->count, piece->reals, piece->count * sizeof(double));
    }
    array->count += piece->count;
    array->columns = piece->columns;
    array->stored_as_integers = piece->stored_as_integers;
    return SUMAC_OK;
}

sumac_status numbers_transpose(number_array *array, int64_t rows)
{
    const int64_t columns = array->count / rows;
    int64_t *from = array->integers, *to = NULL;
    array->columns = rows;
    if (rows == 1) return SUMAC_OK;
    if (ALLOCATE(to, array->count)) return SUMAC_ERROR_MEMORY;
    for (int64_t j = 0; j < columns; j++)
        for (int64_t i = 0; i < rows; i++) memcpy(&to[j * rows + i], &from[i * columns + j], sizeof *to);
    free(from);
    array->integers = to;
    array->capacity = 0;
    return SUMAC_OK;
}

sumac_status numbers_set_column(number_array *table, int columns, int column, number_array *values)
{
    if (column == 0)
        *table = (number_array){.count = size_product(values->count, columns), .columns = columns};
    sumac_status status = column == 0 ? ALLOCATE(table->reals, table->count) : SUMAC_OK;
    if (!status && values->count != numbers_rows(table))
        status = FAIL(SUMAC_ERROR_FILE, "the arrays of coordinates differ in size: %" PRId64 " and %" PRId64,
                      numbers_rows(table), values->count);
    for (int64_t i = 0; !status && i < values->count; i++)
        table->reals[i * columns + column] = values->reals[i];
    numbers_free(values);
    return status;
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
    free(array->reals);
    *array = (number_array){0};
}
