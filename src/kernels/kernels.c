#include "kernels/kernels.h"

#include "device/kokkos/device.h"

enum {
    TABLES_ALIGNMENT = 256,
    MOST_SCRATCH_BYTES = 256 << 20
};

static const kernel_backend *native_backend_of(const sumac_device *device)
{
    return device_get_kind(device) == DEVICE_CUDA ? &cuda_kernels : &cpu_kernels;
}

static const kernel_backend *backend_of(const sumac_device *device)
{
    return kokkos_is_portable(device) ? &portable_kernels : native_backend_of(device);
}

const prolongation_backend *kernels_prolongation(const sumac_device *device)
{
    return native_backend_of(device)->prolongation;
}

sumac_status kernels_choose(cell_kernels *kernels, int64_t n_cells)
{
    kernels->backend = backend_of(kernels->device);
    kernels->state = memory_allocate(1, kernels->backend->state_bytes);
    const sumac_status status =
        kernels->state ? kernels->backend->choose(kernels, n_cells) : SUMAC_ERROR_MEMORY;
    kernels->plan.sums = (int)kernels->packing.sums;
    kernels->packing.x_slowest &= kernels->plan.basis == BASIS_TENSOR;
    kernels->plan.tensor.x_slowest = kernels->packing.x_slowest;
    return status;
}

/* In `constants` they follow the plan and, if there are modes, the same in modes. */
static int64_t tables_start(const cell_plan *plan)
{
    return divide_up((1 + (plan->n_modes > 0)) * (int64_t)sizeof *plan, TABLES_ALIGNMENT) * TABLES_ALIGNMENT;
}

sumac_status kernels_prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    const plan_tables *tables = &kernels->tables;
    const int64_t start = tables_start(&kernels->plan);
    device_mirror mirror = {0};
    sumac_status status = device_mirror_create(
        kernels->device, start + tables->count * (int64_t)precision_size(kernels->precision), &mirror);
    if (status) return status;
    memset(mirror.host, 0, (size_t)start);
    cell_plan *plans = mirror.host;
    plans[0] = kernels->plan;
    if (kernels->plan.n_modes) plans[1] = plan_in_modes(&kernels->plan);
    for (int k = 0; k < tables->count; k++)
        store_number((char *)mirror.host + start, kernels->precision, k, tables->numbers[k]);
    status = device_mirror_commit(kernels->device, &mirror, &kernels->constants);
    return status ? status : kernels->backend->prepare(kernels, schedule);
}

sumac_status kernels_reserve_scratch(cell_kernels *kernels, int64_t teams, int64_t team_bytes)
{
    kernels->teams = teams;
    if (kernels->scratch.bytes >= teams * team_bytes) return SUMAC_OK;
    device_free(kernels->device, &kernels->scratch);
    return device_allocate(kernels->device, teams * team_bytes, &kernels->scratch);
}

sumac_status kernels_reserve_teams(cell_kernels *kernels, const cell_schedule *schedule, int64_t teams,
                                   int64_t team_numbers)
{
    const int64_t bytes = team_numbers * (int64_t)precision_size(kernels->precision);
    if (teams > schedule_positions(schedule)) teams = schedule_positions(schedule);
    if (teams > divide_up(MOST_SCRATCH_BYTES, bytes)) teams = divide_up(MOST_SCRATCH_BYTES, bytes);
    return kernels_reserve_scratch(kernels, teams, bytes);
}

void kernels_free(cell_kernels *kernels)
{
    if (kernels->state) kernels->backend->release(kernels);
    if (kernels->device) device_free(kernels->device, &kernels->constants);
    if (kernels->device) device_free(kernels->device, &kernels->scratch);
    free(kernels->state);
    free(kernels->tables.numbers);
    *kernels = (cell_kernels){0};
}

bool kernels_vary_by_point(const cell_kernels *kernels, const cell_arguments *args)
{
    bool vary = false;
    for (int p = 0; p < kernels->plan.point.n_parameters; p++) vary |= args->parameters[p].point_step != 0;
    return vary;
}

sumac_status kernels_run(cell_kernels *kernels, const cell_schedule *schedule, const cell_arrays *arrays,
                         cell_arguments *args, const unwritten_entries *unwritten)
{
    args->batch_cells = schedule->batch_cells;
    args->repeated_dofs = schedule->repeated_dofs;
    args->arrays = *arrays;
    args->plan = kernels->constants.data;
    const bool by_modes =
        kernels->plan.n_modes && args->job != JOB_INTEGRALS && !kernels_vary_by_point(kernels, args);
    args->modal_plan = by_modes ? args->plan + 1 : NULL;
    args->tables = (const char *)kernels->constants.data + tables_start(&kernels->plan);
    return kernels->backend->run(kernels, schedule, args, unwritten);
}

sumac_status kernels_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args)
{
    return backend_of(device)->evaluate(device, precision, physics, args);
}
