#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <string.h>

#include "linalg/matrix.h"
#include "linalg/vectors.h"

/*  1.5  .    -2
 *  .    .    .
 *  3    .    0.125  */
static const int64_t offsets[] = {0, 2, 2, 4};
static const sumac_index indices[] = {0, 2, 0, 2};
static const double values[] = {1.5, -2, 3, 0.125};
static const sumac_csr small = {sizeof small, 3, 3, 4, offsets, indices, values, 0, 0, SUMAC_FLOAT64, 0};

static sumac_matrix *matrix_of(const sumac_csr *arrays, sumac_precision precision)
{
    sumac_matrix *matrix = NULL;
    assert_ok(sumac_matrix_create(device, SUMAC_MATRIX(.precision = precision), &matrix));
    if (arrays) assert_ok(sumac_matrix_fill(matrix, arrays));
    return matrix;
}

static void assert_shape(const sumac_matrix *matrix, int64_t rows, int64_t entries)
{
    sumac_matrix_info info = {.size = sizeof info};
    assert_ok(sumac_matrix_get_info(matrix, &info));
    assert_true(info.rows == rows && info.columns == rows && info.entries == entries);
}

/* Row i has 1 + i % 40 entries, so the rows are uneven. */
static host_csr uneven_arrays(int64_t rows)
{
    host_csr arrays;
    uint64_t seed = 1;
    assert_ok(csr_allocate(
        *SUMAC_CSR(.rows = rows, .columns = rows, .entries = 40 * rows, .offset_bytes = 8, .index_bytes = 4),
        &arrays));
    int64_t at = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int k = 0; k <= row % 40; k++, at++) {
            set_integer_at(arrays.indices, 4, at, (row + 37 * k) % rows);
            set_real_at(arrays.values, false, at, test_random(&seed));
        }
        set_integer_at(arrays.offsets, 8, row + 1, at);
    }
    arrays.csr.entries = at;
    return arrays;
}

static void large_products_are_right_and_repeat(void **state)
{
    const int64_t rows = 20000;
    const int threads = omp_get_max_threads();
    host_csr arrays = uneven_arrays(rows);
    sumac_matrix *matrix = matrix_of(&arrays.csr, SUMAC_FLOAT64);
    sumac_vector *x = random_vector(device, rows, SUMAC_FLOAT64, 2);
    sumac_vector *y = random_vector(device, rows, SUMAC_FLOAT64, 3);
    double *input = values_of(x);
    double *want = values_of(y);
    memset(want, 0, rows * sizeof *want);
    for (int64_t row = 0, at = 0; row < rows; row++)
        for (; at < csr_offset(&arrays.csr, row + 1); at++) {
            want[row] += csr_value(&arrays.csr, at) * input[csr_index(&arrays.csr, at)];
            want[csr_index(&arrays.csr, at)] += csr_value(&arrays.csr, at) * input[row];
        }
    double *first = NULL;
    for (int run = 0; run < 10; run++) {
        omp_set_num_threads(1 + run % 5);
        assert_ok(sumac_matrix_apply(matrix, x, y));
        assert_ok(sumac_matrix_apply_transposed_scaled(matrix, 1, x, 1, y));
        if (!first) first = values_of(y);
        assert_holds(y, first, rows);
    }
    for (int64_t row = 0; row < rows; row++) assert_near(first[row], want[row], 1e-13);
    omp_set_num_threads(threads);
    free(first);
    free(want);
    free(input);
    csr_free(&arrays);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    sumac_matrix_destroy(matrix);
}

