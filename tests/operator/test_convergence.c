/* The L2 error of Poisson's equation falls as h^(p + 1), on every shape and on curved cells. */
#include <math.h>

#include "operator/compare.h"

static const double waves[3] = {2.5, 2, 1.5};

static void solution(const double *x, double *u, void *context)
{
    *u = sin(waves[0] * x[0] + 0.3) * cos(waves[1] * x[1] - 0.2) * cos(waves[2] * x[2] + 0.4);
}

static void source(const double *x, double *f, void *dim)
{
    solution(x, f, NULL);
    *f *= dot_values(waves, waves, *(const int *)dim);
}

static double error_on(shape_set shapes, int n, cell_form form, int degree)
{
    int dim = shape_set_dim(shapes);
    sumac_mesh *mesh = shape_mesh(shapes, n, form);
    sumac_space *space = space_on(mesh, degree, 1);
    sumac_constraints *fixed = NULL;
    sumac_vector *u = NULL;
    assert_ok(sumac_constraints_create(space, &fixed));
    assert_ok(sumac_constraints_fix(fixed, SUMAC_FIX(.function = solution)));
    sumac_operator *laplace = operator_of(space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed));
    sumac_operator *load = operator_of(space, sumac_load(), NULL);
    sumac_operator *error = operator_of(space, sumac_squared_error(), SUMAC_OPERATOR(.points = degree + 2));
    assert_ok(sumac_operator_set_function(load, "f", source, &dim, 1));
    assert_ok(sumac_operator_set_function(error, "exact", solution, NULL, 1));
    assert_ok(sumac_solve(laplace, load, fixed,
                          SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .tolerance = pow(10, -7 - degree)),
                          &u));
    double square = 0;
    assert_ok(sumac_operator_integrate(error, u, "squared_error", &square, 1));
    sumac_vector_destroy(u);
    sumac_operator_destroy(error);
    sumac_operator_destroy(load);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    return sqrt(square);
}

/* The pattern of a mixed mesh repeats after 3 cubes, and in 3D after 2 layers. */
static void check_rate(shape_set shapes, cell_form form, int degree)
{
    const int coarse = shapes < TETRAHEDRA ? 12 : 6,
              fine = shapes < TETRAHEDRA || shapes == MIXED_3D ? 2 * coarse : 8;
    const double error = error_on(shapes, fine, form, degree);
    const double rate = log(error_on(shapes, coarse, form, degree) / error) / log((double)fine / coarse);
    print_message("%s, %s, degree %d: error %.2e, rate %.2f\n", shape_set_names[shapes],
                  form == CELLS_CURVED ? "curved" : "straight", degree, error, rate);
    assert_near(rate, degree + 1, 0.25);
}

static void errors_fall_at_the_rate_of_the_degree_plus_one(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int degree = 1; degree <= (shapes <= TETRAHEDRA ? 5 : 4); degree++) {
            if (degree <= 3 && is_wanted_anywhere(degree == 1)) check_rate(shapes, CELLS_STRAIGHT, degree);
            if (degree > 1 && is_wanted_anywhere(degree == 2)) check_rate(shapes, CELLS_CURVED, degree);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_fall_at_the_rate_of_the_degree_plus_one)};
    return RUN_ON_DEVICE(tests);
}
