#include <math.h>
#include <sumac/tensor.h>

#include "kernels/sources.h"
#include "operator/compare.h"

enum {
    RESULTS = 160
};

/* Worked out by hand, in the order of physics/tensors.c. */
/* clang-format off */
static const double a2[] = {2, 1, 3, 4}, b2[] = {1, -1, 0, 2}, u2[] = {4, 3}, w2[] = {1, -2};
static const double results2[RESULTS] = {
    2, -2, 25, 5, 9, 6, 5, 30, 5.477225575051661,
    0, 0,  5, 1,  3, 5,  12, 9,  3, 4,  1, 4,  11, 24,
    4, -8, 3, -6,  0, 0, 0, 0,  1, 0, 0, 1,  5, 1, 3, 7,
    3, 0, 3, 6,  1, 2, 3, 2,  6, 3, 9, 12,  2, 3, 1, 4,
    2, 2, 2, 4,  2, 0, 3, 5,  4, -3, -1, 2,  0.8, -0.2, -0.6, 0.4};

static const double a3[] = {2, 1, 0, 3, 4, 1, 1, -1, 2}, b3[] = {1, 0, 2, -1, 3, 0, 0, 1, 1};
static const double u3[] = {4, 4, 7}, w3[] = {1, -2, 3};
static const double results3[RESULTS] = {
    2, 17, 81, 9, 12, 8, 13, 37, 6.082762530298219,
    0, 0, 0,  5, 2, 10,  3, 6, 4,  12, 12, 21,  3, 4, 1,  1, 4, -1,  12, 35, 14,
    4, -8, 12, 4, -8, 12, 7, -14, 21,  0, 0, 0, 0, 0, 0, 0, 0, 0,  1, 0, 0, 0, 1, 0, 0, 0, 1,
    5, 1, 0, 3, 7, 1, 1, -1, 5,  3, 1, 2, 2, 7, 1, 1, 0, 3,  1, 1, -2, 4, 1, 1, 1, -2, 1,
    6, 3, 0, 9, 12, 3, 3, -3, 6,  2, 3, 1, 1, 4, -1, 0, 1, 2,  2, 2, 0.5, 2, 4, 0, 0.5, 0, 2,
    1, 3, 4, -1, 13, 7, 2, -1, 4,  9, -5, -7, -2, 4, 3, 1, -2, 5,
    9. / 13, -2. / 13, 1. / 13, -5. / 13, 4. / 13, -2. / 13, -7. / 13, 3. / 13, 5. / 13,
    26, -5, -12};
/* clang-format on */

static void check_functions(int dim, sumac_precision precision)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {1, 1, dim - 2}), &mesh));
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_operator *op =
        operator_from_file(space, "tensors", SUMAC_OPERATOR(.points = 1, .precision = precision));
    sumac_vector *results = vector_of(NULL, RESULTS, precision);
    assert_ok(sumac_operator_set_parameter(op, "a", dim == 2 ? a2 : a3, dim * dim));
    assert_ok(sumac_operator_set_parameter(op, "b", dim == 2 ? b2 : b3, dim * dim));
    assert_ok(sumac_operator_set_parameter(op, "u", dim == 2 ? u2 : u3, dim));
    assert_ok(sumac_operator_set_parameter(op, "w", dim == 2 ? w2 : w3, dim));
    assert_ok(sumac_operator_set_output(op, "results", results));
    assert_ok(sumac_operator_apply(op, NULL, NULL));

    double *got = values_of(results);
    const double *want = dim == 2 ? results2 : results3;
    for (int k = 0; k < RESULTS; k++)
        assert_near(got[k], want[k], fabs(want[k]) * (precision == SUMAC_FLOAT32 ? 3e-7 : 5e-16));
    free(got);
    sumac_vector_destroy(results);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void every_function_gives_its_known_value(void **state)
{
    for (int k = 0; k < 4; k++)
        if (is_wanted(k == 1 || k == 2)) check_functions(2 + k % 2, k / 2 ? SUMAC_FLOAT32 : SUMAC_FLOAT64);
}

static double squared_norm_by_nine_threads(void)
{
    static const char text[] = "#include <sumac/tensor.h>\n"
                               "struct place { double *norm; };\n"
                               "KERNEL(fill, place, 9, 1) {\n"
                               "    sumac_mat *m = shared_memory<sumac_mat>();\n"
                               "    m->at[threadIdx.x / 3][threadIdx.x % 3] = threadIdx.x + 1;\n"
                               "    __syncthreads();\n"
                               "    if (threadIdx.x == 0) *args.norm = sumac_mat_squared_norm(*m);\n"
                               "}\n";
    cuda_module *module = NULL;
    cuda_kernel kernel;
    device_array result = {0};
    double norm = 0;
    assert_ok(device_allocate(the_device, sizeof norm, &result));
    assert_ok(cuda_module_create(the_device, text, kernel_sources, NULL, &module));
    assert_ok(cuda_kernel_find(the_device, module, "fill", 9, sizeof(sumac_mat), &kernel));
    assert_ok(cuda_enter(the_device));
    assert_ok(cuda_launch(the_device, &kernel, 1, false, &result.data));
    cuda_leave(the_device);
    assert_ok(device_download(the_device, &norm, result.data, sizeof norm));
    cuda_module_destroy(the_device, module);
    device_free(the_device, &result);
    return norm;
}

static void the_entries_1_to_9_have_the_squared_norm_285(void **state)
{
    const sumac_mat m = {{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}};
    assert_near(device_is_cpu() ? sumac_mat_squared_norm(m) : squared_norm_by_nine_threads(), 285, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_function_gives_its_known_value),
        cmocka_unit_test(the_entries_1_to_9_have_the_squared_norm_285),
    };
    return RUN_ON_DEVICE(tests);
}