static void a_product_serves_a_stream_and_arrays_at_odd_places(void **state)
{
    FOR_PRECISIONS (precision) {
        sumac_matrix *matrix = matrix_of(&small, precision);
        sumac_vector *both = vector_of((double[]){7, 2, 4, 8, 7, NAN, NAN, NAN}, 8, precision);
        const sumac_vector x = vector_range(both, 1, 3);
        sumac_vector y = vector_range(both, 5, 3);
        void *stream = test_stream_create(device);
        assert_ok(sumac_matrix_apply(matrix, &x, &y));
        if (stream) test_graph_begin(device);
        assert_ok(sumac_matrix_residual(matrix, &x, &y, &y, NULL));
        assert_ok(sumac_matrix_apply_scaled(matrix, 2, &x, 1, &y));
        void *graph = stream ? test_graph_end(device) : NULL;
        if (graph) test_graph_launch(device, graph);
        assert_holds(both, (double[]){7, 2, 4, 8, 7, -26, 0, 14}, 8);
        if (graph) test_graph_destroy(device, graph);
        test_stream_destroy(device, stream);
        sumac_vector_destroy(both);
        sumac_matrix_destroy(matrix);
    }
}

static void create_refill_and_move(const sumac_csr *arrays, const sumac_vector *x, sumac_vector *y)
{
    sumac_matrix *from = matrix_of(&small, SUMAC_FLOAT64);
    sumac_matrix *to = matrix_of(&small, SUMAC_FLOAT32);
    assert_ok(sumac_matrix_fill(from, arrays));
    assert_ok(sumac_matrix_apply_transposed_scaled(from, 1, x, 0.5, y));
    assert_ok(sumac_matrix_fill(from, arrays));
    assert_ok(sumac_matrix_apply(from, x, y));
    assert_ok(sumac_matrix_move(from, to));
    assert_ok(sumac_matrix_move(to, to));
    assert_shape(from, 0, 0);
    assert_shape(to, arrays->rows, arrays->entries);
    sumac_matrix_destroy(from);
    assert_ok(sumac_matrix_apply(to, x, y));
    sumac_matrix_destroy(to);
}

static int64_t heap_bytes(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}

/* The first rounds fill the caches of the allocators. The smallest leak is 32 bytes a round. */
static void a_thousand_lives_leave_memory_where_it_was(void **state)
{
    host_csr arrays = uneven_arrays(100);
    sumac_vector *x = random_vector(device, 100, SUMAC_FLOAT64, 1);
    sumac_vector *y = random_vector(device, 100, SUMAC_FLOAT64, 2);
    for (int round = 0; round < 20; round++) create_refill_and_move(&arrays.csr, x, y);
    const int64_t before[] = {bytes_in_use(device), test_gpu_free_bytes(device), heap_bytes()};
    const int rounds = test_device_is_emulated() && !test_is_full() ? 100 : 1000;
    for (int round = 0; round < rounds; round++) create_refill_and_move(&arrays.csr, x, y);
    print_message("growth in bytes: heap %lld, GPU %lld\n", (long long)(heap_bytes() - before[2]),
                  (long long)(before[1] - test_gpu_free_bytes(device)));
    assert_int_equal(bytes_in_use(device), before[0]);
    assert_true(test_gpu_free_bytes(device) >= before[1]);
    assert_true(heap_bytes() - before[2] < 16 * rounds);
    csr_free(&arrays);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
}

static void assert_prints(const sumac_matrix *matrix, bool table, const sumac_print_options *options,
                          const char *want)
{
    char text[256] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    assert_ok((table ? sumac_matrix_print_table : sumac_matrix_print_list)(matrix, options, stream));
    assert_string_equal(text, want);
    fclose(stream);
}

static void an_empty_matrix_takes_every_call(void **state)
{
    sumac_matrix *matrix = matrix_of(NULL, SUMAC_FLOAT64);
    sumac_vector *none = vector_of(NULL, 0, SUMAC_FLOAT64);
    double number = 1;
    assert_ok(sumac_matrix_apply(matrix, none, none));
    assert_ok(sumac_matrix_apply_transposed(matrix, none, none));
    assert_ok(sumac_matrix_diagonal(matrix, none));
    assert_ok(sumac_matrix_divide(matrix, 2));
    assert_ok(sumac_matrix_norm(matrix, SUMAC_MATRIX_L1, &number));
    assert_near(number, 0, 0);
    assert_prints(matrix, true, NULL, "");
    assert_ok(sumac_matrix_fill(matrix, SUMAC_CSR(.rows = 0)));
    assert_shape(matrix, 0, 0);
    sumac_vector_destroy(none);
    sumac_matrix_destroy(matrix);
}

