#include "operator/harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operator/reference.h"

sumac_device *the_device;
static long left_out;

enum {
    MOST_KEPT = 32
};

static struct {
    char key[64];
    sumac_operator *op;
} kept[MOST_KEPT];

void keep_compiled(const char *key, const sumac_space *space, const sumac_physics *physics,
                   const sumac_operator_options *options)
{
    int k = 0;
    while (k < MOST_KEPT && kept[k].op && strcmp(kept[k].key, key) != 0) k++;
    if (k == MOST_KEPT || kept[k].op || !device_is_cpu()) return;
    snprintf(kept[k].key, sizeof kept[k].key, "%s", key);
    sumac_device *device = NULL;
    assert_ok(sumac_device_open("cpu", &device));
    assert_ok(sumac_operator_create(device, space, physics, options, &kept[k].op));
    sumac_device_destroy(device);
}

int harness_open(void **state)
{
    the_device = test_device_open();
    return 0;
}

int harness_close(void **state)
{
    for (int k = 0; k < MOST_KEPT; k++) sumac_operator_destroy(kept[k].op);
    memset(kept, 0, sizeof kept);
    sumac_device_destroy(the_device);
    the_device = NULL;
    if (left_out) print_message("%ld cases of loops are left to a full run\n", left_out);
    return 0;
}

sumac_device_info info_of_device(void)
{
    sumac_device_info info = {.size = sizeof info};
    assert_ok(sumac_device_get_info(the_device, &info));
    return info;
}

bool device_is_cpu(void)
{
    return strcmp(info_of_device().backend, "cpu") == 0;
}

bool is_wanted(bool in_sample)
{
    return is_wanted_anywhere(in_sample || device_is_cpu());
}

bool is_wanted_anywhere(bool in_sample)
{
    static long cases;
    if (!in_sample && !test_is_full()) {
        left_out++;
        return false;
    }

    const char *part = getenv("SUMAC_TEST_PART");
    if (!part) return true;
    char *slash = NULL;
    const long k = strtol(part, &slash, 10);
    const long n = *slash == '/' ? strtol(slash + 1, NULL, 10) : 0;
    if (k < 0 || k >= n) fail_msg("SUMAC_TEST_PART is '%s', not K/N with 0 <= K < N", part);
    return n > 0 && cases++ % n == k;
}

double *random_values(int64_t n, uint64_t seed)
{
    double *values = reference_allocate(n, sizeof *values);
    for (int64_t i = 0; i < n; i++) values[i] = round(0x1p23 * test_random(&seed)) * 0x1p-23;
    return values;
}

double dot_values(const double *a, const double *b, int64_t n)
{
    long double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += (long double)a[i] * b[i];
    return (double)sum;
}

void assert_values_agree(const double *got, const double *want, int64_t n, sumac_precision precision,
                         const char *what)
{
    assert_values_within(got, want, n, precision == SUMAC_FLOAT32 ? 2e-5 : 5e-12, what);
}

void assert_values_within(const double *got, const double *want, int64_t n, double share, const char *what)
{
    double largest = 0;
    for (int64_t i = 0; i < n; i++) largest = fmax(largest, fabs(want[i]));
    const double tolerance = share * largest;
    for (int64_t i = 0; i < n; i++)
        if (!(fabs(got[i] - want[i]) <= tolerance))
            fail_msg("%s: entry %lld of %lld is %.17g, not within %.3g of %.17g", what, (long long)i,
                     (long long)n, got[i], tolerance, want[i]);
}

sumac_vector *vector_of(const double *values, int64_t n, sumac_precision precision)
{
    double *nans = reference_allocate(n, sizeof *nans);
    for (int64_t i = 0; i < n; i++) nans[i] = NAN;
    sumac_vector *vector = NULL;
    assert_ok(sumac_vector_create(the_device, n, precision, &vector));
    assert_ok(sumac_vector_set_values(vector, values ? values : nans, n));
    free(nans);
    return vector;
}

double *values_of(const sumac_vector *vector)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(vector, &info));
    double *values = reference_allocate(info.length, sizeof *values);
    assert_ok(sumac_vector_get_values(vector, values, info.length));
    return values;
}

sumac_space *space_on(const sumac_mesh *mesh, int degree, int components)
{
    sumac_space *space = NULL;
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = degree, .components = components), &space));
    return space;
}

int64_t unknowns_of(const sumac_space *space)
{
    sumac_space_info info = {.size = sizeof info};
    assert_ok(sumac_space_get_info(space, &info));
    return info.unknowns;
}

sumac_mesh_info info_of_mesh(const sumac_mesh *mesh)
{
    sumac_mesh_info info = {.size = sizeof info};
    assert_ok(sumac_mesh_get_info(mesh, &info));
    return info;
}

sumac_constraints *constraints_at_random(const sumac_space *space)
{
    const int64_t n = unknowns_of(space);
    sumac_index *unknowns = reference_allocate(n, sizeof *unknowns);
    double *values = random_values(n, 3);
    uint64_t state = 11;
    int64_t count = 0;
    for (sumac_index i = 0; i < n; i++)
        if (test_random(&state) < -0.6) unknowns[count++] = i;

    sumac_constraints *constraints = NULL;
    assert_ok(sumac_constraints_create(space, &constraints));
    assert_ok(sumac_constraints_fix_unknowns(constraints, count, unknowns, values));
    free(unknowns);
    free(values);
    return constraints;
}

void set_fixed(const sumac_constraints *constraints, double *values, double factor, const double *source)
{
    int64_t count = 0;
    const sumac_index *fixed = NULL;
    if (constraints) assert_ok(sumac_constraints_get(constraints, &count, &fixed, NULL));
    for (int64_t k = 0; k < count; k++) values[fixed[k]] = source ? factor * source[fixed[k]] : factor;
}
