#include <math.h>
#include <stdlib.h>

#include "solve/problems.h"

enum {
    N = 40
};

/* A x = b, where A has `centre` on its diagonal, -1 below it and `above` above it. */
typedef struct {
    sumac_matrix *matrix;
    sumac_vector *b, *x, *want;
} chain;

static chain chain_create(double centre, double above, double size, sumac_precision precision)
{
    int64_t offsets[N + 1] = {0};
    int32_t columns[3 * N];
    double values[3 * N], want[N], b[N] = {0};
    for (int i = 0; i < N; i++) want[i] = size * sin(i * i);
    for (int i = 0, at = 0; i < N; offsets[++i] = at)
        for (int j = i ? i - 1 : 0; j <= i + 1 && j < N; j++, at++) {
            columns[at] = j;
            values[at] = j < i ? -1 : j == i ? centre : above;
            b[i] += values[at] * want[j];
        }
    chain made = {NULL, vector_of(b, N, precision), vector_of(NULL, N, precision),
                  vector_of(want, N, precision)};
    assert_ok(sumac_matrix_create(the_device, SUMAC_MATRIX(.precision = precision), &made.matrix));
    assert_ok(
        sumac_matrix_fill(made.matrix, SUMAC_CSR(.rows = N, .columns = N, .entries = offsets[N],
                                                 .offsets = offsets, .indices = columns, .values = values)));
    return made;
}

static void chain_destroy(chain *system)
{
    sumac_matrix_destroy(system->matrix);
    sumac_vector_destroy(system->b);
    sumac_vector_destroy(system->x);
    sumac_vector_destroy(system->want);
}

/* The solve must end for this reason. */
static sumac_solve_result solve_chain(const chain *system, const sumac_solver_options *options,
                                      sumac_stop_reason reason, const char *words)
{
    sumac_solver *solver = NULL;
    sumac_solve_result result = {.size = sizeof result};
    assert_ok(sumac_solver_create_for_matrix(system->matrix, options, &solver));
    if (reason == SUMAC_CONVERGED)
        assert_ok(sumac_solver_solve(solver, system->b, system->x, &result));
    else
        assert_refused(sumac_solver_solve(solver, system->b, system->x, &result), SUMAC_ERROR_SOLVE, words);
    assert_string_equal(sumac_stop_reason_name(result.reason), sumac_stop_reason_name(reason));
    sumac_solver_destroy(solver);
    return result;
}

static void each_method_and_preconditioner_solves_in_both_precisions_at_any_scale(void **state)
{
    const double sizes[2][3] = {{1, 1e-200, 1e200}, {1, 1e-25, 1e25}};
    for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++)
        for (sumac_method method = SUMAC_CG; method <= SUMAC_GMRES; method++)
            for (sumac_preconditioner kind = SUMAC_NO_PRECONDITIONER; kind <= SUMAC_CHEBYSHEV; kind++) {
                const double size = sizes[precision][(kind + method) % 3];
                chain system = chain_create(3, method == SUMAC_CG ? -1 : -0.6, size, precision);
                solve_chain(&system, SUMAC_SOLVER(.method = method, .preconditioner = kind, .restart = 5),
                            SUMAC_CONVERGED, NULL);
                assert_near(distance_between(system.x, system.want) / size, 0, precision ? 2e-4 : 2e-9);
                chain_destroy(&system);
            }
}

static int stop_at_seven(int iteration, double residual, void *history)
{
    ((double *)history)[iteration] = residual;
    return iteration == 7;
}

static void the_monitor_sees_true_residuals_and_can_stop(void **state)
{
    for (sumac_method method = SUMAC_CG; method <= SUMAC_GMRES; method++) {
        chain system = chain_create(2, -1, 1, SUMAC_FLOAT64);
        double history[8] = {0}, norm = 0, size = 0;
        solve_chain(&system, SUMAC_SOLVER(.method = method, .monitor = stop_at_seven, .context = history),
                    SUMAC_STOPPED, "monitor");
        assert_ok(sumac_vector_norm(system.b, SUMAC_NORM_2, &size));
        assert_ok(sumac_matrix_residual(system.matrix, system.x, system.b, system.want, &norm));
        assert_near(history[0], 1, 1e-15);
        assert_near(history[7], norm / size, 1e-12);
        chain_destroy(&system);
    }
}

/* One solve stops by the kernels' predicates, with more iterations enqueued; the other is told when to stop.
 */