static void a_matrix_prints_as_a_list_and_as_a_table(void **state)
{
    sumac_matrix *matrix = matrix_of(&small, SUMAC_FLOAT64);
    assert_prints(matrix, false, NULL, "(0, 0) 1.5\n(0, 2) -2\n(2, 0) 3\n(2, 2) 0.125\n");
    assert_prints(matrix, false, SUMAC_PRINT(.diagonal_first = 1, .scientific = 1, .digits = 3),
                  "(0, 0) 1.50e+00\n(0, 2) -2.00e+00\n(2, 2) 1.25e-01\n(2, 0) 3.00e+00\n");
    assert_prints(matrix, true, SUMAC_PRINT(.width = 5, .absent = "%s"),
                  "  1.5    %s    -2\n   %s    %s    %s\n    3    %s 0.125\n");
    assert_refused(sumac_matrix_print_list(matrix, SUMAC_PRINT(.digits = 18), stdout), SUMAC_ERROR_ARGUMENT,
                   "digits");
    assert_refused(sumac_matrix_print_list(matrix, NULL, NULL), SUMAC_ERROR_ARGUMENT, "stream");
    char little[8];
    FILE *stream = fmemopen(little, sizeof little, "w");
    assert_refused(sumac_matrix_print_table(matrix, NULL, stream), SUMAC_ERROR_FILE, "cannot be written");
    fclose(stream);
    assert_refused(sumac_matrix_write_market(matrix, test_temporary_path("no/a.mtx")), SUMAC_ERROR_FILE,
                   "no/a.mtx");
    sumac_matrix_destroy(matrix);
}

static void columns_past_32_bits_get_wide_indices(void **state)
{
    const int64_t far = INT64_C(5000000000);
    sumac_matrix *matrix = matrix_of(
        SUMAC_CSR(.rows = 1, .columns = far + 1, .entries = 1, .offsets = (int64_t[]){0, 1}, .indices = &far,
                  .index_bytes = 8, .values = (float[]){0.5F}, .precision = SUMAC_FLOAT32),
        SUMAC_FLOAT64);
    assert_prints(matrix, false, NULL, "(0, 5000000000) 0.5\n");
    assert_refused(sumac_matrix_print_table(matrix, NULL, stdout), SUMAC_ERROR_LIMIT, "print a list");
    sumac_matrix_destroy(matrix);
}

#define assert_bad_arrays(field, value, status, words)                                                       \
    do {                                                                                                     \
        sumac_csr bad = small;                                                                               \
        bad.field = value;                                                                                   \
        assert_refused(sumac_matrix_fill(matrix, &bad), status, words);                                      \
    } while (0)

