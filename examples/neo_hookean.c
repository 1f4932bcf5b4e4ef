/* Pulls a Neo-Hookean cube to twice its length, by Newton's method in load steps: neo_hookean [DEVICE]
 *
 * The cube slides on the planes x = 0, y = 0 and z = 0, and a traction pulls at x = 1. It then stretches by s
 * along x and by t across, where P_yy = 0 gives t, and P_xx the traction. Only the residual is written, in
 * physics/solid.c: its Jacobian comes from differences, and multigrid preconditions that.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

#include "solid_physics.h"

enum {
    LOAD_STEPS = 2
};

static const double lambda = 4, mu = 1;

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "neo_hookean: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

/* P along an axis with this stretch, where the volume has grown by the factor `volume`. */
static double stress(double stretch, double volume)
{
    return mu * stretch + (lambda * log(volume) - mu) / stretch;
}

static double stretch_across(double s)
{
    double t = 0;
    for (int bit = 1; bit < 53; bit++) {
        const double tried = t + ldexp(1, -bit);
        if (stress(tried, s * tried * tried) < 0) t = tried;
    }
    return t;
}

static void displacement(const double *x, double *u, void *stretches)
{
    for (int i = 0; i < 3; i++) u[i] = (((double *)stretches)[i > 0] - 1) * x[i];
}

static double error_of(sumac_device *device, const sumac_space *space, const sumac_vector *u,
                       double *stretches)
{
    sumac_operator *integral = NULL;
    double squared = 0;
    check(sumac_operator_create(device, space, sumac_squared_error(), NULL, &integral));
    check(sumac_operator_set_function(integral, "exact", displacement, stretches, 3));
    check(sumac_operator_integrate(integral, u, "squared_error", &squared, 1));
    sumac_operator_destroy(integral);
    return sqrt(squared);
}

/* Sets terms[0] to the solid, and terms[1] to the traction. */
static void create_terms(sumac_device *device, const sumac_space *space, sumac_operator **terms)
{
    sumac_constraints *fixed = NULL;
    const char *planes[] = {"1", "3", "5"};
    check(sumac_constraints_create(space, &fixed));
    for (int i = 0; i < 3; i++)
        check(sumac_constraints_fix(fixed, SUMAC_FIX(.tag = planes[i], .components = 1U << i)));
    check(sumac_operator_create(device, space, solid_physics(), SUMAC_OPERATOR(.constraints = fixed),
                                &terms[0]));
    check(sumac_operator_set_parameter(terms[0], "lambda", &lambda, 1));
    check(sumac_operator_set_parameter(terms[0], "mu", &mu, 1));
    check(sumac_operator_create(device, space, sumac_load(),
                                SUMAC_OPERATOR(.constraints = fixed, .domain = SUMAC_ON_FACES, .tag = "2"),
                                &terms[1]));
    sumac_constraints_destroy(fixed);
}

int main(int argc, char **argv)
{
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_operator *terms[2] = {0}, *residual = NULL;
    sumac_vector *u = NULL;
    sumac_newton *newton = NULL;
    sumac_space_info info = {.size = sizeof info};
    check(sumac_device_open(argc > 1 ? argv[1] : "auto", &device));
    check(sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {3, 3, 3}, .perturb = 0.3), &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = 3), &space));
    check(sumac_space_get_info(space, &info));
    create_terms(device, space, terms);
    check(sumac_operator_create_sum(2, terms, (double[]){1, -1}, &residual));
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &u));
    check(sumac_newton_create(
        residual, u, SUMAC_NEWTON(.linear = SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID)), &newton));

    int wrong = 0;
    puts("stretch  across  traction  Newton  GMRES  L2 error");
    for (int step = 1; step <= LOAD_STEPS; step++) {
        const double s = 1 + (double)step / LOAD_STEPS, t = stretch_across(s),
                     traction = stress(s, s * t * t);
        sumac_solve_result result = {.size = sizeof result};
        check(sumac_operator_set_parameter(terms[1], "f", (double[]){traction, 0, 0}, 3));
        check(sumac_newton_solve(newton, &result));
        const double error = error_of(device, space, u, (double[]){s, t});
        printf("%7.2f %7.4f %9.4f %7d %6d %9.1e\n", s, t, traction, result.iterations,
               result.linear_iterations, error);
        wrong += !(error < 1e-9);
    }

    sumac_newton_destroy(newton);
    sumac_vector_destroy(u);
    sumac_operator_destroy(residual);
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