static void cg_returns_the_iterate_at_which_it_converged(void **state)
{
    chain system = chain_create(2.5, -1, 1, SUMAC_FLOAT64);
    for (int digits = 2; digits < 6; digits++) {
        const sumac_solve_result free_run =
            solve_chain(&system, SUMAC_SOLVER(.tolerance = pow(10, -digits)), SUMAC_CONVERGED, NULL);
        assert_ok(sumac_vector_copy(system.x, system.want));
        solve_chain(&system, SUMAC_SOLVER(.max_iterations = free_run.iterations), SUMAC_OUT_OF_ITERATIONS,
                    "ran out of iterations");
        assert_near(distance_between(system.x, system.want), 0, 1e-15);
    }
    chain_destroy(&system);
}

static void a_solution_as_the_guess_and_a_zero_right_hand_side_take_no_iteration(void **state)
{
    chain system = chain_create(3, -1, 1, SUMAC_FLOAT64);
    const sumac_solver_options *options = SUMAC_SOLVER(.initial_guess = 1);
    assert_ok(sumac_vector_copy(system.want, system.x));
    assert_int_equal(solve_chain(&system, options, SUMAC_CONVERGED, NULL).iterations, 0);
    assert_near(distance_between(system.x, system.want), 0, 0);
    assert_ok(sumac_vector_fill(system.b, 0));
    assert_int_equal(solve_chain(&system, options, SUMAC_CONVERGED, NULL).iterations, 0);
    assert_near(distance_between(system.x, system.b), 0, 0);
    chain_destroy(&system);
}

static void each_failure_is_named(void **state)
{
    sumac_solver *solver = NULL;
    chain system = chain_create(0.5, -1, 1, SUMAC_FLOAT64);
    solve_chain(&system, NULL, SUMAC_NOT_POSITIVE, "not positive definite");
    assert_refused(sumac_solver_create_for_matrix(system.matrix,
                                                  SUMAC_SOLVER(.preconditioner = SUMAC_CHEBYSHEV), &solver),
                   SUMAC_ERROR_SOLVE, "not positive definite");
    assert_ok(sumac_matrix_scale(system.matrix, 0));
    solve_chain(&system, SUMAC_SOLVER(.method = SUMAC_GMRES), SUMAC_BREAKDOWN, "broke down");
    chain_destroy(&system);
    for (sumac_method method = SUMAC_CG; method <= SUMAC_GMRES; method++) {
        system = chain_create(NAN, -1, 1, SUMAC_FLOAT64);
        solve_chain(&system, SUMAC_SOLVER(.method = method), SUMAC_NOT_FINITE, "NaN");
        assert_ok(sumac_vector_fill(system.b, 1));
        solve_chain(&system, SUMAC_SOLVER(.method = method), SUMAC_NOT_FINITE, "NaN");
        chain_destroy(&system);
    }
}

static sumac_status multiply(const sumac_vector *x, sumac_vector *y, void *matrix)
{
    return sumac_matrix_apply(matrix, x, y);
}

static sumac_status solve_roughly(const sumac_vector *r, sumac_vector *z, void *inner)
{
    return sumac_solver_solve(inner, r, z, NULL);
}

static void callbacks_apply_and_a_varying_preconditioner_serves_gmres(void **state)
{
    chain system = chain_create(2.2, -1, 1, SUMAC_FLOAT64);
    sumac_solver *inner = NULL, *outer = NULL;
    sumac_vector *diagonal = vector_of(NULL, N, SUMAC_FLOAT64);
    sumac_solve_result result = {.size = sizeof result};
    assert_ok(sumac_vector_fill(diagonal, 2.2));
    assert_ok(sumac_solver_create_for_callback(
        multiply, system.matrix, system.x,
        SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI, .diagonal = diagonal, .tolerance = 0.01), &inner));
    assert_ok(sumac_solver_create_for_callback(
        multiply, system.matrix, system.x,
        SUMAC_SOLVER(.method = SUMAC_GMRES, .precondition = solve_roughly, .context = inner), &outer));
    sumac_vector_destroy(diagonal);
    assert_ok(sumac_solver_solve(outer, system.b, system.x, &result));
    assert_in_range(result.iterations, 2, 5);
    assert_near(distance_between(system.x, system.want), 0, 1e-8);
    assert_ok(sumac_solver_precondition(inner, system.b, system.x));
    assert_ok(sumac_vector_scale(system.x, 2.2));
    assert_near(distance_between(system.x, system.b), 0, 1e-14);
    sumac_solver_destroy(outer);
    sumac_solver_destroy(inner);
    chain_destroy(&system);
}

