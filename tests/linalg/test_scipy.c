/* Every operation of a matrix against SciPy's result, which data/make_scipy_cases.py has recorded. */
#include <math.h>

#include "linalg/matrix.h"
#include "linalg/vectors.h"

enum {
    MOST_NUMBERS = 1024
};

typedef struct {
    int count;
    double at[MOST_NUMBERS];
} numbers;

static FILE *cases;
static sumac_matrix_options options;

static double read_number(FILE *file)
{
    char word[64];
    assert_int_equal(fscanf(file, "%63s", word), 1);
    return strtod(word, NULL);
}

static numbers next(const char *name)
{
    char word[64];
    assert_int_equal(fscanf(cases, "%63s", word), 1);
    assert_string_equal(word, name);
    numbers line = {.count = (int)read_number(cases)};
    assert_in_range(line.count, 0, MOST_NUMBERS);
    for (int i = 0; i < line.count; i++) line.at[i] = read_number(cases);
    return line;
}

static void assert_numbers(const char *name, const double *got, int64_t count)
{
    const numbers want = next(name);
    assert_int_equal(count, want.count);
    double largest = 0;
    for (int i = 0; i < want.count; i++) largest = fmax(largest, fabs(want.at[i]));
    for (int i = 0; i < count; i++)
        assert_near(got[i], want.at[i], 32 * epsilon_of(options.precision) * largest);
}

static void assert_vector(const char *name, const sumac_vector *vector)
{
    double *got = values_of(vector);
    assert_numbers(name, got, vector->length);
    free(got);
}

static sumac_vector *next_vector(const char *name)
{
    const numbers line = next(name);
    return vector_of(line.at, line.count, options.precision);
}

/* The caller's widths are the opposite of the matrix's. */
static void fill_from_case(sumac_matrix *matrix)
{
    const numbers shape = next("shape"), offsets = next("offsets"), indices = next("indices"),
                  values = next("values");
    const int bytes = options.wide_indices ? 4 : 8;
    int64_t arrays[2][MOST_NUMBERS];
    for (int i = 0; i < offsets.count; i++) set_integer_at(arrays[0], bytes, i, (int64_t)offsets.at[i]);
    for (int i = 0; i < indices.count; i++) set_integer_at(arrays[1], bytes, i, (int64_t)indices.at[i]);
    assert_ok(sumac_matrix_fill(matrix,
                                SUMAC_CSR(.rows = (int64_t)shape.at[0], .columns = (int64_t)shape.at[1],
                                          .entries = values.count, .offsets = arrays[0], .indices = arrays[1],
                                          .values = values.at, .offset_bytes = bytes, .index_bytes = bytes)));
}

static void assert_integers(const char *name, const void *on_device, int bytes, int64_t count)
{
    const numbers want = next(name);
    int64_t got[MOST_NUMBERS];
    assert_int_equal(count, want.count);
    assert_int_equal(bytes, options.wide_indices ? 8 : 4);
    assert_ok(device_download(device, got, on_device, count * bytes));
    for (int i = 0; i < count; i++) assert_int_equal(integer_at(got, bytes, i), (int64_t)want.at[i]);
}

static void assert_arrays(const sumac_matrix *matrix)
{
    sumac_csr csr = {.size = sizeof csr};
    assert_ok(sumac_matrix_get_arrays(matrix, &csr));
    assert_integers("offsets", csr.offsets, csr.offset_bytes, csr.rows + 1);
    assert_integers("indices", csr.indices, csr.index_bytes, csr.entries);
    const sumac_vector values = vector_view(device, csr.values, csr.entries, csr.precision);
    assert_vector("values", &values);
}

