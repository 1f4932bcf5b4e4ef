/* The GPU's ways of summing meet the CPU on meshes of many blocks and several slabs, and give bits that do
 * not depend on the GPU's shared memory. */
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"

static void force(const char *sums)
{
    assert_int_equal(sums ? setenv("SUMAC_CUDA_SUMS", sums, 1) : unsetenv("SUMAC_CUDA_SUMS"), 0);
}

/* 2 A x - 3 y, for fixed random x and y. Each of several applies must give the same bits. */
static double *scaled_product(sumac_device *device, const sumac_space *space, const sumac_physics *physics,
                              const sumac_constraints *fixed, int64_t *colors)
{
    const int64_t n = unknowns_of(space);
    sumac_operator *op = NULL;
    sumac_vector *vectors[3] = {NULL};
    assert_ok(sumac_operator_create(device, space, physics, SUMAC_OPERATOR(.constraints = fixed), &op));
    for (int k = 0; k < 3; k++) {
        double *values = random_values(n, (uint64_t)k + 1);
        assert_ok(sumac_vector_create(device, n, SUMAC_FLOAT64, &vectors[k]));
        assert_ok(sumac_vector_set_values(vectors[k], values, n));
        free(values);
    }
    double *first = NULL;
    for (int round = 0; round < (test_device_is_emulated() ? 2 : 5); round++) {
        assert_ok(sumac_vector_copy(vectors[1], vectors[2]));
        assert_ok(sumac_operator_apply_scaled(op, 2, vectors[0], -3, vectors[2]));
        double *product = values_of(vectors[2]);
        if (first) assert_int_equal(memcmp(product, first, n * sizeof *first), 0);
        free(first);
        first = product;
    }
    *colors = info_of_operator(op).colors;
    for (int k = 0; k < 3; k++) sumac_vector_destroy(vectors[k]);
    sumac_operator_destroy(op);
    return first;
}

/* Returns the number of slabs with deferred sums. */
static int64_t compare_with_cpu(int dim, int64_t n, int degree, int components, const sumac_physics *physics)
{
    sumac_device *cpu = NULL;
    sumac_mesh *mesh = NULL;
    int64_t colors = 0;
    assert_ok(sumac_device_open("cpu", &cpu));
    assert_ok(
        sumac_mesh_create_box(SUMAC_BOX(.dim = dim, .cells = {n, n, (dim - 2) * n}, .perturb = 0.2), &mesh));
    sumac_space *space = space_on(mesh, degree, components);
    sumac_constraints *fixed = constraints_at_random(space);
    double *want = scaled_product(cpu, space, physics, fixed, &colors);
    for (int k = dim == 3 && degree <= 2 ? 0 : 1; k < 3; k++) {
        const char *sums = (const char *[]){"patches", "colored", "deferred"}[k];
        force(sums);
        double *got = scaled_product(the_device, space, physics, fixed, &colors);
        assert_values_agree(got, want, unknowns_of(space), SUMAC_FLOAT64, sums);
        free(got);
    }
    force(NULL);
    free(want);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(cpu);
    return colors;
}

static void several_components_agree_with_the_cpu(void **state)
{
    compare_with_cpu(3, 5, 2, 3, sumac_elasticity());
    compare_with_cpu(3, 7, 1, 3, sumac_elasticity());
    if (is_wanted(true)) compare_with_cpu(2, 9, 3, 4, sumac_mass());
    if (is_wanted(false)) compare_with_cpu(3, 4, 4, 3, sumac_laplace());
}

/* Thirteen components make thirteen blocks of each batch. */
static void blocks_that_wait_for_more_blocks_than_they_have_threads_agree(void **state)
{
    compare_with_cpu(3, 12, 2, 13, sumac_mass());
}

static void several_slabs_agree_with_the_cpu(void **state)
{
    assert_true(compare_with_cpu(2, 510, 1, 1, sumac_laplace()) > 1);
    for (int degree = 1; degree <= 6 && !test_device_is_emulated(); degree++)
        if (is_wanted(degree == 4))
            assert_true(compare_with_cpu(3, 180 / degree, degree, 1, sumac_helmholtz()) > 1);
}

static void limit_shared_memory(const char *bytes)
{
    assert_int_equal(setenv("SUMAC_CUDA_SHARED", bytes, 1), 0);
}

/* In an H100 a block takes five of these cells, in 84 kB. The mesh needs more blocks than a spilled launch
 * has. */
static void the_bits_do_not_depend_on_shared_memory(void **state)
{
    sumac_mesh *mesh = box_mesh(3, 9, 0.2);
    sumac_space *space = space_on(mesh, 6, 3);
    for (int k = 0; k < 2; k++) {
        if (!is_wanted(k == 0)) continue;
        int64_t colors = 0;
        force(k == 0 ? "colored" : "deferred");
        double *roomy = scaled_product(the_device, space, sumac_mass(), NULL, &colors);
        limit_shared_memory("65536");
        double *spilled = scaled_product(the_device, space, sumac_mass(), NULL, &colors);
        limit_shared_memory("");
        assert_int_equal(memcmp(roomy, spilled, unknowns_of(space) * sizeof *roomy), 0);
        free(roomy);
        free(spilled);
    }
    force(NULL);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void unknown_settings_are_refused(void **state)
{
    setting place = adaptive_setting(2, 1, 1);
    sumac_operator *op = NULL;
    force("atomic");
    assert_refused(sumac_operator_create(the_device, place.space, sumac_mass(), NULL, &op),
                   SUMAC_ERROR_ARGUMENT, "patches, colored or deferred");
    force(NULL);
    limit_shared_memory("64k");
    assert_refused(sumac_operator_create(the_device, place.space, sumac_mass(), NULL, &op),
                   SUMAC_ERROR_ARGUMENT, "not a number of bytes");
    limit_shared_memory("");
    setting_destroy(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_components_agree_with_the_cpu),
        cmocka_unit_test(blocks_that_wait_for_more_blocks_than_they_have_threads_agree),
        cmocka_unit_test(several_slabs_agree_with_the_cpu),
        cmocka_unit_test(the_bits_do_not_depend_on_shared_memory),
        cmocka_unit_test(unknown_settings_are_refused),
    };
    return RUN_ON_DEVICE(tests);
}
