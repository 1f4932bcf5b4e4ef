#include "setup/setup.h"

#include <string.h>

#include "setup/fill.h"
#include "setup/patches.h"
#include "setup/sums.h"

/* What the packing needs beside the map, and is found from it. */
typedef struct {
    sum_lists sums;
    patch_lists patches;
} map_lists;

static sumac_status commit(const setup_request *request, device_mirror *mirror, device_array *array,
                           cell_setup *out)
{
    out->bytes += mirror->bytes;
    return device_mirror_commit(request->device, mirror, array);
}

static sumac_status order_cells(const setup_request *request, const geometry_tables *tables, cell_setup *out)
{
    uint8_t *storages = NULL;
    sumac_status status = ALLOCATE(storages, request->domain->n_rows);
    if (status) return status;
    fill_forms(request, tables, storages);
    status = schedule_create(&(schedule_request){.domain = request->domain,
                                                 .written = request->layouts[0],
                                                 .storages = storages,
                                                 .masks = request->masks,
                                                 .batch_cells = request->packing.batch_cells,
                                                 .unit_cells = request->packing.unit_cells,
                                                 .tile_unknowns = request->packing.tile_unknowns,
                                                 .sums = request->packing.sums,
                                                 .waits = request->packing.thread_blocks > 0},
                             &out->schedule);
    for (sumac_index k = 0; k < request->domain->n_active; k++) {
        const sumac_index row = request->domain->active[k];
        out->geometry_cells[storages[row]]++;
        out->masked_cells += domain_mask(request->domain, request->masks, row) != 0;
    }
    free(storages);
    return status;
}

static sumac_status send_geometry(const setup_request *request, const geometry_tables *tables,
                                  cell_setup *out)
{
    const int64_t numbers = place_geometry(request, tables->n_points, &out->schedule);
    device_mirror mirror = {0};
    const sumac_status status = device_mirror_create(
        request->device, size_product(numbers, (int64_t)precision_size(request->precision)), &mirror);
    if (status) return status;
    fill_geometry(request, tables, &out->schedule, mirror.host);
    return commit(request, &mirror, &out->geometry, out);
}

static sumac_status send_map(const setup_request *request, bool *written, map_lists *lists, cell_setup *out)
{
    const int64_t entries = schedule_positions(&out->schedule) * map_record_size(request);
    device_mirror mirror = {0};
    sumac_status status =
        device_mirror_create(request->device, size_product(entries, sizeof(uint32_t)), &mirror);
    if (!status) status = fill_map(request, &out->schedule, mirror.host, written);
    if (!status && out->schedule.sums == SUM_DEFERRED)
        status = sum_lists_create(&out->schedule,
                                  (map_range){mirror.host, schedule_positions(&out->schedule),
                                              map_record_size(request), request->layouts[0]->dofs_per_cell,
                                              (uint32_t)request->layouts[0]->length},
                                  written, &lists->sums);
    if (!status && request->packing.sums == SUM_PATCHES) {
        status = patch_lists_create(&out->schedule, mirror.host, map_record_size(request), &lists->patches);
        out->bytes -= mirror.bytes; /* only the other jobs read it */
    }
    if (!status) status = commit(request, &mirror, &out->map, out);
    device_mirror_free(request->device, &mirror);
    return status;
}

static sumac_status send_masks(const setup_request *request, cell_setup *out)
{
    const cell_schedule *schedule = &out->schedule;
    if (!out->masked_cells) return SUMAC_OK;
    device_mirror mirror = {0};
    const sumac_status status = device_mirror_create(
        request->device, schedule_positions(schedule) * (int64_t)sizeof(uint16_t), &mirror);
    if (status) return status;
    uint16_t *masks = mirror.host;
    for (int64_t s = 0; s < schedule_positions(schedule); s++)
        masks[s] =
            schedule->rows[s] < 0 ? 0 : domain_mask(request->domain, request->masks, schedule->rows[s]);
    return commit(request, &mirror, &out->masks, out);
}

