/* The records that a team of threads takes at once. */
#pragma once

#include <stdbool.h>

#include "kernels/prolongation/arguments.h"

/* The sizes and the count are constants wherever speed matters. */
typedef struct {
    prolongation_sizes sizes;
    int count;
    int64_t first;
    real *values; /* [count][fine nodes]; with dense tables [count][coarse nodes] follow, after padding */
} record_batch;

CELL_INLINE int raised(int base, int exponent)
{
    return exponent == 0 ? 1 : exponent == 1 ? base : exponent == 2 ? base * base : base * base * base;
}
