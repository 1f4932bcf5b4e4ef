/* Creates an operator from a physics file on a GPU, which compiles its kernels and runs none. */
#include <stdio.h>
#include <sumac/sumac.h>

int main(int argc, char **argv)
{
    sumac_device *device = NULL;
    sumac_physics *physics = NULL;
    sumac_mesh *mesh = NULL;
    sumac_space *space = NULL;
    sumac_operator *op = NULL;
    const int failed = sumac_device_open("cuda", &device) || sumac_physics_read(argv[argc - 1], &physics) ||
                       sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 2}), &mesh) ||
                       sumac_space_create(mesh, NULL, &space) ||
                       sumac_operator_create(device, space, physics, NULL, &op);
    if (failed) fprintf(stderr, "%s\n", sumac_last_error());
    sumac_operator_destroy(op);
    sumac_space_destroy(space);
    sumac_mesh_destroy(mesh);
    sumac_physics_destroy(physics);
    sumac_device_destroy(device);
    return failed;
}
