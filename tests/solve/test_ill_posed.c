/* The device's part in handling separate bodies. The tests in Python try many more supports on the CPU. */
#include <stdlib.h>

#include "solve/problems.h"

static void floating_bodies_are_solved_if_each_balances(void **state)
{
    for (int copies = 1; copies <= 2; copies++) {
        setting place = setting_create(GRID_MESH(2, {3, 2}, .copies = copies), 2, 1);
        sumac_operator *op = operator_of(place.space, sumac_laplace(), NULL);
        double *values = random_values(place.n, 1);
        sumac_vector *want = vector_of(values, place.n, SUMAC_FLOAT64),
                     *b = vector_of(NULL, place.n, SUMAC_FLOAT64);
        sumac_vector *x = vector_of(NULL, place.n, SUMAC_FLOAT64);
        sumac_solver *solver = NULL;
        sumac_solve_result result = {.size = sizeof result};
        assert_ok(sumac_solver_create(op, NULL, &solver));
        assert_refused(sumac_solver_solve(solver, want, x, &result), SUMAC_ERROR_SOLVE, "do not balance");
        assert_int_equal(result.reason, SUMAC_INCOMPATIBLE);
        assert_ok(sumac_operator_apply(op, want, b));
        assert_ok(sumac_solver_solve(solver, b, x, &result));
        assert_ok(sumac_vector_fill(b, 1));
        assert_ok(sumac_solver_set_means(solver, b, want, x));
        assert_near(distance_between(x, want), 0, 1e-8);
        sumac_solver_destroy(solver);
        sumac_vector_destroy(want);
        sumac_vector_destroy(b);
        sumac_vector_destroy(x);
        free(values);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

static void a_solid_that_is_held_at_one_point_is_refused(void **state)
{
    if (test_device_is_emulated() && !test_is_full()) skip(); /* it compiles two more kernels */
    setting place = setting_create(GRID_MESH(2, {3, 2}), 1, 2);
    assert_ok(sumac_constraints_create(place.space, &place.fixed));
    assert_ok(sumac_constraints_fix_unknowns(place.fixed, 2, (sumac_index[]){0, 1}, NULL));
    for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++) {
        sumac_operator *op = operator_of(place.space, sumac_elasticity(),
                                         SUMAC_OPERATOR(.constraints = place.fixed, .precision = precision));
        sumac_vector *u = NULL;
        assert_refused(sumac_solve(op, NULL, place.fixed, NULL, &u), SUMAC_ERROR_SOLVE,
                       "free to rotate about an axis");
        sumac_operator_destroy(op);
    }
    setting_destroy(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floating_bodies_are_solved_if_each_balances),
        cmocka_unit_test(a_solid_that_is_held_at_one_point_is_refused),
    };
    return RUN_ON_DEVICE(tests);
}
