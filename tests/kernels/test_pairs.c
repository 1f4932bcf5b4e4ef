/* Patches whose sums meet in pairs, which only CUDA has. test_table.c has them in every mode. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/fixture.h"

static fixture *by_patches(sumac_mesh *mesh, const scenario *plan)
{
    fixture *setup = fixture_create(mesh, plan);
    assert_non_null(strstr(setup->info.kernel, "patches"));
    return setup;
}

/* Triangles round one vertex, which every patch has. */
static sumac_mesh *fan(int n)
{
    double(*points)[2] = calloc((size_t)n + 1, sizeof *points);
    int64_t(*cells)[3] = calloc((size_t)n, sizeof *cells);
    for (int k = 0; k < n; k++) {
        points[k + 1][0] = cos(2 * M_PI * k / n);
        points[k + 1][1] = sin(2 * M_PI * k / n);
        cells[k][1] = k + 1;
        cells[k][2] = (k + 1) % n + 1;
    }
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create(SUMAC_MESH(.cell_type = SUMAC_TRIANGLE, .n_points = n + 1, .points = *points,
                                           .n_cells = n, .cells = *cells),
                                &mesh));
    free(points);
    free(cells);
    return mesh;
}

static void a_vertex_of_forty_patches_gets_every_sum(void **state)
{
    fixture *setup = by_patches(fan(2530), SCENARIO(MASS, .degree = 1));
    assert_apply_agrees(setup);
    assert_diagonal_agrees(setup);
    fixture_destroy(setup);
}

/* A slot cannot hold the NaN whose bits are all set, and must not take it for empty. */
static void an_apply_to_nan_leaves_the_next_one_right(void **state)
{
    fixture *setup = by_patches(shape_mesh(TETRAHEDRA, 4, CELLS_STRAIGHT), SCENARIO(LAPLACE, .degree = 1));
    double *kept = setup->input, *all_set = malloc((size_t)setup->n * sizeof *all_set);
    setup->input = memset(all_set, 0xFF, (size_t)setup->n * sizeof *all_set);
    assert_ok(sumac_vector_set_values(setup->x, all_set, setup->n));
    fixture_fill_y(setup, 1);
    assert_ok(sumac_operator_apply(setup->op, setup->x, setup->y));
    const double *y = fixture_read_y(setup);
    for (int64_t i = 0; i < setup->n; i++) assert_true(isnan(y[i]));
    setup->input = kept;
    assert_apply_agrees(setup);
    free(all_set);
    fixture_destroy(setup);
}

/* Applies with an environment variable at 0 and then at 1. */
static void assert_bits_ignore(const char *variable, int cubes, const scenario *plan)
{
    fixture *setups[2];
    for (int k = 0; k < 2; k++) {
        assert_int_equal(setenv(variable, k ? "1" : "0", 1), 0);
        setups[k] = by_patches(shape_mesh(TETRAHEDRA, cubes, CELLS_PARTLY_CURVED), plan);
        fixture_apply(setups[k]);
    }
    assert_int_equal(unsetenv(variable), 0);
    assert_memory_equal(setups[0]->output, setups[1]->output, (size_t)setups[0]->n * sizeof(double));
    for (int k = 0; k < 2; k++) fixture_destroy(setups[k]);
}

/* The emulator then runs the thread blocks backwards. A GPU has an order of its own each time. */
static void bits_ignore_the_order_of_the_patches(void **state)
{
    assert_bits_ignore("SUMAC_EMULATOR_REVERSE", 6, SCENARIO(LAPLACE, .degree = 1));
}

static void tensor_cores_and_their_twin_give_the_same_bits(void **state)
{
    for (int degree = 3; degree <= 6; degree++)
        if (is_wanted(degree == 5))
            assert_bits_ignore("SUMAC_CUDA_TENSOR_CORES", 3,
                               SCENARIO(degree % 2 ? LAPLACE : HELMHOLTZ, .degree = degree));
}