static void inconsistent_arrays_are_refused(void **state)
{
    sumac_matrix *matrix = matrix_of(&small, SUMAC_FLOAT64);
    assert_bad_arrays(offsets, ((int64_t[]){1, 3, 3, 5}), SUMAC_ERROR_ARGUMENT, "the first offset is 1");
    assert_bad_arrays(offsets, ((int64_t[]){0, 9, 2, 4}), SUMAC_ERROR_ARGUMENT, "row 1 fall");
    assert_bad_arrays(indices, ((int32_t[]){0, 2, -1, 2}), SUMAC_ERROR_ARGUMENT, "row 2 has the index -1");
    assert_bad_arrays(columns, 2, SUMAC_ERROR_ARGUMENT, "row 0 has the index 2");
    assert_bad_arrays(entries, 3, SUMAC_ERROR_ARGUMENT, "the last offset is 4");
    assert_bad_arrays(rows, -1, SUMAC_ERROR_ARGUMENT, "negative");
    assert_bad_arrays(rows, INT64_MAX, SUMAC_ERROR_LIMIT, "at most");
    assert_bad_arrays(offsets, NULL, SUMAC_ERROR_ARGUMENT, "offsets are NULL");
    assert_bad_arrays(values, NULL, SUMAC_ERROR_ARGUMENT, "values are NULL");
    assert_bad_arrays(index_bytes, 2, SUMAC_ERROR_ARGUMENT, "4 or 8");
    assert_bad_arrays(precision, 2, SUMAC_ERROR_ARGUMENT, "precision");
    assert_refused(sumac_matrix_fill(matrix, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_shape(matrix, 3, 4);
    sumac_matrix_destroy(matrix);
}

static void wrong_vectors_and_numbers_are_refused(void **state)
{
    sumac_matrix *matrix = matrix_of(&small, SUMAC_FLOAT32);
    sumac_vector *x = vector_of(values, 3, SUMAC_FLOAT32);
    sumac_vector *longer = vector_of(values, 4, SUMAC_FLOAT32);
    sumac_vector *wide = vector_of(values, 3, SUMAC_FLOAT64);
    double number = 1;
    assert_refused(sumac_matrix_apply(matrix, x, x), SUMAC_ERROR_ARGUMENT, "overlaps x");
    assert_refused(sumac_matrix_apply_transposed(matrix, x, longer), SUMAC_ERROR_ARGUMENT, "y has 4 entries");
    assert_refused(sumac_matrix_apply(NULL, x, x), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_refused(sumac_matrix_apply_scaled(matrix, NAN, x, 0, x), SUMAC_ERROR_ARGUMENT, "alpha");
    assert_refused(sumac_matrix_residual(matrix, x, wide, x, &number), SUMAC_ERROR_ARGUMENT,
                   "b has the precision");
    assert_refused(sumac_matrix_scale(matrix, INFINITY), SUMAC_ERROR_ARGUMENT, "not finite");
    assert_refused(sumac_matrix_divide(matrix, NAN), SUMAC_ERROR_ARGUMENT, "not finite");
    assert_refused(sumac_matrix_divide(matrix, 0), SUMAC_ERROR_ARGUMENT, "division by zero");
    assert_refused(sumac_matrix_divide(matrix, 1e-60), SUMAC_ERROR_ARGUMENT, "division by zero");
    assert_refused(sumac_matrix_norm(matrix, 3, &number), SUMAC_ERROR_ARGUMENT, "norm");
    assert_ok(sumac_matrix_norm(matrix, SUMAC_MATRIX_L1, &number));
    assert_near(number, 4.5, 0);
    void *descriptor = NULL;
    if (device_get_kind(device) == DEVICE_HOST)
        assert_refused(sumac_matrix_get_cusparse(matrix, &descriptor), SUMAC_ERROR_ARGUMENT,
                       "no cuSPARSE descriptor");
    else
        assert_ok(sumac_matrix_get_cusparse(matrix, &descriptor));
    assert_int_equal(descriptor != NULL, device_get_kind(device) != DEVICE_HOST);
    sumac_vector_destroy(x);
    sumac_vector_destroy(longer);
    sumac_vector_destroy(wide);
    sumac_matrix_destroy(matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_products_are_right_and_repeat),
        cmocka_unit_test(a_thousand_lives_leave_memory_where_it_was),
        cmocka_unit_test(an_empty_matrix_takes_every_call),
        cmocka_unit_test(a_matrix_prints_as_a_list_and_as_a_table),
        cmocka_unit_test(columns_past_32_bits_get_wide_indices),
        cmocka_unit_test(inconsistent_arrays_are_refused),
        cmocka_unit_test(wrong_vectors_and_numbers_are_refused),
        cmocka_unit_test(a_product_serves_a_stream_and_arrays_at_odd_places),
    };
    return RUN_ON_DEVICE(tests);
}
