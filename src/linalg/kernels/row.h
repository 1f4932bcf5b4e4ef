/* One number from each row of a matrix. This is C and device code. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline int64_t integer_at(const void *array, int bytes, int64_t at)
{
    return bytes == 8 ? ((const int64_t *)array)[at] : ((const int32_t *)array)[at];
}

static inline double real_at(const void *array, bool is_float32, int64_t at)
{
    return is_float32 ? ((const float *)array)[at] : ((const double *)array)[at];
}

static inline void set_real_at(void *array, bool is_float32, int64_t at, double value)
{
    if (is_float32)
        ((float *)array)[at] = (float)value;
    else
        ((double *)array)[at] = value;
}

typedef struct {
    int64_t rows;
    const void *offsets;
    const void *indices;
    const void *values;
    void *results; /* the diagonal in the values' precision, or else the sums of magnitudes in float64 */
    int index_bytes;
    bool is_float32;
    bool diagonal;
} row_arguments;

static inline void measure_row(const row_arguments *args, int64_t row)
{
    double sum = 0;
    const int64_t end = integer_at(args->offsets, args->index_bytes, row + 1);
    for (int64_t at = integer_at(args->offsets, args->index_bytes, row); at < end; at++) {
        if (!args->diagonal)
            sum += fabs(real_at(args->values, args->is_float32, at));
        else if (integer_at(args->indices, args->index_bytes, at) == row)
            sum = real_at(args->values, args->is_float32, at);
    }
    set_real_at(args->results, args->diagonal && args->is_float32, row, sum);
}
