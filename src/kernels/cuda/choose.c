#include "kernels/cuda/choose.h"

#include <string.h>

#include "core/memory.h"
#include "device/cuda/launch.h"
#include "kernels/cuda/dense/configure.h"
#include "kernels/cuda/tensor/configure.h"

enum {
    TABLE_DEGREES = 6, /* the last holds for all higher ones */
    TICKET_BYTES = 16
};

static const char *const summation_names[] = {
    [SUM_COLORED] = "colored", [SUM_PATCHES] = "patches", [SUM_DEFERRED] = "deferred"};

/* Thousands of unknowns in a cache tile, by degree, as measured on an H100. In a larger tile, thread blocks
 * wait less for earlier colors. A smaller one stays in the cache, which matters more at low degrees, where
 * more of a cell's unknowns are shared. */
static const int tile_sizes[][TABLE_DEGREES] = {[SUM_COLORED] = {400, 800, 1200, 1600, 2000, 2400},
                                                [SUM_PATCHES] = {1500, 1500},
                                                [SUM_DEFERRED] = {80, 150, 200, 350, 350, 350}};

static int tile_unknowns(const cell_plan *plan, summation sums)
{
    const int degree = plan->out[0].degree;
    return 1000 * tile_sizes[sums][(degree < TABLE_DEGREES ? degree : TABLE_DEGREES) - 1];
}

/* Where one tile of deferred sums holds the mesh, waiting for earlier colors would take longer than the work.
 */
static summation fastest_summation(const cell_plan *plan, int64_t n_cells)
{
    const int64_t unknowns = n_cells * plan->out[0].added_dofs * plan->n_out * plan->instances;
    if (plan->basis == BASIS_DENSE) return SUM_PATCHES;
    if (unknowns <= tile_unknowns(plan, SUM_DEFERRED)) return SUM_DEFERRED;
    return patches_are_faster(plan, n_cells) ? SUM_PATCHES : SUM_COLORED;
}

/* Leaves `sums` alone unless the environment names one. */
static sumac_status read_summation(summation *sums)
{
    const char *name = getenv("SUMAC_CUDA_SUMS");
    if (!name || !*name) return SUMAC_OK;
    for (size_t k = 0; k < sizeof summation_names / sizeof *summation_names; k++) {
        if (strcmp(name, summation_names[k]) != 0) continue;
        *sums = (summation)k;
        return SUMAC_OK;
    }
    return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_SUMS is '%.40s', not patches, colored or deferred", name);
}

sumac_status choose_packing(cell_kernels *kernels, int64_t n_cells, kernel_config *config)
{
    const cell_plan *plan = &kernels->plan;
    summation sums = plan->n_out ? fastest_summation(plan, n_cells) : SUM_COLORED;
    sumac_status status = read_summation(&sums);
    if (!status && plan->basis == BASIS_DENSE && sums == SUM_PATCHES) {
        status = configure_dense(kernels, n_cells, config);
        if (config->cells) return status;
        sums = SUM_DEFERRED;
    }
    const kernel_config patches = configure_patches(plan, kernels->precision);
    if (!plan->n_out || (sums == SUM_PATCHES && !patches.cells)) sums = SUM_COLORED;

    *config = sums == SUM_PATCHES ? patches : configure_lines(plan, kernels->precision);
    kernels->packing =
        (setup_packing){.sums = sums,
                        .lanes = 1,
                        .batch_cells = config->cells ? config->cells : 1,
                        .affine_cells = sums == SUM_COLORED ? affine_batch_cells(kernels, config) : 0,
                        .unit_cells = sums == SUM_PATCHES ? config->cells : 1,
                        .tile_unknowns = plan->n_out ? tile_unknowns(plan, sums) : 0,
                        .thread_blocks = sums == SUM_DEFERRED ? 0 : config->thread_blocks,
                        .x_slowest = !plan->tensor.collocated};
    return status;
}

static sumac_status find_shared_bytes(const sumac_device *device, long *bytes)
{
    *bytes = cuda_get_properties(device).shared_bytes;
    const char *text = getenv("SUMAC_CUDA_SHARED");
    if (!text || !*text) return SUMAC_OK;
    char *end = NULL;
    const long most = strtol(text, &end, 10);
    if (*end || most < 0)
        return FAIL(SUMAC_ERROR_ARGUMENT, "SUMAC_CUDA_SHARED is '%.40s', not a number of bytes", text);
    if (most < *bytes) *bytes = most;
    return SUMAC_OK;
}

sumac_status choose_specialization(const cell_kernels *kernels, const cell_schedule *schedule,
                                   kernel_config *config)
{
    const int32_t *waits = schedule->waits.starts;
    for (sumac_index b = 0; b < schedule->n_batches; b++) {
        config->storages |= 1 << schedule->batches[b].storage;
        config->masked |= schedule->batches[b].masked;
        config->many_waits |= waits && (waits[b + 1] - waits[b]) * config->thread_blocks > config->threads;
    }
    if (schedule->sums == SUM_PAIRED) return SUMAC_OK;
    configure_registers(kernels, config);
    config->n_constants = (int)kernels->tables.count;

    /* Only where the arrays are depends on the GPU, and no result depends on that. Patches fit every GPU. */
    long room = 0;
    const sumac_status status = find_shared_bytes(kernels->device, &room);
    if (schedule->sums != SUM_PATCHES && config->shared_bytes + TICKET_BYTES > room) {
        config->spilled = config->shared_bytes / (int)precision_size(kernels->precision);
        config->shared_bytes = 0;
    }
    return status;
}