static sumac_status fill_tags(const setup_request *request, const cell_schedule *schedule, int32_t *tags)
{
    int32_t *of_cell = NULL;
    const sumac_status status = ALLOCATE(of_cell, request->domain->mesh->n_cells);
    if (status) return status;
    mesh_least_cell_tags(request->domain->mesh, of_cell);
    for (int64_t s = 0; s < schedule_positions(schedule); s++) {
        const sumac_index row =
            schedule->rows[s] < 0 ? schedule->rows[s - s % schedule->batch_cells] : schedule->rows[s];
        tags[s] = of_cell[domain_cell(request->domain, row)];
    }
    free(of_cell);
    return SUMAC_OK;
}

/* The small arrays share one allocation. These are their places in it, in 32-bit words. */
typedef struct {
    int64_t rows, tags, fixed[SETUP_MAX_LAYOUTS], targets, sources, slice_start, patches;
    int64_t ticket, counts, wait_starts, waits, end;
} list_places;

static list_places place_lists(const setup_request *request, const map_lists *lists, const cell_setup *setup)
{
    const cell_schedule *schedule = &setup->schedule;
    const sum_lists *sums = &lists->sums;
    list_places at = {.rows = schedule->n_batches * (int64_t)(sizeof(cell_batch) / sizeof(int32_t))};
    at.tags = at.rows + schedule_positions(schedule);
    at.end = at.tags + (request->tags ? schedule_positions(schedule) : 0);
    for (int l = 0; l < request->n_layouts; l++) {
        at.fixed[l] = at.end;
        at.end += l ? request->layouts[l]->n_fixed : setup->n_unwritten;
    }
    if (schedule->waits.starts) {
        at.ticket = divide_up(at.end, COUNT_STEP) * COUNT_STEP;
        at.counts = at.ticket + COUNT_STEP;
        at.wait_starts =
            at.counts + (int64_t)schedule->n_batches * request->packing.thread_blocks * COUNT_STEP;
        at.waits = at.wait_starts + schedule->n_batches + 1;
        at.end = at.waits + schedule->waits.starts[schedule->n_batches];
    }
    if (lists->patches.n_patches) {
        at.patches = divide_up(at.end, SUM_SLICE) * SUM_SLICE;
        at.end = at.patches + patch_lists_bytes(&lists->patches) / (int64_t)sizeof(int32_t);
    }
    if (!sums->targets) return at;
    at.targets = divide_up(at.end, SUM_SLICE) * SUM_SLICE;
    at.sources = at.targets + sums->n_slices * SUM_SLICE;
    at.slice_start = at.sources + sums->n_sources;
    at.end = at.slice_start + sums->n_slices + 1;
    return at;
}

static void fill_fixed(const setup_request *request, const bool *written, const list_places *at,
                       int32_t *words)
{
    for (int l = 0; l < request->n_layouts; l++)
        for (sumac_index k = 0; k < request->layouts[l]->n_fixed; k++)
            words[at->fixed[l] + k] = request->layouts[l]->fixed[k];
    const vector_layout *layout = request->layouts[0];
    int32_t *others = words + at->fixed[0] + layout->n_fixed;
    for (sumac_index i = 0, k = 0; i < layout->length && !request->sequence.continued; i++) {
        if (k < layout->n_fixed && layout->fixed[k] == i)
            k++;
        else if (!written[i])
            *others++ = i;
    }
}

static void fill_sums(const sum_lists *sums, const list_places *at, int32_t *words)
{
    memcpy(words + at->targets, sums->targets, (size_t)(at->sources - at->targets) * sizeof *words);
    memcpy(words + at->sources, sums->sources, (size_t)sums->n_sources * sizeof *words);
    memcpy(words + at->slice_start, sums->slice_start, (size_t)(sums->n_slices + 1) * sizeof *words);
}