/* y is like u, and z like v. */
static void assert_products(sumac_matrix *matrix, const sumac_vector *u, const sumac_vector *v,
                            sumac_vector *y, sumac_vector *z)
{
    double number = NAN;
    assert_ok(sumac_vector_fill(y, NAN));
    assert_ok(sumac_matrix_apply(matrix, v, y));
    assert_vector("Av", y);
    assert_ok(sumac_vector_copy(u, y));
    assert_ok(sumac_matrix_apply_scaled(matrix, 2, v, -3, y));
    assert_vector("2Av-3u", y);
    assert_ok(sumac_vector_fill(z, NAN));
    assert_ok(sumac_matrix_apply_transposed(matrix, u, z));
    assert_vector("Atu", z);
    assert_ok(sumac_vector_copy(v, z));
    assert_ok(sumac_matrix_apply_transposed_scaled(matrix, 1, u, 1, z));
    assert_vector("Atu+v", z);
    assert_ok(sumac_matrix_residual(matrix, v, u, y, &number));
    assert_vector("u-Av", y);
    assert_numbers("|u-Av|", &number, 1);
    assert_ok(sumac_matrix_bilinear_form(matrix, u, v, &number));
    assert_numbers("uAv", &number, 1);
    if (u->length == v->length) assert_ok(sumac_matrix_quadratic_form(matrix, v, &number));
    assert_numbers("vAv", &number, u->length == v->length);
    assert_ok(sumac_matrix_diagonal(matrix, y));
    assert_vector("diagonal", y);
}

static void assert_market(const sumac_matrix *matrix)
{
    const char *path = test_temporary_path("a.mtx");
    assert_ok(sumac_matrix_write_market(matrix, path));
    FILE *file = fopen(path, "r");
    char line[64];
    assert_string_equal(fgets(line, sizeof line, file), "%%MatrixMarket matrix coordinate real general\n");
    const numbers want = next("market");
    for (int i = 0; i < want.count; i++) assert_near(read_number(file), want.at[i], 0);
    assert_int_equal(fscanf(file, "%63s", line), EOF);
    fclose(file);
}

static void assert_case(sumac_matrix *matrix)
{
    fill_from_case(matrix);
    sumac_vector *v = next_vector("v");
    sumac_vector *u = next_vector("u");
    sumac_vector *y = random_vector(device, u->length, options.precision, 1);
    sumac_vector *z = random_vector(device, v->length, options.precision, 1);
    assert_arrays(matrix);
    assert_products(matrix, u, v, y, z);
    double norms[3];
    for (sumac_matrix_norm_kind kind = 0; kind < 3; kind++)
        assert_ok(sumac_matrix_norm(matrix, kind, &norms[kind]));
    assert_numbers("norms", norms, 3);
    assert_market(matrix);
    assert_ok(sumac_matrix_scale(matrix, -2.5));
    assert_ok(sumac_matrix_divide(matrix, 7));
    assert_ok(sumac_matrix_apply(matrix, v, y));
    assert_vector("scaled_Av", y);
    assert_ok(sumac_matrix_apply_transposed(matrix, u, z));
    assert_vector("scaled_Atu", z);
    sumac_vector_destroy(u);
    sumac_vector_destroy(v);
    sumac_vector_destroy(y);
    sumac_vector_destroy(z);
}

static void assert_all_cases(bool wide_indices)
{
    FOR_PRECISIONS (precision) {
        sumac_matrix *matrix = NULL;
        options = *SUMAC_MATRIX(.precision = precision, .wide_indices = wide_indices);
        cases = fopen(test_path("tests/linalg/data/scipy_cases.txt"), "r");
        assert_non_null(cases);
        assert_ok(sumac_matrix_create(device, &options, &matrix));
        for (int left = (int)next("cases").at[0]; left > 0; left--) assert_case(matrix);
        sumac_matrix_destroy(matrix);
        fclose(cases);
    }
}

static void every_operation_agrees_with_scipy(void **state)
{
    assert_all_cases(false);
}

static void so_does_each_with_64_bit_indices(void **state)
{
    assert_all_cases(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_operation_agrees_with_scipy),
        cmocka_unit_test(so_does_each_with_64_bit_indices),
    };
    return RUN_ON_DEVICE(tests);
}
