#include <math.h>

#include "space/fields.h"
#include "space/meshes.h"
#include "support/support.h"

static bool on_left(const double *x, int dim, int component)
{
    return x[0] < 1e-12;
}

static bool on_left_in_0_and_2(const double *x, int dim, int component)
{
    return on_left(x, dim, component) && component != 1;
}

static bool on_unit_box(const double *x, int dim, int component)
{
    bool found = false;
    for (int a = 0; a < dim; a++) found |= x[a] < 1e-12 || x[a] > 1 - 1e-12;
    return found;
}

static void the_whole_boundary_is_fixed_to_zero(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 4; degree++) {
            sumac_mesh *mesh = unstructured_mesh(dim, 1, 4);
            sumac_space *space = space_of(mesh, degree, 2);
            sumac_constraints *fixed = constraints_of(space);
            assert_ok(sumac_constraints_fix_boundary(fixed, NULL));
            assert_fixes(space, fixed, on_unit_box, NULL);
            sumac_constraints_destroy(fixed);
            sumac_space_destroy(space);
            sumac_mesh_destroy(mesh);
        }
}

static int create_space(void **state)
{
    sumac_mesh *mesh = NULL;
    assert_ok(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 2, 2}, .perturb = 0.3), &mesh));
    *state = space_of(mesh, 3, 3);
    sumac_mesh_destroy(mesh);
    return 0;
}

static int destroy_space(void **state)
{
    sumac_space_destroy(*state);
    return 0;
}

static void a_function_gives_the_values_of_chosen_components_on_a_tag(void **state)
{
    polynomial_shape shape = {5, 3};
    double *want = interpolant_of(*state, polynomial, &shape);
    sumac_constraints *fixed = constraints_of(*state);
    assert_ok(sumac_constraints_fix(
        fixed, SUMAC_FIX(.tag = "1", .components = 5, .function = polynomial, .context = &shape)));
    assert_fixes(*state, fixed, on_left_in_0_and_2, want);
    sumac_constraints_destroy(fixed);
    free(want);
}

static void an_array_gives_the_values_and_the_later_ones_win(void **state)
{
    double *want = random_values(*state, 2), *positions = positions_of(*state);
    const int64_t length = info_of(*state).unknowns;
    sumac_constraints *fixed = constraints_of(*state);
    assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.values = want, .length = length)));
    assert_fixes(*state, fixed, on_unit_box, want);
    assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
    for (int64_t u = 0; u < length; u++) want[u] *= !on_left(&positions[3 * u], 3, 0);
    assert_fixes(*state, fixed, on_unit_box, want);
    sumac_constraints_destroy(fixed);
    free(want);
    free(positions);
}

static void new_values_replace_those_of_the_same_unknowns(void **state)
{
    polynomial_shape shape = {2, 3};
    double *want = interpolant_of(*state, polynomial, &shape);
    sumac_constraints *fixed = constraints_of(*state);
    assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
    assert_ok(sumac_constraints_interpolate(fixed, polynomial, &shape));
    assert_fixes(*state, fixed, on_left, want);
    sumac_constraints_destroy(fixed);
    free(want);
}

static void lists_are_sorted_and_merged(void **state)
{
    sumac_constraints *fixed = constraints_of(*state);
    assert_ok(sumac_constraints_fix_unknowns(fixed, 4, (sumac_index[]){9, 2, 9, 5}, (double[]){1, 2, 3, 4}));
    assert_ok(sumac_constraints_fix_unknowns(fixed, 2, (sumac_index[]){5, 0}, NULL));
    int64_t count = 0;
    const sumac_index *unknowns = NULL;
    const double *values = NULL;
    assert_ok(sumac_constraints_get(fixed, &count, &unknowns, &values));
    assert_int_equal(count, 4);
    assert_memory_equal(unknowns, ((sumac_index[]){0, 2, 5, 9}), 4 * sizeof *unknowns);
    assert_memory_equal(values, ((double[]){0, 2, 0, 3}), 4 * sizeof *values);
    sumac_constraints_destroy(fixed);
}

static void one_over_y(const double *x, double *values, void *context)
{
    values[0] = values[1] = values[2] = 1 / x[1];
}

static void a_refused_change_changes_nothing(void **state)
{
    const sumac_status argument = SUMAC_ERROR_ARGUMENT;
    const sumac_index length = (sumac_index)info_of(*state).unknowns;
    double *values = random_values(*state, 1);
    sumac_constraints *fixed = constraints_of(*state);
    assert_ok(sumac_constraints_fix_boundary(fixed, "1"));
    assert_refused(sumac_constraints_fix_boundary(fixed, "wall"), argument, "1, 2, 3, 4, 5, 6");
    assert_refused(sumac_constraints_fix_boundary(NULL, NULL), argument, "constraints is NULL");
    assert_refused(sumac_constraints_fix(fixed, SUMAC_FIX(.components = 8)), argument, "it has 3");
    assert_refused(sumac_constraints_fix(fixed, SUMAC_FIX(.values = values, .length = 3)), argument,
                   "3 entries");
    assert_refused(
        sumac_constraints_fix(fixed, SUMAC_FIX(.values = values, .length = length, .function = one_over_y)),
        argument, "not from both");
    assert_refused(sumac_constraints_fix(fixed, SUMAC_FIX(.function = one_over_y)), argument,
                   "inf in component 0 at (");
    assert_refused(sumac_constraints_interpolate(fixed, one_over_y, NULL), argument, "must be finite");
    assert_refused(sumac_constraints_fix_unknowns(fixed, 2, (sumac_index[]){0, length}, NULL), argument,
                   "entry 1");
    assert_refused(sumac_constraints_fix_unknowns(fixed, 1, (sumac_index[]){-1}, NULL), argument, "entry 0");
    assert_refused(sumac_constraints_fix_unknowns(fixed, 1, (sumac_index[]){7}, (double[]){NAN}), argument,
                   "unknown 7");
    assert_refused(sumac_constraints_fix_unknowns(fixed, -1, NULL, NULL), argument, "negative");
    assert_fixes(*state, fixed, on_left, NULL);
    sumac_constraints_destroy(fixed);
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_boundary_is_fixed_to_zero),
        cmocka_unit_test(a_function_gives_the_values_of_chosen_components_on_a_tag),
        cmocka_unit_test(an_array_gives_the_values_and_the_later_ones_win),
        cmocka_unit_test(new_values_replace_those_of_the_same_unknowns),
        cmocka_unit_test(lists_are_sorted_and_merged),
        cmocka_unit_test(a_refused_change_changes_nothing),
    };
    return cmocka_run_group_tests(tests, create_space, destroy_space);
}
