/* The portable kernels against the dense reference, in a Kokkos that sumac starts. */
#include <string.h>
#include <sumac/kokkos.h>

#include "operator/fixture.h"

static int open_portable(void **state)
{
    assert_ok(sumac_device_open("kokkos:portable", &the_device));
    return 0;
}

static void assert_agrees_with_kernel(sumac_mesh *mesh, const scenario *plan, const char *kernel)
{
    fixture *setup = fixture_create(mesh, plan);
    assert_string_equal(setup->info.kernel, kernel);
    assert_apply_agrees(setup);
    assert_diagonal_agrees(setup);
    fixture_destroy(setup);
}

static void every_size_by_lines_matches_dense_assembly(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int points = 2; points <= 10; points++) {
            const int degree = dim == 2 || points < 5 ? points - 1 : points % 3 + 2;
            assert_agrees_with_kernel(
                GRID_MESH(dim, .cells = {3, 1, 1}, .shape = GRID_MIXED, .split = points < 8),
                SCENARIO(.physics = points == 10 ? MASS : (physics_kind)(points % 3), .degree = degree,
                         .points = points, .components = points == 3 ? 2 : 1,
                         .coefficient = (coefficient_kind)(points / 2 % 3), .fix = FIX_AT_RANDOM,
                         .precision = points == 4 ? SUMAC_FLOAT32 : SUMAC_FLOAT64),
                "portable, by lines");
        }
}

static void other_sizes_take_the_general_kernel(void **state)
{
    assert_agrees_with_kernel(GRID_MESH(2, .cells = {2, 2}, .split = 1), SCENARIO(.degree = 10),
                              "portable, general");
    assert_agrees_with_kernel(GRID_MESH(3, .cells = {2, 1, 1}, .split = 1),
                              SCENARIO(.degree = 3, .points = 3), "portable, general");
}

static void kokkos_outlives_the_devices_that_started_it(void **state)
{
    harness_close(state);
    assert_ok(sumac_device_open("kokkos", &the_device));
    assert_string_equal(info_of_device().backend, "kokkos");
    fixture *setup = fixture_create(box_mesh(2, 3, 0.2), SCENARIO(.degree = 2));
    assert_null(strstr(setup->info.kernel, "portable"));
    assert_apply_agrees(setup);
    fixture_destroy(setup);
    assert_int_equal(info_of_device().bytes_in_use, 0);
}

static void wrong_options_are_refused(void **state)
{
    sumac_device *device = NULL;
    assert_refused(sumac_device_open("kokkos:0", &device), SUMAC_ERROR_ARGUMENT, "kokkos:portable");
    assert_refused(sumac_device_open_kokkos(SUMAC_KOKKOS(.choice = 2), &device), SUMAC_ERROR_ARGUMENT,
                   "choice");
    assert_refused(sumac_device_open_kokkos(NULL, NULL), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_null(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_by_lines_matches_dense_assembly),
        cmocka_unit_test(other_sizes_take_the_general_kernel),
        cmocka_unit_test(kokkos_outlives_the_devices_that_started_it),
        cmocka_unit_test(wrong_options_are_refused),
    };
    return cmocka_run_group_tests(tests, open_portable, harness_close);
}
