/* Checks the physics in physics/conduction.c against a known solution. docs/physics.md goes through it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sumac/sumac.h>

#include "conduction_physics.h"

static const double b = 3;

static void check(sumac_status status)
{
    if (!status) return;
    fprintf(stderr, "%s\n", sumac_last_error());
    exit(1);
}

static void solution(const double *x, double *values, void *context)
{
    (void)context;
    values[0] = x[0] + 2 * x[1];
}

/* -div((1 + b u^2) grad u) = -2 b u |grad u|^2 for a linear u. */
static void source(const double *x, double *values, void *context)
{
    solution(x, values, context);
    values[0] *= -10 * b;
}

static sumac_vector *interpolate_solution(sumac_device *device, const sumac_space *space, int64_t length)
{
    sumac_vector *u = NULL;
    double *values = malloc((size_t)length * sizeof *values);
    check(sumac_space_interpolate(space, solution, NULL, values, length));
    check(sumac_vector_create(device, length, SUMAC_FLOAT64, &u));
    check(sumac_vector_set_values(u, values, length));
    free(values);
    return u;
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
    check(sumac_constraints_fix_boundary(fixed, NULL));

    sumac_operator *residual = NULL;
    check(sumac_operator_create(device, space, conduction_physics(), SUMAC_OPERATOR(.constraints = fixed),
                                &residual));
    check(sumac_operator_set_parameter(residual, "b", &b, 1));
    check(sumac_operator_set_function(residual, "f", source, NULL, 1));

    sumac_space_info info = {.size = sizeof info};
    check(sumac_space_get_info(space, &info));
    sumac_vector *u = interpolate_solution(device, space, info.unknowns), *r = NULL;
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &r));

    double norm = 0, dissipation = 0;
    check(sumac_operator_apply(residual, u, r));
    check(sumac_vector_norm(r, SUMAC_NORM_2, &norm));
    check(sumac_operator_integrate(residual, u, "dissipation", &dissipation, 1));

    /* Along u itself the Jacobian has the known energy 5 (1 + 3 b mean(u^2)), if nothing is fixed. */
    sumac_operator *unconstrained = NULL, *jacobian = NULL;
    double energy = 0;
    check(sumac_operator_create(device, space, conduction_physics(), NULL, &unconstrained));
    check(sumac_operator_set_parameter(unconstrained, "b", &b, 1));
    check(sumac_operator_create_jacobian(unconstrained, u, NULL, &jacobian));
    check(sumac_operator_apply(jacobian, u, r));
    check(sumac_vector_dot(u, r, &energy));
    printf("residual %.1e, dissipation %.12g, energy of the Jacobian %.8g\n", norm, dissipation, energy);

    sumac_vector_destroy(u);
    sumac_vector_destroy(r);
    sumac_operator_destroy(jacobian);
    sumac_operator_destroy(unconstrained);
    sumac_operator_destroy(residual);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return norm < 1e-11 && fabs(dissipation - 45) < 1e-11 && fabs(energy - 125) < 1e-6 ? 0 : 1;
}
