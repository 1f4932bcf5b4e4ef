#include <math.h>
#include <stdlib.h>

#include "solve/problems.h"

/* F(u) = atan(u - 1) v. Full Newton steps from u = 5 move ever further away. */
static const char arc_tangent[] = "#include <sumac/pointwise.h>\n"
                                  "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n"
                                  "SUMAC_PROPERTIES(only_2d)\n"
                                  "SUMAC_POINTWISE(in, out) { out->v = atan(in->u - 1); }\n";

static const char its_derivative[] = "#include <sumac/pointwise.h>\n"
                                     "SUMAC_TRIAL(u, scalar, value)\nSUMAC_TEST(v, scalar, value)\n"
                                     "SUMAC_FIELD(w, scalar, value)\nSUMAC_PARAMETER(sign, scalar, 1)\n"
                                     "SUMAC_PROPERTIES(linear, only_2d)\n"
                                     "SUMAC_POINTWISE(in, out)\n"
                                     "{ out->v = in->sign * in->u / (1 + (in->w - 1) * (in->w - 1)); }\n";

typedef struct {
    sumac_operator *residual, *jacobian;
    sumac_vector *u, *ones;
} problem;

static sumac_operator *operator_of_text(const sumac_space *space, const char *text)
{
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_create("test.c", text, &physics));
    sumac_operator *op = operator_of(space, physics, NULL);
    sumac_physics_destroy(physics);
    return op;
}

static problem the_problem;

static int create_problem(void **state)
{
    if (harness_open(state)) return -1;
    sumac_mesh *mesh = box_mesh(2, 3, 0.2);
    sumac_space *space = space_on(mesh, 2, 1);
    the_problem = (problem){operator_of_text(space, arc_tangent), operator_of_text(space, its_derivative),
                            vector_of(NULL, unknowns_of(space), SUMAC_FLOAT64),
                            vector_of(NULL, unknowns_of(space), SUMAC_FLOAT64)};
    assert_ok(sumac_operator_set_field(the_problem.jacobian, "w", the_problem.u));
    assert_ok(sumac_vector_fill(the_problem.ones, 1));
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return 0;
}

static int destroy_problem(void **state)
{
    sumac_operator_destroy(the_problem.residual);
    sumac_operator_destroy(the_problem.jacobian);
    sumac_vector_destroy(the_problem.u);
    sumac_vector_destroy(the_problem.ones);
    return harness_close(state);
}

static sumac_status solve_from(double start, const sumac_newton_options *options, sumac_solve_result *result)
{
    sumac_newton *newton = NULL;
    *result = (sumac_solve_result){.size = sizeof *result};
    assert_ok(sumac_vector_fill(the_problem.u, start));
    assert_ok(sumac_newton_create(the_problem.residual, the_problem.u, options, &newton));
    const sumac_status status = sumac_newton_solve(newton, result);
    sumac_newton_destroy(newton);
    return status;
}

static void the_line_search_finds_a_root_that_full_steps_miss(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        if (!is_wanted(variant < 2)) continue;
        sumac_solve_result result;
        const sumac_solver_options *linear =
            SUMAC_SOLVER(.preconditioner = variant < 2 ? SUMAC_JACOBI : SUMAC_MULTIGRID);
        assert_ok(solve_from(
            5, SUMAC_NEWTON(.jacobian = variant % 2 ? the_problem.jacobian : NULL, .linear = linear),
            &result));
        assert_in_range(result.iterations, 3, 10);
        assert_true(result.linear_iterations >= result.iterations);
        assert_near(distance_between(the_problem.u, the_problem.ones), 0, 1e-8);
    }
}

static void a_start_within_rounding_of_the_root_succeeds_at_once(void **state)
{
    sumac_solve_result result;
    assert_ok(solve_from(1 + 0x1p-51, SUMAC_NEWTON(.jacobian = the_problem.jacobian), &result));
    assert_in_range(result.iterations, 0, 1);
    assert_near(distance_between(the_problem.u, the_problem.ones), 0, 0x1p-51);
}

static void compression(const double *x, double *u, void *context)
{
    u[0] = -0.3 * x[0];
    u[1] = 0;
}

