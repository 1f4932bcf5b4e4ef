/* What the rest of the library sees of a vector. */
#pragma once

#include <sumac/vector.h>

#include "comm/comm.h"
#include "device/device.h"

struct sumac_vector {
    owners owners;
    sumac_device *device; /* kept alive */
    sumac_precision precision;
    int64_t length;
    void *data;           /* in the device's memory */
    device_array storage; /* empty if the data is borrowed */
    bool resizable;       /* it owns its memory, even if that is empty */
    sumac_vector *whole;  /* kept alive: the vector that this is a view of, or NULL */
};

static inline sumac_comm *vector_comm(const sumac_vector *vector)
{
    return vector ? device_comm(vector->device) : NULL;
}

/** An array as a vector for the length of a call. It owns nothing, and must not be destroyed or retained. */
static inline sumac_vector vector_view(sumac_device *device, const void *data, int64_t length,
                                       sumac_precision precision)
{
    return (sumac_vector){.device = device, .precision = precision, .length = length, .data = (void *)data};
}

/** The same for `length` entries of a vector, from `first` on. */
static inline sumac_vector vector_range(const sumac_vector *vector, int64_t first, int64_t length)
{
    char *data = length ? (char *)vector->data + first * (int64_t)precision_size(vector->precision) : NULL;
    return vector_view(vector->device, data, length, vector->precision);
}

static inline int64_t vector_bytes(const sumac_vector *vector)
{
    return vector->length * (int64_t)precision_size(vector->precision);
}

bool vector_overlaps(const sumac_vector *a, const sumac_vector *b);

/** Refuses a vector that must change its length to `length` and cannot. */
sumac_status vector_check_resize(const sumac_vector *vector, int64_t length);

/** Exchanges the memory of two vectors that own it and have one device and precision. */
void vector_swap(sumac_vector *a, sumac_vector *b);

/** Refuses a scalar, called `what`, that is not finite in this precision. */
sumac_status scalar_check(double value, const char *what, sumac_precision precision);

/** Adds an owner, who calls sumac_vector_destroy. */
sumac_vector *vector_retain(const sumac_vector *vector);

/** Refuses a vector, called `what`, that is NULL or has another device, precision or length than these. */
sumac_status vector_check(const sumac_vector *vector, const char *what, const sumac_device *device,
                          sumac_precision precision, int64_t length);

/** Enqueues y[indices[k]] = values[k], or with NULL = 0, for k below `count`. Both arrays are memory of y's
 *  device. The indices must be distinct and in range. */
sumac_status vector_scatter(sumac_index count, const sumac_index *indices, const double *values,
                            sumac_vector *y);