static void fill_waits(const cell_schedule *schedule, const list_places *at, int32_t *words)
{
    const wait_lists *waits = &schedule->waits;
    memset(words + at->ticket, 0, (size_t)(at->wait_starts - at->ticket) * sizeof *words);
    memcpy(words + at->wait_starts, waits->starts, (size_t)(at->waits - at->wait_starts) * sizeof *words);
    for (int32_t k = 0; k < waits->starts[schedule->n_batches]; k++) words[at->waits + k] = waits->batches[k];
}

static sumac_status send_lists(const setup_request *request, const bool *written, const map_lists *found,
                               cell_setup *out)
{
    const cell_schedule *schedule = &out->schedule;
    for (sumac_index i = 0; i < request->layouts[0]->length; i++) out->n_unwritten += !written[i];
    if (request->sequence.continued) out->n_unwritten = request->layouts[0]->n_fixed;
    const list_places at = place_lists(request, found, out);
    if (!at.end) return SUMAC_OK;

    device_mirror mirror = {0};
    sumac_status status = device_mirror_create(request->device, at.end * (int64_t)sizeof(int32_t), &mirror);
    if (status) return status;
    int32_t *words = mirror.host;
    memcpy(words, schedule->batches, (size_t)at.rows * sizeof *words);
    memcpy(words + at.rows, schedule->rows, (size_t)schedule_positions(schedule) * sizeof *words);
    fill_fixed(request, written, &at, words);
    if (schedule->waits.starts) fill_waits(schedule, &at, words);
    if (found->sums.targets) fill_sums(&found->sums, &at, words);
    patch_lists_pack(&found->patches, words + at.patches);
    if (request->tags) status = fill_tags(request, schedule, words + at.tags);
    if (!status) status = commit(request, &mirror, &out->lists, out);
    device_mirror_free(request->device, &mirror);
    if (status) return status;

    const int32_t *lists = out->lists.data;
    out->arrays = (cell_arrays){.batches = out->lists.data,
                                .map = out->map.data,
                                .geometry = out->geometry.data,
                                .masks = out->masks.data,
                                .rows = lists + at.rows,
                                .tags = request->tags ? lists + at.tags : NULL};
    for (int l = 0; l < request->n_layouts; l++) out->fixed[l] = lists + at.fixed[l];
    uint32_t *codes = out->lists.data;
    out->arrays.waits =
        (wait_arrays){lists + at.wait_starts, lists + at.waits, codes + at.ticket, codes + at.counts};
    out->arrays.sums = (sum_arrays){codes + at.targets, codes + at.slice_start, codes + at.sources};
    out->arrays.patches = patch_lists_locate(&found->patches, lists + at.patches);
    return SUMAC_OK;
}

sumac_status setup_create(const setup_request *request, cell_setup *out)
{
    *out = (cell_setup){0};
    const int64_t copies_before = device_copy_count(request->device);
    geometry_tables tables;
    bool *written = request->sequence.written;
    map_lists lists = {0};
    sumac_status status = geometry_tables_create(request->domain, &request->points, &tables);
    if (!status && !written) status = ALLOCATE(written, request->layouts[0]->length);
    if (!status) status = order_cells(request, &tables, out);
    if (!status && request->precision == SUMAC_FLOAT32)
        status = geometry_check_float32(&tables, &out->schedule.extreme_sizes);
    if (!status) status = send_geometry(request, &tables, out);
    if (!status) status = send_map(request, written, &lists, out);
    if (!status) status = send_masks(request, out);
    if (!status) status = send_lists(request, written, &lists, out);
    out->schedule.color_slices = lists.sums.color_slices;
    lists.sums.color_slices = NULL;
    sum_lists_free(&lists.sums);
    patch_lists_free(&lists.patches);
    out->copies = device_copy_count(request->device) - copies_before;
    if (!request->sequence.written) free(written);
    geometry_tables_free(&tables);
    if (status) setup_free(request->device, out);
    return status;
}

void setup_free(sumac_device *device, cell_setup *setup)
{
    schedule_free(&setup->schedule);
    device_free(device, &setup->map);
    device_free(device, &setup->geometry);
    device_free(device, &setup->masks);
    device_free(device, &setup->lists);
    *setup = (cell_setup){0};
}