/* The inner system is symmetric, and its solver runs out of iterations. The outer one keeps both alive. */
static void an_inner_solver_preconditions_and_follows_an_update(void **state)
{
    for (sumac_method method = SUMAC_METHOD_DEFAULT; method <= SUMAC_CG; method++) {
        chain system = chain_create(2.1, method ? -1 : -0.9, 1e-30, SUMAC_FLOAT64);
        chain near = chain_create(2.1, -1, 1, SUMAC_FLOAT64);
        sumac_solver *inner = NULL, *outer = NULL;
        sumac_solve_result result = {.size = sizeof result};
        assert_ok(
            sumac_solver_create_for_matrix(near.matrix,
                                           SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI, .max_iterations = 6,
                                                        .initial_guess = 1, .absolute_tolerance = 10),
                                           &inner));
        assert_ok(sumac_solver_create_for_matrix(
            system.matrix, SUMAC_SOLVER(.method = method, .inner_solver = inner), &outer));
        assert_ok(sumac_matrix_scale(near.matrix, 4));
        assert_ok(sumac_solver_update(outer));
        assert_ok(sumac_solver_precondition(inner, near.b, near.x));
        assert_ok(sumac_vector_scale(near.x, 4 * 2.1));
        assert_near(distance_between(near.x, near.b), 0, 1e-14);
        sumac_solver_destroy(inner);
        chain_destroy(&near);
        assert_ok(sumac_solver_solve(outer, system.b, system.x, &result));
        assert_in_range(result.iterations, 3, N / 2);
        assert_near(distance_between(system.x, system.want) / 1e-30, 0, 1e-8);
        sumac_solver_destroy(outer);
        chain_destroy(&system);
    }
}

static sumac_status solve_with_later(const sumac_vector *r, sumac_vector *z, void *later)
{
    return sumac_solver_solve(*(sumac_solver **)later, r, z, NULL);
}

static void an_inner_solver_that_cannot_serve_is_refused(void **state)
{
    chain system = chain_create(3, -1, 1, SUMAC_FLOAT64), other = chain_create(3, -1, 1, SUMAC_FLOAT32);
    sumac_solver *inner = NULL, *outer = NULL;
    assert_ok(sumac_solver_create_for_matrix(
        system.matrix,
        SUMAC_SOLVER(.method = SUMAC_GMRES, .precondition = solve_with_later, .context = (void *)&outer),
        &inner));
    assert_refused(sumac_solver_create_for_matrix(other.matrix, SUMAC_SOLVER(.inner_solver = inner), &outer),
                   SUMAC_ERROR_ARGUMENT, "inner solver has the precision");
    assert_refused(sumac_solver_create_for_matrix(
                       system.matrix, SUMAC_SOLVER(.method = SUMAC_CG, .inner_solver = inner), &outer),
                   SUMAC_ERROR_ARGUMENT, "for CG");
    assert_refused(
        sumac_solver_create_for_matrix(
            system.matrix, SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI, .inner_solver = inner), &outer),
        SUMAC_ERROR_ARGUMENT, "either");
    assert_ok(sumac_solver_create_for_matrix(system.matrix, SUMAC_SOLVER(.inner_solver = inner), &outer));
    for (int k = 0; k < 2; k++)
        assert_refused(sumac_solver_solve(k ? inner : outer, system.b, system.x, NULL), SUMAC_ERROR_ARGUMENT,
                       "within its own solve");
    sumac_solver_destroy(outer);
    sumac_solver_destroy(inner);
    chain_destroy(&system);
    chain_destroy(&other);
}

static void an_update_refuses_a_matrix_that_has_changed_its_shape(void **state)
{
    chain system = chain_create(3, -1, 1, SUMAC_FLOAT64);
    sumac_solver *solver = NULL;
    assert_ok(sumac_solver_create_for_matrix(system.matrix, NULL, &solver));
    for (int k = 0; k < 2; k++) {
        const sumac_index columns = k ? 1000000 : 1;
        assert_ok(sumac_matrix_fill(system.matrix, SUMAC_CSR(.rows = 1, .columns = columns, .entries = 1,
                                                             .offsets = (int64_t[]){0, 1},
                                                             .indices = (sumac_index[]){columns - 1},
                                                             .values = (double[]){1})));
        assert_refused(sumac_solver_update(solver), SUMAC_ERROR_ARGUMENT,
                       columns == 1 ? "the solver was made for" : "not square");
    }
    sumac_solver_destroy(solver);
    chain_destroy(&system);
}

/* Rounds as a callback in lower precision would, so that the method's own residual leaves the true one
 * behind. */
static sumac_status multiply_coarsely(const sumac_vector *x, sumac_vector *y, void *matrix)
{
    sumac_vector *rounded = vector_of(NULL, N, SUMAC_FLOAT32);
    assert_ok(sumac_matrix_apply(matrix, x, y));
    assert_ok(sumac_vector_copy(y, rounded));
    assert_ok(sumac_vector_copy(rounded, y));
    sumac_vector_destroy(rounded);
    return SUMAC_OK;
}

