/* What an apply promises on any mesh. Most tests use Helmholtz of degree 2 in 3D, and so share their kernels.
 */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "operator/fixture.h"

/* Cells 2k and 2k + 1 touch, and k runs through all pairs of orientations. */
static int orient_in_pairs(int64_t cell, int dim)
{
    return (int)(cell % 2 ? cell / 2 / grid_orientations(dim) : cell / 2);
}

static void neighbours_agree_in_every_pair_of_orientations(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 2; degree <= 4; degree++) {
            if (dim == 3 && degree == 4 && !test_is_full()) continue;
            if (!is_wanted(dim == 3 && degree == 2)) continue;
            const int pairs = grid_orientations(dim) * grid_orientations(dim);
            assert_scenario_agrees(GRID_MESH(dim, {2, 1, 1}, .orientation = orient_in_pairs, .copies = pairs),
                                   SCENARIO(.degree = degree));
        }
}

static void each_cell_gets_the_cheapest_exact_geometry(void **state)
{
    const grid layers = {3, {4, 3, 2}, .shape = GRID_MIXED};
    sumac_operator_info info = assert_scenario_agrees(grid_mesh(&layers), SCENARIO(.degree = 2));
    assert_int_equal(info.affine_cells, 6);
    assert_int_equal(info.multilinear_cells, 6);
    assert_int_equal(info.stored_cells, 12);

    info =
        assert_scenario_agrees(grid_mesh(&layers), SCENARIO(.degree = 2, .geometry = SUMAC_GEOMETRY_STORED));
    assert_int_equal(info.stored_cells, 24);
    assert_int_equal(info.affine_cells + info.multilinear_cells, 0);
}

static void cells_along_the_axes_agree(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (physics_kind physics = HELMHOLTZ; physics <= MASS; physics++) {
            if (!is_wanted(dim == 3 && physics == HELMHOLTZ)) continue;
            sumac_mesh *mesh = NULL;
            assert_ok(sumac_mesh_create_box(SUMAC_BOX(dim, {5, 3, dim == 3 ? 2 : 0}), &mesh));
            assert_scenario_agrees(mesh, SCENARIO(physics, .degree = 2, .fix = FIX_BOUNDARY));
        }
}

/* Of a box with this side, a thousand sides from the origin. */
static fixture *distant_box(double side, double perturb, const scenario *plan)
{
    const double near = 1000 * side, far = 1001 * side;
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(
        SUMAC_BOX(3, {3, 3, 3}, {near, near, near}, {far, far, far}, .perturb = perturb), &mesh));
    return fixture_create(mesh, plan);
}

/* The sides are powers of two, so all meshes are exactly alike and have one numbering. */
static void check_units(double perturb, const scenario *plan)
{
    fixture *unit = distant_box(1, perturb, plan);
    double *want = fixture_expected_product(unit);
    for (int exponent = -30; exponent <= 30; exponent += 20) {
        fixture *setup = distant_box(ldexp(1, exponent), perturb, plan);
        fixture_apply(setup);
        for (int64_t i = 0; i < setup->n; i++)
            setup->output[i] = ldexp(setup->output[i], -exponent * (plan->physics == MASS ? 3 : 1));
        assert_agrees(setup, setup->output, want, "scaled mesh");
        fixture_destroy(setup);
    }
    free(want);
    fixture_destroy(unit);
}

static void float32_copes_with_any_units_and_offset(void **state)
{
    for (physics_kind physics = LAPLACE; physics <= MASS; physics++)
        for (int form = 0; form < 3; form++)
            if (is_wanted(physics == LAPLACE && form == 1))
                check_units(form ? 0.3 : 0,
                            SCENARIO(physics, .degree = 2, .precision = SUMAC_FLOAT32,
                                     .geometry = form == 2 ? SUMAC_GEOMETRY_STORED : SUMAC_GEOMETRY_AUTO));
}

