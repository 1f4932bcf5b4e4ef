#include "kernels/kernels.h"

#include "device/kokkos/device.h"

enum {
    TABLES_START = (sizeof(cell_plan) + 63) / 64 * 64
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
    const sumac_status status = kernels->backend->choose(kernels, n_cells);
    kernels->plan.sums = (int)kernels->packing.sums;
    kernels->packing.x_slowest &= kernels->plan.basis == BASIS_TENSOR;
    kernels->plan.tensor.x_slowest = kernels->packing.x_slowest;
    return status;
}

static sumac_status send_constants(cell_kernels *kernels)
{
    const plan_tables *tables = &kernels->tables;
    device_mirror mirror = {0};
    const sumac_status status = device_mirror_create(
        kernels->device, TABLES_START + tables->count * (int64_t)precision_size(kernels->precision), &mirror);
    if (status) return status;
    memset(mirror.host, 0, TABLES_START);
    memcpy(mirror.host, &kernels->plan, sizeof kernels->plan);
    for (int k = 0; k < tables->count; k++)
        store_number((char *)mirror.host + TABLES_START, kernels->precision, k, tables->numbers[k]);
    return device_mirror_commit(kernels->device, &mirror, &kernels->constants);
}

sumac_status kernels_prepare(cell_kernels *kernels, const cell_schedule *schedule)
{
    const sumac_status status = send_constants(kernels);
    return status ? status : kernels->backend->prepare(kernels, schedule);
}

void kernels_free(cell_kernels *kernels)
{
    if (kernels->state) kernels->backend->release(kernels);
    if (kernels->device) device_free(kernels->device, &kernels->constants);
    free(kernels->tables.numbers);
    *kernels = (cell_kernels){0};
}

sumac_status kernels_run(cell_kernels *kernels, const cell_schedule *schedule, const cell_arrays *arrays,
                         cell_arguments *args, const unwritten_entries *unwritten)
{
    args->batch_cells = schedule->batch_cells;
    args->repeated_dofs = schedule->repeated_dofs;
    args->arrays = *arrays;
    args->plan = kernels->constants.data;
    args->tables = (const char *)kernels->constants.data + TABLES_START;
    return kernels->backend->run(kernels, schedule, args, unwritten);
}

sumac_status kernels_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args)
{
    return backend_of(device)->evaluate(device, precision, physics, args);
}
