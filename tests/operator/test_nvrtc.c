/* The real NVRTC is stricter than the emulator's compiler. Here it compiles each kind of kernel; none runs.
 */
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"

typedef struct {
    const char *file; /* default: the built-in Helmholtz */
    int dim, degree, components;
    sumac_operator_options options;
    bool is_general;
} program;

/* On a mesh with masks and with every storage of geometry. */
static void compile(const program *wanted)
{
    sumac_mesh *mesh = GRID_MESH(wanted->dim, {3, 1, 1}, GRID_MIXED, .split = 2, .copies = 40);
    sumac_space *space = space_on(mesh, wanted->degree, wanted->components);
    sumac_operator_options options = wanted->options;
    options.size = sizeof options;
    sumac_operator *op = wanted->file ? operator_from_file(space, wanted->file, &options)
                                      : operator_of(space, sumac_helmholtz(), &options);
    assert_non_null(strstr(info_of_operator(op).kernel, wanted->is_general ? "general" : "tuned"));
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void tuned_and_general_kernels_compile_for_sm_80_and_sm_90(void **state)
{
    static const program programs[] = {
        {.dim = 3, 3, 1, {.points = 5}},
        {.dim = 2, 1, 3, {.quadrature = SUMAC_LOBATTO, .precision = SUMAC_FLOAT32}},
        {.dim = 3, 2, 1, {.domain = SUMAC_ON_FACES}, true},
    };
    for (int architecture = 80; architecture <= 90; architecture += 10) {
        the_device = test_nvrtc_open(architecture);
        for (size_t k = 0; k < sizeof programs / sizeof *programs; k++) compile(&programs[k]);
        sumac_device_destroy(the_device);
    }
}

/* Small meshes take deferred sums, which have no ticket, and the fence of colored cells differs by
 * architecture. */
static void colored_cells_with_spilled_arrays_compile(void **state)
{
    assert_int_equal(setenv("SUMAC_CUDA_SUMS", "colored", 1) | setenv("SUMAC_CUDA_SHARED", "0", 1), 0);
    for (int architecture = 80; architecture <= 90; architecture += 10) {
        the_device = test_nvrtc_open(architecture);
        compile(&(program){.dim = 2, 2, 1});
        sumac_device_destroy(the_device);
    }
    assert_int_equal(unsetenv("SUMAC_CUDA_SUMS") | unsetenv("SUMAC_CUDA_SHARED"), 0);
}

static void ordinary_c_compiles_in_both_precisions(void **state)
{
    the_device = test_nvrtc_open(90);
    for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++)
        compile(&(program){"ordinary", 2, 1, 1, .options.precision = precision});
    sumac_device_destroy(the_device);
}

static void patches_boxes_and_physics_without_a_trial_field_compile(void **state)
{
    the_device = test_nvrtc_open(90);
    assert_int_equal(setenv("SUMAC_CUDA_SUMS", "patches", 1), 0);
    compile(&(program){.dim = 3, 1, 1});
    assert_int_equal(unsetenv("SUMAC_CUDA_SUMS"), 0);
    sumac_mesh *mesh = box_mesh(3, 2, 0);
    sumac_space *space = space_on(mesh, 3, 1);
    sumac_operator_destroy(operator_of(space, sumac_laplace(), NULL));
    sumac_operator_destroy(operator_of(space, sumac_load(), NULL));
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(the_device);
}

static void transposes_and_differences_compile(void **state)
{
    the_device = test_nvrtc_open(90);
    setting place = setting_create(box_mesh(2, 2, 0.2), 2, 2);
    sumac_vector *u = vector_of(NULL, place.n, SUMAC_FLOAT64);
    sumac_physics *square = physics_from_file("square");
    sumac_operator *ops[3] = {operator_from_file(place.space, "neo_hookean", NULL)};
    assert_ok(sumac_operator_create_jacobian(ops[0], u, NULL, &ops[1]));
    assert_ok(sumac_operator_create_transpose(ops[1], &ops[2]));
    assert_ok(sumac_vector_differentiate(square, u, NULL, u));
    for (int k = 0; k < 3; k++) sumac_operator_destroy(ops[k]);
    sumac_physics_destroy(square);
    sumac_vector_destroy(u);
    setting_destroy(&place);
    sumac_device_destroy(the_device);
}

/* A thread by itself with geometry from corners, and quads. sm_75 has no tensor cores for float64, and sm_80
 * has smaller ones. */
static void dense_kernels_compile_for_each_kind_of_tensor_cores(void **state)
{
    const int architectures[] = {75, 80, 90, 90}, degrees[] = {3, 3, 3, 1};
    sumac_mesh *mesh = shape_mesh(TETRAHEDRA, 2, CELLS_PARTLY_CURVED);
    for (int k = 0; k < 4; k++) {
        the_device = test_nvrtc_open(architectures[k]);
        sumac_space *space = space_on(mesh, degrees[k], 1);
        sumac_operator *op = operator_of(space, sumac_laplace(), NULL);
        assert_non_null(strstr(info_of_operator(op).kernel, degrees[k] > 1 ? "quads" : "patches"));
        if (degrees[k] == 1) free(diagonal_of(op));
        sumac_operator_destroy(op);
        sumac_space_destroy(space);
        sumac_device_destroy(the_device);
    }
    sumac_mesh_destroy(mesh);
}

/* The modes of a prism have entries below 1e-38. */
static void tables_that_underflow_in_float32_compile(void **state)
{
    the_device = test_nvrtc_open(90);
    sumac_mesh *mesh = shape_mesh(PRISMS, 1, CELLS_AFFINE);
    sumac_space *space = space_on(mesh, 1, 1);
    sumac_operator_destroy(
        operator_of(space, sumac_helmholtz(), SUMAC_OPERATOR(.points = 3, .precision = SUMAC_FLOAT32)));
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(the_device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuned_and_general_kernels_compile_for_sm_80_and_sm_90),
        cmocka_unit_test(colored_cells_with_spilled_arrays_compile),
        cmocka_unit_test(ordinary_c_compiles_in_both_precisions),
        cmocka_unit_test(patches_boxes_and_physics_without_a_trial_field_compile),
        cmocka_unit_test(transposes_and_differences_compile),
        cmocka_unit_test(tables_that_underflow_in_float32_compile),
        cmocka_unit_test(dense_kernels_compile_for_each_kind_of_tensor_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
