#include "linalg/vectors.h"

#include <float.h>

sumac_device *device;

int64_t bytes_in_use(const sumac_device *place)
{
    sumac_device_info info = {.size = sizeof info};
    assert_ok(sumac_device_get_info(place, &info));
    return info.bytes_in_use;
}

int close_device(int failures)
{
    const int64_t left = bytes_in_use(device);
    if (left) print_error("%lld bytes are still in use\n", (long long)left);
    sumac_device_destroy(device);
    return failures || left;
}

sumac_vector *random_vector(sumac_device *place, int64_t length, sumac_precision precision, uint64_t seed)
{
    double *values = NULL;
    sumac_vector *vector = NULL;
    assert_ok(ALLOCATE(values, length));
    for (int64_t i = 0; values && i < length; i++) values[i] = test_random(&seed);
    assert_ok(sumac_vector_create(place, length, precision, &vector));
    assert_ok(sumac_vector_set_values(vector, values, length));
    free(values);
    return vector;
}

sumac_vector *vector_of(const double *values, int64_t length, sumac_precision precision)
{
    sumac_vector *vector = NULL;
    assert_ok(sumac_vector_create(device, length, precision, &vector));
    assert_ok(sumac_vector_set_values(vector, values, length));
    return vector;
}

double *values_of(const sumac_vector *vector)
{
    double *values = NULL;
    assert_ok(ALLOCATE(values, vector->length));
    assert_ok(sumac_vector_get_values(vector, values, vector->length));
    return values;
}

void set_entry(sumac_vector *vector, int64_t index, double value)
{
    sumac_vector entry = vector_range(vector, index, 1);
    assert_ok(sumac_vector_set_values(&entry, &value, 1));
}

void assert_holds(const sumac_vector *vector, const double *values, int64_t length)
{
    assert_int_equal(vector->length, length);
    double *got = values_of(vector);
    for (int64_t i = 0; i < length; i++)
        assert_near(got[i], vector->precision == SUMAC_FLOAT32 ? (float)values[i] : values[i], 0);
    free(got);
}

double epsilon_of(sumac_precision precision)
{
    return precision == SUMAC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON;
}
