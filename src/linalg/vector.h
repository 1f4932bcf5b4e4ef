/* What the library's other parts see of a vector. */
#pragma once

#include <sumac/vector.h>

#include "device/device.h"

struct sumac_vector {
    owners owners;
    sumac_device *device; /* kept alive */
    sumac_precision precision;
    int64_t length;
    void *data;           /* in the device's memory */
    device_array storage; /* empty if the data is borrowed */
};

/** Adds an owner, who calls sumac_vector_destroy. */
sumac_vector *vector_retain(const sumac_vector *vector);

/** Refuses a vector, called `what`, that is NULL or has another device, precision or length than these. */
sumac_status vector_check(const sumac_vector *vector, const char *what, const sumac_device *device,
                          sumac_precision precision, int64_t length);
