/* Making and reading vectors in tests. */
#pragma once

#include "linalg/vector.h"
#include "support/support.h"

#define FOR_PRECISIONS(precision)                                                                            \
    for (sumac_precision precision = SUMAC_FLOAT64; (precision) <= SUMAC_FLOAT32; (precision)++)

/** The device under test. RUN_ON_DEVICE opens it, and fails the program if memory on it is left in use. */
extern sumac_device *device;
#define RUN_ON_DEVICE(tests)                                                                                 \
    (device = test_device_open(), close_device(cmocka_run_group_tests(tests, NULL, NULL)))
int close_device(int failures);

int64_t bytes_in_use(const sumac_device *place);

/** Entries in (-1, 1), none of them 0, that `seed` decides and float32 cannot hold exactly. */
sumac_vector *random_vector(sumac_device *place, int64_t length, sumac_precision precision, uint64_t seed);
sumac_vector *vector_of(const double *values, int64_t length, sumac_precision precision);

/** All entries, to release with free(). */
double *values_of(const sumac_vector *vector);
void set_entry(sumac_vector *vector, int64_t index, double value);

/** The vector holds exactly these values, rounded to its precision. */
void assert_holds(const sumac_vector *vector, const double *values, int64_t length);

double epsilon_of(sumac_precision precision);
