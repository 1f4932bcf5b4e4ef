#include "kernels/prolongation/prolongation.h"

#include <stdio.h>
#include <string.h>

#include "kernels/layout_host.h"
#include "kernels/prolongation/cpu.h"
#include "kernels/sources.h"

static int fine_nodes(const cell_transfer *transfer)
{
    return int_power(transfer->shape.fine, transfer->shape.dim);
}

static int coarse_nodes(const cell_transfer *transfer)
{
    return int_power(transfer->shape.coarse, transfer->shape.dim);
}

static int units_in_block(const cell_transfer *transfer)
{
    const int units = TRANSFER_BLOCK_NODES / fine_nodes(transfer);
    return units ? units : 1;
}

static int64_t count_blocks(const cell_transfer *transfer)
{
    return divide_up(transfer->args.n_units, units_in_block(transfer));
}

/* The units past the last are filled with `spare`. */
static sumac_status create_for_units(const cell_transfer *transfer, int64_t unit_bytes, int spare,
                                     device_mirror *mirror)
{
    const int64_t used = transfer->args.n_units * unit_bytes;
    const sumac_status status = device_mirror_create(
        transfer->device, count_blocks(transfer) * units_in_block(transfer) * unit_bytes, mirror);
    if (!status && mirror->bytes) memset((char *)mirror->host + used, spare, (size_t)(mirror->bytes - used));
    return status;
}

sumac_status transfer_create_mirrors(const cell_transfer *transfer, transfer_mirrors *mirrors)
{
    const int64_t word = sizeof(int32_t);
    sumac_index n_parts = 0;
    sumac_status status = index_narrow(size_product(transfer->args.n_units, coarse_nodes(transfer)),
                                       "nodes of coarse cells", &n_parts);
    if (!status) status = create_for_units(transfer, fine_nodes(transfer) * word, -1, &mirrors->fine_map);
    if (!status) status = create_for_units(transfer, coarse_nodes(transfer) * word, -1, &mirrors->coarse_map);
    if (!status) status = create_for_units(transfer, sizeof(uint16_t), 0, &mirrors->kinds);
    if (!status) status = device_mirror_create(transfer->device, n_parts * word, &mirrors->places);
    return status ? status
                  : device_mirror_create(transfer->device, transfer->args.n_coarse * word + word,
                                         &mirrors->starts);
}

void transfer_free_mirrors(const cell_transfer *transfer, transfer_mirrors *mirrors)
{
    device_mirror_free(transfer->device, &mirrors->fine_map);
    device_mirror_free(transfer->device, &mirrors->coarse_map);
    device_mirror_free(transfer->device, &mirrors->kinds);
    device_mirror_free(transfer->device, &mirrors->starts);
    device_mirror_free(transfer->device, &mirrors->places);
}

static sumac_status send_tables(const cell_transfer *transfer, const double *tables, device_array *array)
{
    const int count = transfer_half(transfer->shape, 2);
    device_mirror mirror = {0};
    const sumac_status status =
        device_mirror_create(transfer->device, count * (int64_t)precision_size(transfer->precision), &mirror);
    if (status) return status;
    for (int k = 0; k < count; k++) store_number(mirror.host, transfer->precision, k, tables[k]);
    return device_mirror_commit(transfer->device, &mirror, array);
}

static sumac_status send_arrays(cell_transfer *transfer, const double *tables, transfer_mirrors *mirrors)
{
    device_mirror *filled[] = {&mirrors->fine_map, &mirrors->coarse_map, &mirrors->kinds, &mirrors->starts,
                               &mirrors->places};
    const int64_t n_parts = mirrors->coarse_map.bytes / (int64_t)sizeof(int32_t);
    device_array *arrays = transfer->arrays;
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < 5 && !status; k++)
        status = device_mirror_commit(transfer->device, filled[k], &arrays[k]);
    if (!status) status = send_tables(transfer, tables, &arrays[5]);
    if (!status)
        status = device_allocate(transfer->device, n_parts * (int64_t)precision_size(transfer->precision),
                                 &arrays[6]);
    transfer_arguments *args = &transfer->args;
    args->fine_map = arrays[0].data;
    args->coarse_map = arrays[1].data;
    args->kinds = arrays[2].data;
    args->starts = arrays[3].data;
    args->places = arrays[4].data;
    args->tables = arrays[5].data;
    args->parts = arrays[6].data;
    return status;
}

static sumac_status compile(cell_transfer *transfer)
{
    sumac_device *device = transfer->device;
    const int shared =
        units_in_block(transfer) * fine_nodes(transfer) * (int)precision_size(transfer->precision);
    char text[256];
    snprintf(text, sizeof text,
             "typedef %s real;\nconstexpr int DIM = %d, FINE = %d, COARSE = %d, UNITS = %d;\n"
             "#include \"kernels/prolongation/tensor/kernels.cuh\"\n",
             transfer->precision == SUMAC_FLOAT32 ? "float" : "double", transfer->shape.dim,
             transfer->shape.fine, transfer->shape.coarse, units_in_block(transfer));
    sumac_status status = cuda_module_create(device, text, kernel_sources, NULL, &transfer->module);
    cuda_module *module = transfer->module;
    if (!status)
        status = cuda_kernel_find(device, module, "prolong", TRANSFER_THREADS, shared, &transfer->prolong);
    if (!status)
        status = cuda_kernel_find(device, module, "restrict_to_parts", TRANSFER_THREADS, shared,
                                  &transfer->restrict_to_parts);
    return status
               ? status
               : cuda_kernel_find(device, module, "sum_coarse", TRANSFER_THREADS, 0, &transfer->sum_coarse);
}

sumac_status transfer_prepare(cell_transfer *transfer, const double *tables, transfer_mirrors *mirrors)
{
    const sumac_status status = send_arrays(transfer, tables, mirrors);
    return status || device_get_kind(transfer->device) == DEVICE_HOST ? status : compile(transfer);
}

void transfer_free(cell_transfer *transfer)
{
    if (transfer->module) cuda_module_destroy(transfer->device, transfer->module);
    for (int k = 0; k < TRANSFER_ARRAYS && transfer->device; k++)
        device_free(transfer->device, &transfer->arrays[k]);
    *transfer = (cell_transfer){0};
}

static sumac_status launch(const cell_transfer *transfer, bool restricts, const transfer_arguments *args)
{
    sumac_device *device = transfer->device;
    sumac_status status = cuda_enter(device);
    if (status) return status;
    status = cuda_launch(device, restricts ? &transfer->restrict_to_parts : &transfer->prolong,
                         count_blocks(transfer), false, args);
    if (!status && restricts)
        status = cuda_launch(device, &transfer->sum_coarse, divide_up(args->n_coarse, TRANSFER_THREADS),
                             false, args);
    cuda_leave(device);
    return status;
}

static sumac_status run(const cell_transfer *transfer, bool restricts, const void *from, const void *minus,
                        void *to)
{
    transfer_arguments args = transfer->args;
    args.from = from;
    args.minus = minus;
    args.to = to;
    if (transfer->module) return launch(transfer, restricts, &args);
    (transfer->precision == SUMAC_FLOAT32 ? transfer_cpu_float32 : transfer_cpu_float64)(transfer->shape,
                                                                                         restricts, &args);
    return SUMAC_OK;
}

sumac_status transfer_prolong(const cell_transfer *transfer, const void *coarse, void *fine)
{
    return run(transfer, false, coarse, NULL, fine);
}

sumac_status transfer_restrict(const cell_transfer *transfer, const void *fine, const void *minus,
                               void *coarse)
{
    return run(transfer, true, fine, minus, coarse);
}