static void a_solve_reports_the_true_residual_and_stops_where_rounding_bars_it(void **state)
{
    chain system = chain_create(2.3, -1, 1, SUMAC_FLOAT64);
    for (sumac_method method = SUMAC_CG; method <= SUMAC_GMRES; method++)
        for (int choice = 0; choice < 3; choice++) {
            const bool is_strict = choice == 1;
            sumac_solver *solver = NULL;
            sumac_solve_result result = {.size = sizeof result};
            double size = 0, norm = 0;
            assert_ok(sumac_solver_create_for_callback(multiply_coarsely, system.matrix, system.x,
                                                       SUMAC_SOLVER(.method = method,
                                                                    .tolerance = choice ? 1e-10 : 0,
                                                                    .accept_rounding = choice == 2),
                                                       &solver));
            assert_int_equal(sumac_solver_solve(solver, system.b, system.x, &result),
                             is_strict ? SUMAC_ERROR_SOLVE : SUMAC_OK);
            assert_int_equal(result.reason, is_strict ? SUMAC_OUT_OF_REACH : SUMAC_ROUNDING_LIMIT);
            assert_near(result.tolerance, 1e-10, 0);
            assert_in_range(result.iterations, 10, 2 * N);
            assert_ok(multiply_coarsely(system.x, system.want, system.matrix));
            assert_ok(sumac_vector_update(1, system.b, -1, system.want));
            assert_ok(sumac_vector_norm(system.want, SUMAC_NORM_2, &norm));
            assert_ok(sumac_vector_norm(system.b, SUMAC_NORM_2, &size));
            assert_near(result.residual, norm / size, 1e-20);
            assert_near(result.residual, 0, 1e-7);
            sumac_solver_destroy(solver);
        }
    chain_destroy(&system);
}

static void what_does_not_fit_is_refused(void **state)
{
    chain system = chain_create(3, -1, 1, SUMAC_FLOAT64);
    sumac_solver *solver = NULL;
    const struct {
        const sumac_solver_options *options;
        const char *words;
    } cases[] = {{SUMAC_SOLVER(.tolerance = NAN), "tolerance"},
                 {SUMAC_SOLVER(.absolute_tolerance = -1), "absolute"},
                 {SUMAC_SOLVER(.max_iterations = -1), "negative"},
                 {SUMAC_SOLVER(.method = 7), "method"},
                 {SUMAC_SOLVER(.imbalance = 2), "imbalance"},
                 {SUMAC_SOLVER(.restart = 1001), "restart"},
                 {SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), "needs an operator"},
                 {SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI, .precondition = multiply), "either"},
                 {SUMAC_SOLVER(.up_to_constant = 1), "constant to zero"}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        assert_refused(sumac_solver_create_for_matrix(system.matrix, cases[k].options, &solver),
                       SUMAC_ERROR_ARGUMENT, cases[k].words);
        assert_null(solver);
    }
    assert_refused(sumac_solver_create_for_callback(multiply, NULL, system.x,
                                                    SUMAC_SOLVER(.preconditioner = SUMAC_JACOBI), &solver),
                   SUMAC_ERROR_ARGUMENT, "diagonal");
    assert_refused(sumac_solver_create(NULL, NULL, &solver), SUMAC_ERROR_ARGUMENT, "NULL");
    assert_ok(sumac_solver_create_for_matrix(system.matrix, NULL, &solver));
    sumac_vector *shorter = vector_of(NULL, N - 1, SUMAC_FLOAT64);
    assert_refused(sumac_solver_solve(solver, system.b, shorter, NULL), SUMAC_ERROR_ARGUMENT, "39");
    assert_refused(sumac_solver_solve(solver, system.b, system.b, NULL), SUMAC_ERROR_ARGUMENT, "overlap");
    sumac_vector_destroy(shorter);
    sumac_solver_destroy(solver);
    chain_destroy(&system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_and_preconditioner_solves_in_both_precisions_at_any_scale),
        cmocka_unit_test(the_monitor_sees_true_residuals_and_can_stop),
        cmocka_unit_test(cg_returns_the_iterate_at_which_it_converged),
        cmocka_unit_test(a_solution_as_the_guess_and_a_zero_right_hand_side_take_no_iteration),
        cmocka_unit_test(each_failure_is_named),
        cmocka_unit_test(callbacks_apply_and_a_varying_preconditioner_serves_gmres),
        cmocka_unit_test(a_solve_reports_the_true_residual_and_stops_where_rounding_bars_it),
        cmocka_unit_test(an_inner_solver_preconditions_and_follows_an_update),
        cmocka_unit_test(an_inner_solver_that_cannot_serve_is_refused),
        cmocka_unit_test(an_update_refuses_a_matrix_that_has_changed_its_shape),
        cmocka_unit_test(what_does_not_fit_is_refused),
    };
    return RUN_ON_DEVICE(tests);
}
