/** @file
 * Arrays of numbers on a device.
 */
#ifndef SUMAC_VECTOR_H
#define SUMAC_VECTOR_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** A vector of zeros that owns its memory. */
SUMAC_API sumac_status sumac_vector_create(sumac_device *device, int64_t length, sumac_precision precision,
                                           sumac_vector **vector);

/** A vector that borrows `data`, which must be memory of this device and outlive the vector's use. */
SUMAC_API sumac_status sumac_vector_wrap(sumac_device *device, void *data, int64_t length,
                                         sumac_precision precision, sumac_vector **vector);

SUMAC_API void sumac_vector_destroy(sumac_vector *vector);

typedef struct {
    size_t size;
    int64_t length;
    sumac_precision precision;
    sumac_device *device; /**< borrowed */
    void *data;           /**< borrowed; memory of the device */
} sumac_vector_info;

SUMAC_API sumac_status sumac_vector_get_info(const sumac_vector *vector, sumac_vector_info *info);

/** Sets all entries from host memory, rounding them for a float32 vector. `values` is free on return. */
SUMAC_API sumac_status sumac_vector_set_values(sumac_vector *vector, const double *values, int64_t length);

/** Copies all entries to host memory, after the pending work on the device's stream. */
SUMAC_API sumac_status sumac_vector_get_values(const sumac_vector *vector, double *values, int64_t length);

SUMAC_END_C

#endif
