#include "guards/job.h"

#include <math.h>

typedef struct {
    sumac_device *device; /* borrowed */
    sumac_space *space;
    sumac_constraints *fixed;
    sumac_operator *laplace, *load;
    sumac_vector *u, *loaded;
} job_objects;

static void exact(const double *x, double *values, void *context)
{
    *values = x[0] * (1 - x[0]);
}

sumac_status job_write_mesh(const char *path)
{
    sumac_mesh *box = NULL;
    sumac_status status = sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {2, 2}), &box);
    if (!status) status = sumac_mesh_write(box, path, NULL);
    sumac_mesh_destroy(box);
    return status;
}

sumac_status job_create_space(const char *mesh_path, sumac_space **space)
{
    sumac_mesh *mesh = NULL, *fine = NULL;
    sumac_status status = sumac_mesh_read(mesh_path, &mesh);
    if (!status) status = sumac_mesh_refine(mesh, 1, &fine);
    if (!status) status = sumac_space_create(fine, NULL, space);
    sumac_mesh_destroy(mesh);
    sumac_mesh_destroy(fine);
    return status;
}

/* Both levels run the same kernels, which spares a GPU compilations. */
static sumac_status solve(const job *task, const sumac_space *space, job_objects *own)
{
    sumac_status status = sumac_constraints_create(space, &own->fixed);
    if (!status) status = sumac_constraints_fix(own->fixed, SUMAC_FIX(.function = exact));
    const sumac_operator_options *options = SUMAC_OPERATOR(.constraints = own->fixed);
    if (!status) status = sumac_operator_create(own->device, space, sumac_laplace(), options, &own->laplace);
    if (!status)
        status = sumac_operator_create(own->device, space, task->load ? task->load : sumac_load(), options,
                                       &own->load);
    if (!status) status = sumac_operator_set_parameter(own->load, "f", (double[]){2}, 1);
    if (status) return status;
    return sumac_solve(own->laplace, own->load, own->fixed,
                       SUMAC_SOLVER(.preconditioner = SUMAC_MULTIGRID, .float64_levels = 1, .coarse_size = 1),
                       &own->u);
}

static sumac_status save_and_compare(job *task, const sumac_space *space, job_objects *own)
{
    double wanted[JOB_UNKNOWNS] = {0};
    sumac_status status = sumac_solution_write(space, own->u, task->solution_path, NULL);
    if (!status) status = sumac_vector_save(own->u, space, task->vector_path);
    if (!status) status = sumac_vector_create(own->device, 0, SUMAC_FLOAT64, &own->loaded);
    if (!status) status = sumac_vector_load(task->vector_path, space, own->loaded);
    if (!status) status = sumac_vector_get_values(own->loaded, task->u, JOB_UNKNOWNS);
    if (!status) status = sumac_space_interpolate(space, exact, NULL, wanted, JOB_UNKNOWNS);
    task->error = 0;
    for (int k = 0; k < JOB_UNKNOWNS; k++)
        task->error = isfinite(task->u[k]) ? fmax(task->error, fabs(task->u[k] - wanted[k])) : INFINITY;
    return status;
}

sumac_status job_run(job *task)
{
    job_objects own = {0};
    sumac_device *opened = NULL;
    sumac_status status = task->space ? SUMAC_OK : job_create_space(task->mesh_path, &own.space);
    if (!status && !task->device) status = sumac_device_open(task->backend, &opened);
    own.device = task->device ? task->device : opened;
    const sumac_space *space = task->space ? task->space : own.space;
    if (!status) status = solve(task, space, &own);
    if (!status) status = save_and_compare(task, space, &own);
    sumac_device_destroy(opened);
    sumac_space_destroy(own.space);
    sumac_constraints_destroy(own.fixed);
    sumac_operator_destroy(own.laplace);
    sumac_operator_destroy(own.load);
    sumac_vector_destroy(own.u);
    sumac_vector_destroy(own.loaded);
    return status;
}