static void fixed_unknowns_have_one_or_zero_on_the_diagonal(void **state)
{
    for (fixed_kind fix = FIX_BOUNDARY; fix <= FIX_AT_RANDOM; fix++)
        for (sumac_fixed_diagonal kind = SUMAC_FIXED_ONE; kind <= SUMAC_FIXED_ZERO; kind++)
            assert_scenario_agrees(GRID_MESH(3, {3, 3, 2}),
                                   SCENARIO(.degree = 2, .fix = fix, .fixed_diagonal = kind));
}

static void a_nan_in_a_fixed_unknown_reaches_no_other(void **state)
{
    fixture *setup = fixture_create(GRID_MESH(3, {3, 3, 2}), SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM));
    double *want = fixture_expected_product(setup);
    set_fixed(setup->fixed, setup->input, NAN, NULL);
    fixture_apply(setup);
    set_fixed(setup->fixed, setup->output, 1, want);
    assert_agrees(setup, setup->output, want, "apply");
    free(want);
    fixture_destroy(setup);
}

static void check_scaling(const scenario *plan)
{
    static const double factors[][2] = {{1, 0}, {-2.5, 0}, {0, 0}, {1, 1}, {0.75, -3}, {0, 0.5}};
    fixture *setup = fixture_create(GRID_MESH(3, {4, 3, 3}), plan);
    double *product = fixture_expected_product(setup);
    double *before = random_values(setup->n, 5);
    double *want = reference_allocate(setup->n, sizeof *want);
    for (size_t k = 0; k < sizeof factors / sizeof *factors; k++) {
        const double alpha = factors[k][0], beta = factors[k][1];
        for (int64_t i = 0; i < setup->n; i++) want[i] = alpha * product[i] + beta * before[i];
        if (beta == 0)
            fixture_fill_y(setup, NAN);
        else
            assert_ok(sumac_vector_set_values(setup->y, before, setup->n));
        assert_ok(sumac_operator_apply_scaled(setup->op, alpha, setup->x, beta, setup->y));
        assert_agrees(setup, fixture_read_y(setup), want, "scaled apply");
    }
    free(product);
    free(before);
    free(want);
    fixture_destroy(setup);
}

static void alpha_and_beta_scale_and_beta_zero_ignores_nan(void **state)
{
    check_scaling(SCENARIO(.degree = 2));
    check_scaling(SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM));
    check_scaling(SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM, .fixed_diagonal = SUMAC_FIXED_ZERO));
    if (is_wanted(false))
        check_scaling(
            SCENARIO(.degree = 3, .components = 3, .precision = SUMAC_FLOAT32, .fix = FIX_AT_RANDOM));
}

/* Both arrays lie in one allocation, at odd places, with one entry before and one after them. */
static void the_callers_arrays_need_no_alignment_and_are_not_overrun(void **state)
{
    fixture *setup = fixture_create(GRID_MESH(3, {3, 2, 2}), SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM));
    const int64_t n = setup->n;
    double *want = random_values(2 * n + 2, 1);
    memcpy(want + 1, setup->input, n * sizeof *want);
    sumac_vector *block = vector_of(want, 2 * n + 2, SUMAC_FLOAT64);
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(block, &info));
    assert_ok(
        sumac_operator_apply_arrays(setup->op, 1, (double *)info.data + 1, 0, (double *)info.data + 1 + n));

    memcpy(want + 1 + n, fixture_apply(setup), n * sizeof *want);
    double *got = values_of(block);
    assert_memory_equal(got, want, (2 * n + 2) * sizeof *got);
    free(got);
    free(want);
    sumac_vector_destroy(block);
    fixture_destroy(setup);
}

