#include "solve/problems.h"

#include <math.h>
#include <stdlib.h>

sumac_constraints *boundary_of(const sumac_space *space, const char *tag)
{
    sumac_constraints *fixed = NULL;
    assert_ok(sumac_constraints_create(space, &fixed));
    assert_ok(sumac_constraints_fix_boundary(fixed, tag));
    return fixed;
}

double distance_between(const sumac_vector *a, const sumac_vector *b)
{
    sumac_vector_info info = {.size = sizeof info};
    assert_ok(sumac_vector_get_info(a, &info));
    double *first = values_of(a), *second = values_of(b), largest = 0;
    for (int64_t i = 0; i < info.length && !isnan(largest); i++)
        if (!(fabs(first[i] - second[i]) <= largest)) largest = fabs(first[i] - second[i]);
    free(first);
    free(second);
    return largest;
}

sumac_solve_result assert_solver_recovers(sumac_solver *solver, sumac_operator *op, double error)
{
    const sumac_operator_info info = info_of_operator(op);
    double *values = random_values(info.rows, 5);
    sumac_vector *want = vector_of(values, info.rows, info.precision);
    sumac_vector *b = vector_of(NULL, info.rows, info.precision),
                 *x = vector_of(NULL, info.rows, info.precision);
    sumac_solve_result result = {.size = sizeof result};
    assert_ok(sumac_operator_apply(op, want, b));
    assert_ok(sumac_solver_solve(solver, b, x, &result));
    assert_int_equal(result.reason, SUMAC_CONVERGED);
    assert_near(distance_between(x, want), 0, error);
    sumac_vector_destroy(want);
    sumac_vector_destroy(b);
    sumac_vector_destroy(x);
    free(values);
    return result;
}

int assert_recovers(sumac_operator *op, const sumac_solver_options *options, double error)
{
    sumac_solver *solver = NULL;
    assert_ok(sumac_solver_create(op, options, &solver));
    const int iterations = assert_solver_recovers(solver, op, error).iterations;
    sumac_solver_destroy(solver);
    return iterations;
}
