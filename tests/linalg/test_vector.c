#include <math.h>
#include <omp.h>

#include "linalg/vectors.h"

static double norm_of(const sumac_vector *x, sumac_norm kind)
{
    double norm = -1;
    assert_ok(sumac_vector_norm(x, kind, &norm));
    return norm;
}

static void updates_give_exact_results_on_small_numbers(void **state)
{
    FOR_PRECISIONS (precision) {
        sumac_vector *x = vector_of((double[]){1, -2, 4}, 3, precision);
        sumac_vector *y = vector_of((double[]){NAN, INFINITY, 0}, 3, precision);
        sumac_vector *z = NULL;
        assert_ok(sumac_vector_create(device, 3, precision, &z));
        assert_holds(z, (double[]){0, 0, 0}, 3);
        assert_ok(sumac_vector_update(3, x, 0, y));
        assert_holds(y, (double[]){3, -6, 12}, 3);
        assert_ok(sumac_vector_shift(y, 1));
        assert_ok(sumac_vector_update(2, x, -1, y));
        assert_holds(y, (double[]){-2, 1, -5}, 3);
        assert_ok(sumac_vector_combine(0.5, x, 2, y, z));
        assert_holds(z, (double[]){-3.5, 1, -8}, 3);
        assert_ok(sumac_vector_multiply(y, z, z));
        assert_ok(sumac_vector_divide(z, x, z));
        assert_ok(sumac_vector_scale(z, -2));
        assert_holds(z, (double[]){-14, 1, -20}, 3);
        assert_ok(sumac_vector_fill(z, 0.1));
        assert_holds(z, (double[]){0.1, 0.1, 0.1}, 3);
        sumac_vector_destroy(x);
        sumac_vector_destroy(y);
        sumac_vector_destroy(z);
    }
}

static void assert_reductions(int64_t length, sumac_precision precision)
{
    sumac_vector *x = random_vector(device, length, precision, 1);
    sumac_vector *y = random_vector(device, length, precision, 2);
    double *a = values_of(x);
    double *b = values_of(y);
    long double sum = 0, dot = 0, magnitudes = 0, squares = 0;
    double largest = 0;
    for (int64_t i = 0; i < length; i++) {
        sum += a[i];
        dot += (long double)a[i] * b[i];
        magnitudes += fabs(a[i]);
        squares += (long double)a[i] * a[i];
        largest = fmax(largest, fabs(a[i]));
    }
    const double tolerance = 1e-14 * (double)magnitudes;
    double got = -1;
    assert_ok(sumac_vector_sum(x, &got));
    assert_near(got, (double)sum, tolerance);
    assert_ok(sumac_vector_dot(x, y, &got));
    assert_near(got, (double)dot, tolerance);
    assert_near(norm_of(x, SUMAC_NORM_1), (double)magnitudes, tolerance);
    assert_near(norm_of(x, SUMAC_NORM_2), sqrt((double)squares), 1e-14 * sqrt((double)squares));
    assert_near(norm_of(x, SUMAC_NORM_MAX), largest, 0);
    free(a);
    free(b);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
}

/* At the last length a GPU's blocks take several turns, and the CPU's chunks have grown. */
static void reductions_agree_with_long_double_sums(void **state)
{
    const int64_t lengths[] = {0, 1, 7, 255, 1024, 2049, 50001, 8400001};
    FOR_PRECISIONS (precision)
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
            assert_reductions(lengths[i], precision);
}

static void reductions_repeat_whatever_the_threads(void **state)
{
    const int before = omp_get_max_threads();
    FOR_PRECISIONS (precision) {
        sumac_vector *x = random_vector(device, 300007, precision, 3);
        sumac_vector *y = random_vector(device, 300007, precision, 4);
        double results[5][2];
        for (int i = 0; i < 5; i++) {
            omp_set_num_threads(i + 1);
            assert_ok(sumac_vector_dot(x, y, &results[i][0]));
            results[i][1] = norm_of(x, SUMAC_NORM_2);
            assert_memory_equal(results[i], results[0], sizeof *results);
        }
        sumac_vector_destroy(x);
        sumac_vector_destroy(y);
    }
    omp_set_num_threads(before);
}