static void a_coefficient_changes_between_applies(void **state)
{
    static const coefficient_kind kinds[] = {COEFFICIENT_CONSTANT, COEFFICIENT_VARIABLE, COEFFICIENT_ONE};
    fixture *setup = fixture_create(GRID_MESH(3, {3, 2, 2}), SCENARIO(.degree = 2));
    for (int k = 0; k < 3; k++) {
        fixture_set_coefficient(setup, kinds[k]);
        assert_apply_agrees(setup);
        assert_diagonal_agrees(setup);
    }
    fixture_destroy(setup);
}

/* Large enough for several tiles, but under the emulator. */
static fixture *large_fixture(void)
{
    const int side = test_device_is_emulated() ? 5 : 28;
    return fixture_create(GRID_MESH(3, {side, side, side}, GRID_MIXED),
                          SCENARIO(.degree = 2, .fix = FIX_BOUNDARY));
}

static void bits_repeat_over_100_applies_and_any_number_of_threads(void **state)
{
    static const int thread_counts[] = {1, 2, 5};
    const int usual_threads = omp_get_max_threads();
    double *first = NULL;
    for (int k = 0; k < 3; k++) {
        omp_set_num_threads(thread_counts[k]);
        fixture *setup = large_fixture();
        if (!first) {
            assert_apply_agrees(setup);
            first = values_of(setup->y);
        }
        for (int round = 0; round < 34; round++)
            assert_int_equal(memcmp(fixture_apply(setup), first, setup->n * sizeof *first), 0);
        fixture_destroy(setup);
    }
    omp_set_num_threads(usual_threads);
    free(first);
}

/* With no wait between them, each apply must still see the whole result of the one before. */
static void chained_applies_give_the_bits_of_separate_ones(void **state)
{
    fixture *setup = large_fixture();
    for (int round = 0; round < 3; round++) {
        assert_ok(sumac_operator_apply(setup->op, setup->x, setup->y));
        assert_ok(sumac_operator_apply(setup->op, setup->y, setup->x));
    }
    double *chained = values_of(setup->x);
    for (int round = 0; round < 6; round++)
        memcpy(setup->input, fixture_apply(setup), setup->n * sizeof(double));
    assert_int_equal(memcmp(chained, setup->input, setup->n * sizeof *chained), 0);
    free(chained);
    fixture_destroy(setup);
}

/* The hash of the result's bits, on a device that the emulator opens with `variable` set. */
static uint64_t emulated_checksum(const char *variable, const char *value)
{
    sumac_device *usual = the_device;
    setenv(variable, value, 1);
    the_device = test_device_open();
    fixture *setup = fixture_create(GRID_MESH(3, {5, 4, 4}, GRID_MIXED, .split_share = 0.3),
                                    SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM));
    assert_apply_agrees(setup);
    const uint64_t checksum = XXH3_64bits(setup->output, setup->n * sizeof *setup->output);
    fixture_destroy(setup);
    sumac_device_destroy(the_device);
    the_device = usual;
    unsetenv(variable);
    return checksum;
}

static void bits_depend_on_neither_the_order_of_threads_nor_dependent_launches(void **state)
{
    if (!test_device_is_emulated()) skip();
    const uint64_t usual = emulated_checksum("SUMAC_EMULATOR_ARCH", "90");
    assert_int_equal(emulated_checksum("SUMAC_EMULATOR_ARCH", "80"), usual);
    assert_int_equal(emulated_checksum("SUMAC_EMULATOR_REVERSE", "1"), usual);
}

static void an_apply_neither_allocates_nor_copies(void **state)
{
    fixture *setup = fixture_create(GRID_MESH(3, {3, 2, 2}), SCENARIO(.degree = 2, .fix = FIX_BOUNDARY));
    const sumac_device_info before = info_of_device();
    assert_ok(sumac_operator_apply(setup->op, setup->x, setup->y));
    assert_int_equal(info_of_device().copies, before.copies);
    assert_int_equal(info_of_device().bytes_in_use, before.bytes_in_use);
    fixture_destroy(setup);
}

