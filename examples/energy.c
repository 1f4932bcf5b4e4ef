/* Applies the Laplace operator on a mesh file to u = x. The energy u . A u is then the mesh's volume. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sumac/sumac.h>

static void check(sumac_status status)
{
    if (!status) return;
    fprintf(stderr, "%s\n", sumac_last_error());
    exit(1);
}

static void first_coordinate(const double *x, double *values, void *context)
{
    (void)context;
    values[0] = x[0];
}

int main(int argc, char **argv)
{
    sumac_device *device = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_operator *laplace = NULL;
    check(sumac_device_open("auto", &device));
    check(sumac_mesh_read(argc > 1 ? argv[1] : "data/pipe.xdmf", &mesh));
    check(sumac_space_create(mesh, SUMAC_SPACE(.degree = 3), &space));
    check(sumac_operator_create(device, space, sumac_laplace(), NULL, &laplace));

    sumac_space_info info = {.size = sizeof info};
    sumac_vector *u = NULL, *product = NULL;
    check(sumac_space_get_info(space, &info));
    double *values = malloc((size_t)info.unknowns * sizeof *values), energy = 0;
    check(sumac_space_interpolate(space, first_coordinate, NULL, values, info.unknowns));
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &u));
    check(sumac_vector_create(device, info.unknowns, SUMAC_FLOAT64, &product));
    check(sumac_vector_set_values(u, values, info.unknowns));
    free(values);

    check(sumac_operator_apply(laplace, u, product));
    check(sumac_vector_dot(u, product, &energy));

    sumac_mesh_measures measures = {.size = sizeof measures};
    check(sumac_mesh_measure(mesh, &measures));
    printf("%lld unknowns, energy %.12g, volume %.12g\n", (long long)info.unknowns, energy, measures.volume);

    sumac_vector_destroy(u);
    sumac_vector_destroy(product);
    sumac_operator_destroy(laplace);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_device_destroy(device);
    return fabs(energy - measures.volume) < 1e-11 * measures.volume ? 0 : 1;
}