/* The jump alone turns the last cell inside out. */
static void a_jump_in_the_fixed_values_is_spread_through_the_body(void **state)
{
    sumac_mesh *mesh = box_mesh(2, 5, 0.2);
    sumac_space *space = space_on(mesh, 1, 2);
    sumac_constraints *fixed = boundary_of(space, "1");
    assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.tag = "2", .function = compression)));
    sumac_operator *solid = operator_from_file(space, "neo_hookean", SUMAC_OPERATOR(.constraints = fixed));
    set_scalar(solid, "lambda", 0);
    const int64_t n = unknowns_of(space);
    double *values = random_values(n, 1);
    assert_ok(sumac_space_interpolate(space, compression, NULL, values, n));
    sumac_vector *u = vector_of(NULL, n, SUMAC_FLOAT64), *want = vector_of(values, n, SUMAC_FLOAT64);
    assert_ok(sumac_vector_fill(u, 0));
    assert_ok(sumac_constraints_write(fixed, u));
    sumac_newton *newton = NULL;
    sumac_solve_result result = {.size = sizeof result};
    assert_ok(sumac_newton_create(solid, u, NULL, &newton));
    assert_ok(sumac_newton_solve(newton, &result));
    assert_in_range(result.iterations, 1, 3);
    assert_near(distance_between(u, want), 0, 1e-9);
    sumac_newton_destroy(newton);
    sumac_vector_destroy(u);
    sumac_vector_destroy(want);
    free(values);
    sumac_operator_destroy(solid);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
}

static void each_failure_is_named(void **state)
{
    sumac_solve_result result;
    sumac_operator *jacobian = the_problem.jacobian;
    assert_refused(solve_from(NAN, SUMAC_NEWTON(.jacobian = jacobian), &result), SUMAC_ERROR_SOLVE, "NaN");
    assert_refused(solve_from(5, SUMAC_NEWTON(.jacobian = jacobian, .max_iterations = 1), &result),
                   SUMAC_ERROR_SOLVE, "ran out of iterations");
    set_scalar(jacobian, "sign", -1);
    assert_refused(solve_from(2,
                              SUMAC_NEWTON(.jacobian = jacobian, .linear = SUMAC_SOLVER(.method = SUMAC_CG)),
                              &result),
                   SUMAC_ERROR_SOLVE, "in step 1 of Newton's method: CG");
    assert_int_equal(result.reason, SUMAC_NOT_POSITIVE);
    assert_refused(solve_from(2, SUMAC_NEWTON(.jacobian = jacobian), &result), SUMAC_ERROR_SOLVE,
                   "line search");
    assert_int_equal(result.reason, SUMAC_NO_DESCENT);
    assert_near(distance_between(the_problem.u, the_problem.ones), 1, 0);
    set_scalar(jacobian, "sign", 1);
}

static void operators_of_the_wrong_kind_are_refused(void **state)
{
    sumac_newton *newton = NULL;
    sumac_solver *solver = NULL;
    sumac_vector *u = NULL;
    sumac_operator *residual = the_problem.residual;
    assert_refused(sumac_newton_create(the_problem.jacobian, the_problem.u, NULL, &newton),
                   SUMAC_ERROR_ARGUMENT, "linear");
    assert_refused(sumac_newton_create(residual, the_problem.u, SUMAC_NEWTON(.jacobian = residual), &newton),
                   SUMAC_ERROR_ARGUMENT, "must be linear");
    assert_refused(sumac_solver_create(residual, NULL, &solver), SUMAC_ERROR_ARGUMENT, "Newton");
    assert_refused(sumac_solve(the_problem.jacobian, residual, NULL, NULL, &u), SUMAC_ERROR_ARGUMENT,
                   "the load");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_line_search_finds_a_root_that_full_steps_miss),
        cmocka_unit_test(a_start_within_rounding_of_the_root_succeeds_at_once),
        cmocka_unit_test(a_jump_in_the_fixed_values_is_spread_through_the_body),
        cmocka_unit_test(each_failure_is_named),
        cmocka_unit_test(operators_of_the_wrong_kind_are_refused),
    };
    return cmocka_run_group_tests(tests, create_problem, destroy_problem);
}