static void an_operator_outlives_what_it_was_made_from(void **state)
{
    fixture *setup = fixture_create(GRID_MESH(3, {2, 2, 2}), SCENARIO(.degree = 2, .fix = FIX_AT_RANDOM));
    double *want = fixture_expected_product(setup);
    assert_ok(sumac_constraints_fix_boundary(setup->fixed, NULL));
    sumac_mesh_destroy(setup->mesh);
    sumac_space_destroy(setup->space);
    sumac_constraints_destroy(setup->fixed);
    setup->mesh = NULL;
    setup->space = NULL;
    setup->fixed = NULL;
    fixture_set_coefficient(setup, COEFFICIENT_VARIABLE);
    fixture_set_coefficient(setup, COEFFICIENT_ONE);
    assert_agrees(setup, fixture_apply(setup), want, "apply");
    free(want);
    fixture_destroy(setup);
}

static void every_call_works_on_zero_cells(void **state)
{
    fixture *setup = fixture_create(
        box_mesh(3, 0, 0), SCENARIO(.coefficient = COEFFICIENT_VARIABLE, .degree = 2, .fix = FIX_BOUNDARY));
    assert_int_equal(setup->info.rows, 0);
    assert_ok(sumac_operator_apply(setup->op, setup->x, setup->y));
    assert_ok(sumac_operator_apply_scaled(setup->op, 2, setup->x, 3, setup->y));
    assert_ok(sumac_operator_diagonal(setup->op, setup->y));
    assert_ok(sumac_operator_lift(setup->op, setup->x, setup->y));
    assert_ok(sumac_operator_get_points(setup->op, setup->output, 0));

    sumac_operator *ops[5] = {
        operator_of(setup->space, sumac_helmholtz(), SUMAC_OPERATOR(setup->fixed, .domain = SUMAC_ON_FACES)),
        operator_of(setup->space, sumac_squared_error(), NULL)};
    assert_near(integral_of(ops[1], setup->input, "squared_error"), 0, 0);
    assert_ok(sumac_operator_create_sum(2, (sumac_operator *[]){setup->op, ops[0]}, NULL, &ops[2]));
    assert_ok(sumac_operator_create_transpose(ops[2], &ops[3]));
    assert_ok(sumac_operator_create_jacobian(ops[3], setup->x, NULL, &ops[4]));
    sumac_jacobian_check found = {.size = sizeof found};
    assert_ok(sumac_operator_check_jacobian(ops[4], ops[3], setup->x, NULL, &found));
    assert_int_equal(found.row, -1);
    for (int k = 0; k < 5; k++) sumac_operator_destroy(ops[k]);
    fixture_destroy(setup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_agree_in_every_pair_of_orientations),
        cmocka_unit_test(each_cell_gets_the_cheapest_exact_geometry),
        cmocka_unit_test(cells_along_the_axes_agree),
        cmocka_unit_test(float32_copes_with_any_units_and_offset),
        cmocka_unit_test(fixed_unknowns_have_one_or_zero_on_the_diagonal),
        cmocka_unit_test(a_nan_in_a_fixed_unknown_reaches_no_other),
        cmocka_unit_test(alpha_and_beta_scale_and_beta_zero_ignores_nan),
        cmocka_unit_test(the_callers_arrays_need_no_alignment_and_are_not_overrun),
        cmocka_unit_test(a_coefficient_changes_between_applies),
        cmocka_unit_test(bits_repeat_over_100_applies_and_any_number_of_threads),
        cmocka_unit_test(chained_applies_give_the_bits_of_separate_ones),
        cmocka_unit_test(bits_depend_on_neither_the_order_of_threads_nor_dependent_launches),
        cmocka_unit_test(an_apply_neither_allocates_nor_copies),
        cmocka_unit_test(an_operator_outlives_what_it_was_made_from),
        cmocka_unit_test(every_call_works_on_zero_cells),
    };
    return RUN_ON_DEVICE(tests);
}
