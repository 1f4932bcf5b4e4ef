/* Whatever the host does with OpenMP, a job gives the same bits. */
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <sumac/sumac.h>

#include "support/support.h"

typedef struct {
    sumac_device *device;
    sumac_space *space;
    sumac_operator *laplace;
    sumac_vector *u, *y;
} energy_job;

static void first_coordinate(const double *x, double *values, void *context)
{
    *values = x[0];
}

/* Large enough for the mesh, the setup, the kernels and the vectors all to share their work. */
static sumac_status set_up(energy_job *job)
{
    sumac_mesh *mesh = NULL;
    sumac_space_info info = {.size = sizeof info};
    sumac_status status = sumac_device_open("cpu", &job->device);
    if (!status)
        status = sumac_mesh_create_box(SUMAC_BOX(.dim = 2, .cells = {160, 160}, .perturb = 0.2), &mesh);
    if (!status) status = sumac_space_create(mesh, SUMAC_SPACE(.degree = 1), &job->space);
    if (!status) status = sumac_space_get_info(job->space, &info);
    if (!status)
        status = sumac_operator_create(job->device, job->space, sumac_laplace(),
                                       SUMAC_OPERATOR(.geometry = SUMAC_GEOMETRY_STORED), &job->laplace);
    if (!status) status = sumac_vector_create(job->device, info.unknowns, SUMAC_FLOAT64, &job->u);
    if (!status) status = sumac_vector_create(job->device, info.unknowns, SUMAC_FLOAT64, &job->y);
    double *values = calloc(info.unknowns + 1, sizeof *values);
    if (!status) status = sumac_space_interpolate(job->space, first_coordinate, NULL, values, info.unknowns);
    if (!status) status = sumac_vector_set_values(job->u, values, info.unknowns);
    free(values);
    sumac_mesh_destroy(mesh);
    return status;
}

/* Of u = x, which is the area. NaN after a failure. */
static double energy_with(int setup_threads, int apply_threads)
{
    energy_job job = {0};
    double energy = 0;
    omp_set_num_threads(setup_threads);
    sumac_status status = set_up(&job);
    omp_set_num_threads(apply_threads);
    if (!status) status = sumac_operator_apply(job.laplace, job.u, job.y);
    if (!status) status = sumac_vector_dot(job.u, job.y, &energy);
    sumac_vector_destroy(job.u);
    sumac_vector_destroy(job.y);
    sumac_operator_destroy(job.laplace);
    sumac_space_destroy(job.space);
    sumac_device_destroy(job.device);
    return status ? NAN : energy;
}

static void the_count_may_change_between_setup_and_apply(void **state)
{
    const double alone = energy_with(1, 1);
    assert_near(alone, 1, 1e-10);
    assert_near(energy_with(1, 4), alone, 0);
    assert_near(energy_with(4, 2), alone, 0);
}

static void each_thread_of_a_hosts_region_can_call(void **state)
{
    const double alone = energy_with(1, 1);
    for (int levels = 1; levels <= 2; levels++) {
        double energies[3];
        omp_set_max_active_levels(levels);
#pragma omp parallel for num_threads(3)
        for (int k = 0; k < 3; k++) energies[k] = energy_with(k ? 2 : 1, k == 1 ? 1 : 3);
        for (int k = 0; k < 3; k++) assert_near(energies[k], alone, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_count_may_change_between_setup_and_apply),
        cmocka_unit_test(each_thread_of_a_hosts_region_can_call),
    };
    setenv("OMP_DYNAMIC", "false", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
