/* Arrays of numbers as files hold them, widened to 64 bits. */
#pragma once

#include "core/memory.h"

typedef enum {
    AS_SHAPE, /* no values are read */
    AS_INTEGERS,
    AS_REALS
} number_request;

/** Starts zeroed, and owns its values, which lie row by row. */
typedef struct {
    int64_t count, capacity; /* the capacity may be 0 until values are appended */
    int64_t columns;         /* the last extent; 1 for a flat array */
    bool stored_as_integers;
    union { /* as requested */
        int64_t *integers;
        double *reals;
    };
} number_array;

static inline int64_t numbers_rows(const number_array *array)
{
    return array->columns ? array->count / array->columns : 0;
}

/** Appends the values of `piece`, or only their count if it has just a shape, and takes on its columns. */
sumac_status numbers_append(number_array *array, const number_array *piece);

/** Takes the values as `rows` rows, and exchanges rows and columns. `rows` must divide their count. */
sumac_status numbers_transpose(number_array *array, int64_t rows);

/** Copies a flat array of reals into one column of `table`, which the first column makes, and frees it. */
sumac_status numbers_set_column(number_array *table, int columns, int column, number_array *values);

/** Refuses a count of values, declared for `what`, that no compression fits into a file of this size. */
sumac_status numbers_check_declared(int64_t count, int64_t file_size, const char *what);

void numbers_free(number_array *array);
