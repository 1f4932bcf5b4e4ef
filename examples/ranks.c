/* An adaptive solve on many ranks: mpirun -n 4 ranks [DEVICE]
 *
 * It solves -div grad u = 0 with u = x y on the boundary, on a mesh that is refined toward a corner and then
 * partitioned again. The space holds x y, so the error is the solver's. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sumac/mpi.h>
#include <sumac/sumac.h>

static void exact(const double *x, double *u, void *context)
{
    (void)context;
    *u = x[0] * x[1];
}

/* Each rank marks its own cells, and the library keeps the balance across ranks. */
static sumac_status refine_corner(const sumac_mesh *mesh, sumac_mesh **refined)
{
    sumac_mesh_info info = {.size = sizeof info};
    sumac_status status = sumac_mesh_get_info(mesh, &info);
    double *centres = malloc((3 * info.cells + 1) * sizeof *centres);
    int8_t *marks = malloc(info.cells + 1);
    if (!centres || !marks) abort();
    if (!status) status = sumac_mesh_get_centres(mesh, info.cells, centres);
    for (int64_t cell = 0; cell < info.cells && !status; cell++) {
        const double *x = centres + 3 * cell;
        marks[cell] = x[0] + x[1] + x[2] < 0.6 ? SUMAC_REFINE : SUMAC_KEEP;
    }
    if (!status) status = sumac_mesh_adapt(mesh, info.cells, marks, refined);
    free(centres);
    free(marks);
    return status;
}

/* Only the coarse mesh is ever whole. */
static sumac_status make_part(sumac_comm *comm, sumac_mesh **part)
{
    sumac_mesh *whole = NULL, *coarse = NULL, *fine = NULL, *uneven = NULL;
    sumac_status status = sumac_mesh_create_box(SUMAC_BOX(.dim = 3, .cells = {4, 4, 4}), &whole);
    if (!status) status = sumac_mesh_partition(comm, whole, NULL, &coarse);
    if (!status) status = sumac_mesh_refine(coarse, 1, &fine);
    if (!status) status = refine_corner(fine, &uneven);
    if (!status) status = sumac_mesh_partition(comm, uneven, NULL, part);
    sumac_mesh_destroy(whole);
    sumac_mesh_destroy(coarse);
    sumac_mesh_destroy(fine);
    sumac_mesh_destroy(uneven);
    return status;
}

/* The same calls as on one rank. */
static sumac_status solve(sumac_device *device, const sumac_space *space, double *squared_error)
{
    sumac_constraints *fixed = NULL;
    sumac_operator *laplace = NULL, *error = NULL;
    sumac_vector *u = NULL;
    sumac_status status = sumac_constraints_create(space, &fixed);
    if (!status) status = sumac_constraints_fix(fixed, SUMAC_FIX(.function = exact));
    if (!status)
        status = sumac_operator_create(device, space, sumac_laplace(), SUMAC_OPERATOR(.constraints = fixed),
                                       &laplace);
    if (!status)
        status = sumac_solve(laplace, NULL, fixed, SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID), &u);
    if (!status) status = sumac_operator_create(device, space, sumac_squared_error(), NULL, &error);
    if (!status) status = sumac_operator_set_function(error, "exact", exact, NULL, 1);
    if (!status) status = sumac_operator_integrate(error, u, "squared_error", squared_error, 1);
    sumac_vector_destroy(u);
    sumac_operator_destroy(error);
    sumac_operator_destroy(laplace);
    sumac_constraints_destroy(fixed);
    return status;
}

int main(int argc, char **argv)
{
    int provided = 0, rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sumac_comm *comm = NULL;
    sumac_device *device = NULL;
    sumac_mesh *part = NULL;
    sumac_space *space = NULL;
    sumac_space_info info = {.size = sizeof info};
    double squared_error = 0;

    sumac_status status = sumac_comm_create(MPI_COMM_WORLD, &comm);
    if (!status) status = sumac_device_open_on(comm, argc > 1 ? argv[1] : "auto", &device);
    if (!status) status = make_part(comm, &part);
    if (!status) status = sumac_space_create(part, SUMAC_SPACE(.degree = 2), &space);
    if (!status) status = sumac_space_get_info(space, &info);
    if (!status) status = solve(device, space, &squared_error);
    /* A local call may have failed on one rank alone. */
    status = sumac_comm_conclude(comm, status, NULL);

    if (status && rank == 0) fprintf(stderr, "ranks: %s\n", sumac_last_error());
    if (!status && rank == 0)
        printf("%lld unknowns, of which rank 0 owns %lld; the L2 error is %.2g\n",
               (long long)info.global_unknowns, (long long)info.unknowns, sqrt(squared_error));
    sumac_space_destroy(space);
    sumac_mesh_destroy(part);
    sumac_device_destroy(device);
    sumac_comm_destroy(comm);
    MPI_Finalize();
    return status || !(sqrt(squared_error) < 1e-8);
}
