/* Checks the solve of poisson.c against a known solution, on a mesh and on two refinements: convergence MESH
 *
 * u = sin(3 x) exp(3 y) - x^2 / 2 has -div grad u = 1. At degree p, each refinement divides the L2 error by
 * about 2^(p + 1).
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "convergence: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

enum {
    DEGREE = 4
};

static void exact(const double *x, double *u, void *context)
{
    (void)context;
    *u = sin(3 * x[0]) * exp(3 * x[1]) - x[0] * x[0] / 2;
}

static sumac_vector *solve(sumac_device *device, const sumac_space *space)
{
    sumac_constraints *fixed = NULL;
    sumac_operator *laplace = NULL, *load = NULL;
    sumac_vector *u = NULL;
    check(sumac_constraints_create(space, &fixed));
    check(sumac_constraints_fix(fixed, SUMAC_FIX(.function = exact)));
    check(sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                                &laplace));
    check(sumac_operator_create(device, space, sumac_load(), NULL, &load));
    check(sumac_solve(laplace, load, fixed,
                      SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .tolerance = 1e-14), &u));
    sumac_operator_destroy(load);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    return u;
}

/* The error is unusually small at the points of the solve, so it takes a finer rule. */
static double l2_error(sumac_device *device, const sumac_space *space, const sumac_vector *u)
{
    sumac_operator *error = NULL;
    double square = 0;
    const sumac_operator_options *finer = SUMAC_OPERATOR(.points = DEGREE + 3);
    check(sumac_operator_create(device, space, sumac_squared_error(), finer, &error));
    check(sumac_operator_set_function(error, "exact", exact, NULL, 1));
    check(sumac_operator_integrate(error, u, "squared_error", &square, 1));
    sumac_operator_destroy(error);
    return sqrt(square);
}

static double error_after_refining(sumac_device *device, const sumac_mesh *mesh, int times)
{
    sumac_mesh *fine = NULL;
    sumac_space *space = NULL;
    check(sumac_mesh_refine(mesh, times, &fine));
    check(sumac_space_create(fine, SUMAC_SPACE(.degree = DEGREE), &space));
    sumac_vector *u = solve(device, space);
    const double error = l2_error(device, space, u);
    sumac_vector_destroy(u);
    sumac_space_destroy(space);
    sumac_mesh_destroy(fine);
    return error;
}

int main(int argc, char **argv)
{
    if (argc != 2) return fputs("usage: convergence MESH\n", stderr), 2;
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    check(sumac_device_open("auto", &device));
    check(sumac_mesh_read(argv[1], &mesh));
    double error = error_after_refining(device, mesh, 0), order = 0;
    printf("L2 error %.2e\n", error);
    for (int times = 1; times <= 2; times++) {
        const double coarser = error;
        error = error_after_refining(device, mesh, times);
        order = log2(coarser / error);
        printf("L2 error %.2e, order %.2f\n", error, order);
    }
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return fabs(order - (DEGREE + 1)) < 0.1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
