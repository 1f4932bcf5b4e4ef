/* One solver for several values of a parameter, with a boundary term.
 *
 * On the unit square -div (c grad u) = 0, with u = 1 at x = 0 and c du/dn + u = 0 at x = 1. The solution is
 * u = 1 - x / (1 + c).
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "robin: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void exact(const double *x, double *u, void *c)
{
    *u = 1 - x[0] / (1 + *(double *)c);
}

static double l2_error(sumac_device *device, const sumac_space *space, const sumac_vector *u, double c)
{
    sumac_operator *error = NULL;
    double square = 0;
    check(sumac_operator_create(device, space, sumac_squared_error(), NULL, &error));
    check(sumac_operator_set_function(error, "exact", exact, &c, 1));
    check(sumac_operator_integrate(error, u, "squared_error", &square, 1));
    sumac_operator_destroy(error);
    return sqrt(square);
}

/* Returns the sum of the errors. `laplace` is a term of `sum`. */
static double solve_all(const sumac_space *space, sumac_constraints *fixed, sumac_operator *laplace,
                        sumac_operator *sum)
{
    sumac_operator_info info = {.size = sizeof info};
    sumac_solver *solver = NULL;
    sumac_vector *u = NULL, *b = NULL;
    double errors = 0;
    check(sumac_operator_get_info(sum, &info));
    check(sumac_vector_create(info.device, info.rows, SUMAC_FLOAT64, &u));
    check(sumac_vector_create(info.device, info.rows, SUMAC_FLOAT64, &b));
    check(sumac_solver_create(sum, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), &solver));
    for (int step = 0; step < 3; step++) {
        const double c = pow(4, step);
        check(sumac_operator_set_parameter(laplace, "c", &c, 1));
        check(sumac_solver_update(solver)); /* the preconditioner follows the parameter */
        check(sumac_vector_fill(b, 0));
        check(sumac_constraints_write(fixed, u));
        check(sumac_operator_lift(sum, u, b));
        check(sumac_solver_solve(solver, b, u, NULL));
        errors += l2_error(info.device, space, u, c);
    }
    sumac_solver_destroy(solver);
    sumac_vector_destroy(u);
    sumac_vector_destroy(b);
    return errors;
}

int main(void)
{
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_constraints *fixed = NULL;
    check(sumac_device_open("auto", &device));
    check(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {8, 8}, .perturb = 0.3), &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2), &space));
    check(sumac_constraints_create(space, &fixed));
    check(sumac_constraints_fix(fixed, SUMAC_FIX(.tag = "1", .function = exact, .context = &(double){0})));

    sumac_operator *laplace = NULL, *robin = NULL, *sum = NULL;
    check(sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                                &laplace));
    const sumac_operator_options *on_side =
        SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES, .tag = "2");
    check(sumac_operator_create(device, space, sumac_mass(), on_side, &robin));
    check(sumac_operator_create_sum(2, (sumac_operator *[]){laplace, robin}, NULL, &sum));

    const double errors = solve_all(space, fixed, laplace, sum);
    printf("The three L2 errors add up to %.1e.\n", errors);
    sumac_operator_destroy(sum);
    sumac_operator_destroy(robin);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return errors < 1e-8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
