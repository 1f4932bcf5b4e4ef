/* What all tests of operators share: the device, the choice of cases, and vectors of known values. */
#pragma once

#include <sumac/sumac.h>

#include "support/support.h"

/** Open while RUN_ON_DEVICE runs its tests: starting a GPU takes longer than most of them. */
extern sumac_device *the_device;
int harness_open(void **state);
int harness_close(void **state);
#define RUN_ON_DEVICE(tests) cmocka_run_group_tests(tests, harness_open, harness_close)

/** The CPU compiles a physics again once no operator has it. So for each new key this makes such an
 * operator on a device of its own, and keeps it until the tests end. */
void keep_compiled(const char *key, const sumac_space *space, const sumac_physics *physics,
                   const sumac_operator_options *options);

sumac_device_info info_of_device(void);
bool device_is_cpu(void);

/** Whether a loop runs its next case. Each new kernel costs CUDA and its emulator a compilation, so short of
 * a full run they take only the cases that are `in_sample`. SUMAC_TEST_PART=K/N, with K from 0, keeps every
 * N-th of the wanted cases, so that N processes can share a run. */
bool is_wanted(bool in_sample);
/** The same, but the CPU too takes only the sample. */
bool is_wanted_anywhere(bool in_sample);

/** Numbers in [-1, 1] that both precisions hold exactly, for free(). */
double *random_values(int64_t n, uint64_t seed);
double dot_values(const double *a, const double *b, int64_t n);

/** Each entry is within the precision's tolerance, relative to the largest of `want`. */
void assert_values_agree(const double *got, const double *want, int64_t n, sumac_precision precision,
                         const char *what);
/** The same within a given share of it. */
void assert_values_within(const double *got, const double *want, int64_t n, double share, const char *what);

/** Without `values`, it is full of NaN. */
sumac_vector *vector_of(const double *values, int64_t n, sumac_precision precision);
/** For free(). */
double *values_of(const sumac_vector *vector);

sumac_space *space_on(const sumac_mesh *mesh, int degree, int components);
int64_t unknowns_of(const sumac_space *space);
sumac_mesh_info info_of_mesh(const sumac_mesh *mesh);

/** Fixes about a fifth of the unknowns, to values that are not zero. */
sumac_constraints *constraints_at_random(const sumac_space *space);

/** Sets the fixed entries to `factor` times those of `source`, or to `factor` itself without one. */
void set_fixed(const sumac_constraints *constraints, double *values, double factor, const double *source);
