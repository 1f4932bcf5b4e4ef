/* Host allocation, checked sizes and shared ownership. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "core/status.h"

enum {
    HUGE_PAGE = 2 << 20
};

/** Points `pointer` at `count` zeroed items, or at NULL on failure. It is not NULL for a count of 0.
 *  Release it with free(). `pointer` is evaluated more than once. */
#define ALLOCATE(pointer, count)                                                                             \
    (((pointer) = memory_allocate(count, sizeof *(pointer))) ? SUMAC_OK : SUMAC_ERROR_MEMORY)

/** Makes room for `count` items in an array that has room for `capacity` (an int64_t), growing it
 *  geometrically. New items are not zeroed. On failure the array stays as it was. */
#define RESERVE(pointer, capacity, count) memory_reserve(&(pointer), &(capacity), count, sizeof *(pointer))

/** Returns NULL, with the message set, on failure. */
void *memory_allocate(int64_t count, size_t size);
sumac_status memory_reserve(void *pointer_address, int64_t *capacity, int64_t count, size_t size);

/** Faulting in small pages costs more than filling them. Only advice: the memory works all the same. */
void memory_advise_huge_pages(char *data, int64_t bytes);

/** a * b for counts that are not negative; INT64_MAX on overflow, which every later check refuses. */
static inline int64_t size_product(int64_t a, int64_t b)
{
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline int int_power(int base, int exponent)
{
    int result = 1;
    while (exponent-- > 0) result *= base;
    return result;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline size_t precision_size(sumac_precision precision)
{
    return precision == SUMAC_FLOAT32 ? sizeof(float) : sizeof(double);
}

static inline const char *precision_name(sumac_precision precision)
{
    return precision == SUMAC_FLOAT32 ? "float32" : "float64";
}

/** Narrows a count of `what`, such as "cells", to a local index. */
sumac_status index_narrow(int64_t count, const char *what, sumac_index *out);

/** Counts the owners of an object beyond the first, so a zeroed object has one. */
typedef struct {
    atomic_int others;
} owners;

/** Ownership does not count toward an object's value, so a const object can gain an owner. */
static inline void owners_add(const owners *count)
{
    atomic_fetch_add(&((owners *)count)->others, 1);
}

/** True if that was the last owner, who must now free the object. */
static inline bool owners_remove(owners *count)
{
    return atomic_fetch_sub(&count->others, 1) == 0;
}