static void a_wrong_choice_of_tensor_cores_is_refused(void **state)
{
    sumac_mesh *mesh = shape_mesh(TETRAHEDRA, 1, CELLS_AFFINE);
    sumac_space *space = space_on(mesh, 3, 1);
    sumac_operator *op = NULL;
    assert_int_equal(setenv("SUMAC_CUDA_TENSOR_CORES", "off", 1), 0);
    assert_int_equal(sumac_operator_create(the_device, space, sumac_laplace(), NULL, &op),
                     SUMAC_ERROR_ARGUMENT);
    assert_non_null(strstr(sumac_last_error(), "SUMAC_CUDA_TENSOR_CORES"));
    assert_int_equal(unsetenv("SUMAC_CUDA_TENSOR_CORES"), 0);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* In a periodic box that is one cell wide, a cell holds some unknowns twice. */
static void the_diagonal_joins_repeated_unknowns(void **state)
{
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {1, 2, 1}, .cell_type = SUMAC_TETRAHEDRON),
                                    &mesh));
    const sumac_periodic_pair pair = {"1", "2"};
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .periodic = &pair, .n_periodic = 1), &space));
    sumac_operator *op = operator_of(space, sumac_helmholtz(), NULL);
    const int64_t n = unknowns_of(space);
    double *unit = calloc((size_t)n, sizeof *unit), *want = calloc((size_t)n, sizeof *want);
    for (int64_t i = 0; i < n; i++) {
        unit[i] = 1;
        double *column = product_of(op, unit);
        unit[i] = 0;
        want[i] = column[i];
        free(column);
    }
    assert_results_agree(op, diagonal_of(op), want, "diagonal");
    free(unit);
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

/* Patches have their full size only where there are hundreds of them. */
static void patches_of_full_size_agree(void **state)
{
    if (!test_is_full() || getenv("SUMAC_CUDA_LIBRARY")) {
        print_message("skipped: this takes SUMAC_TEST_FULL and a GPU\n");
        skip();
    }
    const int cubes[] = {45, 36, 29, 23};
    for (int degree = 1; degree <= 4; degree++) {
        if (!is_wanted(true)) continue;
        fixture *setup = by_patches(shape_mesh(TETRAHEDRA, cubes[degree - 1], CELLS_PARTLY_CURVED),
                                    SCENARIO(LAPLACE, .degree = degree, .fix = FIX_AT_RANDOM));
        assert_apply_agrees(setup);
        fixture_destroy(setup);
    }
}

static void a_cell_too_large_for_a_patch_takes_the_general_kernel(void **state)
{
    if (!is_wanted(true)) return;
    fixture *setup =
        fixture_create(shape_mesh(TETRAHEDRA, 1, CELLS_AFFINE), SCENARIO(MASS, .degree = 5, .components = 9));
    assert_non_null(strstr(setup->info.kernel, "general"));
    assert_apply_agrees(setup);
    fixture_destroy(setup);
}

static void multigrid_keeps_float64_where_that_has_tensor_cores(void **state)
{
    for (int degree = 3; degree >= 3 - test_is_full(); degree--) {
        fixture *setup = by_patches(shape_mesh(TETRAHEDRA, 2, CELLS_AFFINE),
                                    SCENARIO(LAPLACE, .degree = degree, .fix = FIX_BOUNDARY));
        sumac_solver *solver = NULL;
        sumac_solver_info info = {.size = sizeof info};
        assert_ok(sumac_solver_create(setup->op, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), &solver));
        assert_ok(sumac_solver_get_info(solver, &info));
        assert_int_equal(info.precision, degree == 3 ? SUMAC_FLOAT64 : SUMAC_FLOAT32);
        sumac_solver_destroy(solver);
        fixture_destroy(setup);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vertex_of_forty_patches_gets_every_sum),
        cmocka_unit_test(an_apply_to_nan_leaves_the_next_one_right),
        cmocka_unit_test(bits_ignore_the_order_of_the_patches),
        cmocka_unit_test(tensor_cores_and_their_twin_give_the_same_bits),
        cmocka_unit_test(a_wrong_choice_of_tensor_cores_is_refused),
        cmocka_unit_test(the_diagonal_joins_repeated_unknowns),
        cmocka_unit_test(multigrid_keeps_float64_where_that_has_tensor_cores),
        cmocka_unit_test(patches_of_full_size_agree),
        cmocka_unit_test(a_cell_too_large_for_a_patch_takes_the_general_kernel),
    };
    return RUN_ON_DEVICE(tests);
}
