/* Solves -div grad u = 1 with u = x y on the boundary: poisson MESH OUT.vtkhdf */
#include <stdio.h>
#include <sumac/sumac.h>

static void boundary_value(const double *x, double *u, void *context)
{
    (void)context;
    *u = x[0] * x[1];
}

int main(int argc, char **argv)
{
    if (argc != 3) return fputs("usage: poisson MESH OUT.vtkhdf\n", stderr), 2;
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_constraints *fixed = NULL;
    sumac_operator *laplace = NULL, *load = NULL;
    sumac_vector *u = NULL;
    const int failed =
        sumac_device_open("auto", &device) || sumac_mesh_read(argv[1], &mesh) ||
        sumac_space_create(mesh, SUMAC_SPACE(.degree = 4), &space) ||
        sumac_constraints_create(space, &fixed) ||
        sumac_constraints_fix(fixed, SUMAC_FIX(.function = boundary_value)) ||
        sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                              &laplace) ||
        sumac_operator_create(device, space, sumac_load(), NULL, &load) ||
        sumac_solve(laplace, load, fixed, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), &u) ||
        sumac_solution_write(space, u, argv[2], NULL);
    if (failed) fprintf(stderr, "poisson: %s\n", sumac_last_error());
    sumac_vector_destroy(u);
    sumac_operator_destroy(load);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return failed;
}