static void the_two_norm_holds_at_every_scale(void **state)
{
    for (int exponent = -1070; exponent <= 1020; exponent += 110) {
        const double unit = ldexp(1, exponent);
        sumac_vector *x = vector_of((double[]){3 * unit, 0, -4 * unit}, 3, SUMAC_FLOAT64);
        assert_near(norm_of(x, SUMAC_NORM_2), 5 * unit, 1e-15 * unit);
        sumac_vector_destroy(x);
    }
    /* These pairs lie on both sides of a bound between two scales. */
    for (int exponent = -482; exponent <= 478; exponent += 960) {
        const double unit = ldexp(1.125, exponent);
        sumac_vector *x = vector_of((double[]){3 * unit, 4 * unit}, 2, SUMAC_FLOAT64);
        assert_near(norm_of(x, SUMAC_NORM_2), 5 * unit, 1e-15 * unit);
        sumac_vector_destroy(x);
    }
}

static void assert_checks(const sumac_vector *x, int *on_device, bool nan, bool inf)
{
    const int want[] = {[SUMAC_HAS_NAN] = nan, [SUMAC_HAS_INF] = inf, [SUMAC_IS_FINITE] = !nan && !inf};
    int got[] = {-1, -1, -1};
    assert_ok(sumac_vector_has_nan(x, &got[SUMAC_HAS_NAN]));
    assert_ok(sumac_vector_has_inf(x, &got[SUMAC_HAS_INF]));
    assert_ok(sumac_vector_is_finite(x, &got[SUMAC_IS_FINITE]));
    assert_memory_equal(got, want, sizeof want);
    for (sumac_check check = 0; check <= SUMAC_IS_FINITE; check++)
        assert_ok(sumac_vector_check_async(x, check, on_device + check));
    assert_ok(device_download(device, got, on_device, sizeof got));
    assert_memory_equal(got, want, sizeof want);
    for (sumac_norm kind = 0; kind <= SUMAC_NORM_MAX; kind++) {
        assert_int_equal(isnan(norm_of(x, kind)) != 0, nan);
        assert_int_equal(isinf(norm_of(x, kind)) != 0, inf && !nan);
    }
}

static void checks_find_one_bad_entry_anywhere(void **state)
{
    const int64_t length = 40003;
    const int64_t places[] = {0, length / 2, length - 1};
    const double bad[] = {NAN, INFINITY, -INFINITY};
    device_array answers;
    assert_ok(device_allocate(device, 3 * sizeof(int), &answers));
    FOR_PRECISIONS (precision) {
        sumac_vector *x = random_vector(device, length, precision, 5);
        for (int i = 0; i < 9; i++) {
            set_entry(x, places[i / 3], bad[i % 3]);
            assert_checks(x, answers.data, i % 3 == 0, i % 3 != 0);
            set_entry(x, places[i / 3], 3e38);
        }
        assert_checks(x, answers.data, false, false);
        set_entry(x, 1, NAN);
        set_entry(x, 2, INFINITY);
        assert_checks(x, answers.data, true, true);
        const sumac_vector empty = vector_range(x, 0, 0);
        assert_checks(&empty, answers.data, false, false);
        sumac_vector_destroy(x);
    }
    device_free(device, &answers);
}

static void a_wrapped_array_is_used_in_place(void **state)
{
    sumac_vector *whole = vector_of((double[]){1, 2, 3, 4}, 4, SUMAC_FLOAT32);
    sumac_vector *part = NULL;
    assert_ok(sumac_vector_wrap(device, (float *)whole->data + 1, 2, SUMAC_FLOAT32, &part));
    assert_ok(sumac_vector_scale(part, 10));
    sumac_vector_destroy(part);
    assert_holds(whole, (double[]){1, 20, 30, 4}, 4);
    sumac_vector_destroy(whole);
}

