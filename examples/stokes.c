/* An operator with two fields on different spaces: Stokes in a channel, with Taylor-Hood elements.
 *
 * For u = (x y (1 - y), 0) and p = x on the unit square, (u, p) . A (u, p) is the integral of
 * |grad u|^2 - 2 p div u, which is 13/90 - 1/6 = -1/45.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <sumac/sumac.h>

#include "stokes_physics.h"

static void check(sumac_status status)
{
    if (status == SUMAC_OK) return;
    fprintf(stderr, "stokes: %s\n", sumac_last_error());
    exit(EXIT_FAILURE);
}

static void velocity(const double *x, double *u, void *context)
{
    (void)context;
    u[0] = x[0] * x[1] * (1 - x[1]);
    u[1] = 0;
}

static void first_coordinate(const double *x, double *p, void *context)
{
    (void)context;
    *p = x[0];
}

/* The velocity's unknowns come first, since the physics declares it first. */
static double energy(sumac_operator *stokes, const sumac_space *quadratic, const sumac_space *linear)
{
    sumac_space_info u = {.size = sizeof u}, p = {.size = sizeof p};
    check(sumac_space_get_info(quadratic, &u));
    check(sumac_space_get_info(linear, &p));
    const int64_t n = u.unknowns + p.unknowns;
    double *x = calloc(2 * (size_t)n, sizeof *x), sum = 0;
    if (!x) abort();
    double *y = x + n;
    check(sumac_space_interpolate(quadratic, velocity, NULL, x, u.unknowns));
    check(sumac_space_interpolate(linear, first_coordinate, NULL, x + u.unknowns, p.unknowns));
    check(sumac_operator_apply_arrays(stokes, 1, x, 0, y));
    for (int64_t i = 0; i < n; i++) sum += x[i] * y[i];
    free(x);
    return sum;
}

int main(void)
{
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *quadratic = NULL, *linear = NULL;
    sumac_constraints *walls = NULL;
    check(sumac_device_open("cpu", &device));
    check(sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {4, 3}), &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 2, .components = 2), &quadratic));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 1), &linear));
    check(sumac_constraints_create(quadratic, &walls));
    check(sumac_constraints_fix_boundary(walls, "3"));
    check(sumac_constraints_fix_boundary(walls, "4"));

    sumac_operator *stokes = NULL;
    const sumac_field pressure = {"p", linear, NULL};
    check(sumac_operator_create(device, quadratic, stokes_physics(),
                                SUMAC_OPERATOR(.constraints = walls, .fields = &pressure, .n_fields = 1),
                                &stokes));

    const double found = energy(stokes, quadratic, linear);
    printf("The energy is %.15f; exactly, %.15f.\n", found, -1.0 / 45);
    sumac_operator_destroy(stokes);
    sumac_constraints_destroy(walls);
    sumac_space_destroy(linear);
    sumac_space_destroy(quadratic);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return fabs(found + 1.0 / 45) < 1e-14 ? EXIT_SUCCESS : EXIT_FAILURE;
}