static void vectors_that_do_not_fit_are_refused(void **state)
{
    const double values[] = {1, 2, 3};
    sumac_vector *x = vector_of(values, 3, SUMAC_FLOAT64);
    sumac_vector *narrow = vector_of(values, 3, SUMAC_FLOAT32);
    sumac_vector head = vector_range(x, 0, 2);
    sumac_vector tail = vector_range(x, 1, 2);
    double number = 1;
    int answer = 1;
    assert_refused(sumac_vector_update(1, &head, 1, x), SUMAC_ERROR_ARGUMENT, "x has 2 entries");
    assert_refused(sumac_vector_update(1, &head, 1, &tail), SUMAC_ERROR_ARGUMENT, "overlap");
    assert_refused(sumac_vector_multiply(x, narrow, x), SUMAC_ERROR_ARGUMENT, "y has the precision float32");
    assert_refused(sumac_vector_divide(x, x, NULL), SUMAC_ERROR_ARGUMENT, "z is NULL");
    assert_refused(sumac_vector_scale(x, NAN), SUMAC_ERROR_ARGUMENT, "not finite");
    assert_refused(sumac_vector_scale(narrow, 1e39), SUMAC_ERROR_ARGUMENT, "not finite in float32");
    assert_refused(sumac_vector_combine(1, x, INFINITY, x, x), SUMAC_ERROR_ARGUMENT, "beta is inf");
    assert_refused(sumac_vector_dot(x, NULL, &number), SUMAC_ERROR_ARGUMENT, "y is NULL");
    assert_refused(sumac_vector_dot(x, x, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_vector_norm(x, 3, &number), SUMAC_ERROR_ARGUMENT, "norm");
    assert_refused(sumac_vector_is_finite(NULL, &answer), SUMAC_ERROR_ARGUMENT, "x is NULL");
    assert_refused(sumac_vector_check_async(x, 3, &answer), SUMAC_ERROR_ARGUMENT, "check");
    assert_true(number == 0 && answer == 0);
    if (device_get_kind(device) != DEVICE_HOST) {
        sumac_device *host = NULL;
        assert_ok(sumac_device_open("cpu", &host));
        const sumac_vector on_host = vector_view(host, values, 3, SUMAC_FLOAT64);
        assert_refused(sumac_vector_update(1, &on_host, 1, x), SUMAC_ERROR_ARGUMENT,
                       "x is on the device cpu");
        assert_refused(sumac_vector_check_async(x, SUMAC_HAS_NAN, &answer), SUMAC_ERROR_ARGUMENT,
                       "not memory of");
        sumac_device_destroy(host);
    }
    assert_holds(x, values, 3);
    sumac_vector_destroy(x);
    sumac_vector_destroy(narrow);
}

static void a_view_shares_entries_and_keeps_its_vector_alive(void **state)
{
    FOR_PRECISIONS (precision) {
        sumac_vector *whole = vector_of((double[]){1, 2, 3, 4, 5}, 5, precision), *view = NULL, *last = NULL;
        assert_refused(sumac_vector_view(whole, 3, 3, &view), SUMAC_ERROR_ARGUMENT, "does not fit");
        assert_refused(sumac_vector_view(whole, INT64_MAX, INT64_MAX, &view), SUMAC_ERROR_ARGUMENT,
                       "does not fit");
        assert_ok(sumac_vector_view(whole, 1, 3, &view));
        assert_ok(sumac_vector_scale(view, 2));
        assert_holds(whole, (double[]){1, 4, 6, 8, 5}, 5);
        assert_refused(sumac_vector_copy(view, whole), SUMAC_ERROR_ARGUMENT, "cannot be resized");
        assert_refused(sumac_vector_copy(whole, view), SUMAC_ERROR_ARGUMENT, "cannot be resized");
        assert_ok(sumac_vector_view(view, 2, 1, &last));
        sumac_vector_destroy(whole);
        sumac_vector_destroy(view);
        assert_holds(last, (double[]){8}, 1);
        sumac_vector_destroy(last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_shares_entries_and_keeps_its_vector_alive),
        cmocka_unit_test(updates_give_exact_results_on_small_numbers),
        cmocka_unit_test(reductions_agree_with_long_double_sums),
        cmocka_unit_test(reductions_repeat_whatever_the_threads),
        cmocka_unit_test(the_two_norm_holds_at_every_scale),
        cmocka_unit_test(checks_find_one_bad_entry_anywhere),
        cmocka_unit_test(a_wrapped_array_is_used_in_place),
        cmocka_unit_test(vectors_that_do_not_fit_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}
