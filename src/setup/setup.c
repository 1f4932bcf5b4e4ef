#include "setup/setup.h"

#include "core/threads.h"
#include "setup/corners.h"
#include "setup/fill.h"
#include "setup/pairs.h"
#include "setup/sums.h"

/* What the summation needs beside the map, and is found from it. */
typedef struct {
    sum_lists sums;
    patch_lists patches;
    pair_lists pairs;
    corner_lists corners;
} map_lists;

static sumac_status order_cells(const setup_request *request, const geometry_tables *tables, cell_setup *out)
{
    uint8_t *storages = NULL;
    sumac_status status = ALLOCATE(storages, request->domain->n_rows);
    if (status) return status;
    choose_storages(request, tables, storages);
    for (sumac_index k = 0; k < request->domain->n_active; k++) {
        const sumac_index row = request->domain->active[k];
        out->geometry_cells[storages[row]]++;
        out->masked_cells += domain_mask(request->domain, request->masks, row) != 0;
    }
    schedule_request order = {request->domain, request->layouts[0], storages, request->masks,
                              request->packing};
    if (order.packing.affine_cells && out->geometry_cells[GEOMETRY_AFFINE] == request->domain->n_active)
        order.packing.batch_cells = order.packing.affine_cells;
    if (order.packing.stored_cells && out->geometry_cells[GEOMETRY_STORED] > request->domain->n_active / 2)
        order.packing.unit_cells = order.packing.stored_cells;
    status = schedule_create(&order, &out->schedule);
    free(storages);
    return status;
}

static sumac_status send_map(const setup_request *request, bool *written, map_lists *lists, cell_setup *out)
{
    const cell_schedule *schedule = &out->schedule;
    const vector_layout *layout = request->layouts[0];
    const int64_t n_positions = schedule_positions(schedule);
    const int size = map_record_size(request), n_written = layout_cell_dofs(layout, request->domain->block);
    device_mirror mirror = {0};
    sumac_status status =
        device_mirror_create(request->device, size_product(n_positions * size, sizeof(uint32_t)), &mirror);
    const map_range all = {mirror.host, n_positions, size, n_written, (uint32_t)layout->length};
    if (!status) status = fill_map(request, schedule, mirror.host, written);
    if (!status && schedule->sums == SUM_DEFERRED)
        status = sum_lists_create(schedule, all, written, &lists->sums);
    if (!status && schedule_has_patches(schedule))
        status = patch_lists_create(request, schedule, all, &lists->patches);
    if (!status && schedule->sums == SUM_PAIRED)
        status = pair_lists_create(&lists->patches, all.length, written, &lists->pairs);
    if (!status) status = device_mirror_commit(request->device, &mirror, &out->map);
    device_mirror_free(request->device, &mirror);
    return status;
}

static sumac_status send_masks(const setup_request *request, cell_setup *out)
{
    if (!out->masked_cells) return SUMAC_OK;
    const int64_t n_positions = schedule_positions(&out->schedule);
    const sumac_index *rows = out->schedule.rows;
    device_mirror mirror = {0};
    const sumac_status status =
        device_mirror_create(request->device, n_positions * (int64_t)sizeof(uint16_t), &mirror);
    if (status) return status;
    uint16_t *masks = mirror.host;
    for (int64_t k = 0; k < n_positions; k++)
        masks[k] = rows[k] < 0 ? 0 : domain_mask(request->domain, request->masks, rows[k]);
    return device_mirror_commit(request->device, &mirror, &out->masks);
}

/* Padding gets the tag of its batch's first cell. */
static sumac_status fill_tags(const cell_domain *domain, const cell_schedule *schedule, int32_t *tags)
{
    int32_t *of_cell = NULL;
    const sumac_status status = ALLOCATE(of_cell, domain->mesh->n_cells);
    if (status) return status;
    mesh_least_cell_tags(domain->mesh, of_cell);
    const sumac_index *rows = schedule->rows;
    for (int64_t k = 0; k < schedule_positions(schedule); k++)
        tags[k] = of_cell[domain_cell(domain, rows[k] < 0 ? rows[k - k % schedule->batch_cells] : rows[k])];
    free(of_cell);
    return SUMAC_OK;
}

/* The first layout's fixed unknowns are followed by the other entries that no cell writes. */
static void fill_unwritten(const setup_request *request, const bool *written, int32_t *others)
{
    const vector_layout *layout = request->layouts[0];
    for (sumac_index i = 0, k = 0; i < layout->length && !request->sequence.continued; i++) {
        if (k < layout->n_fixed && layout->fixed[k] == i)
            k++;
        else if (!written[i])
            *others++ = i;
    }
}

/* The small arrays share one allocation, so that one copy takes all to the device. */
typedef struct {
    char *base;  /* NULL while they are only measured */
    bool fill;   /* `base` is the host's copy, which is being written */
    int64_t end; /* in bytes */
} list_packer;

/* Returns where the next array lies. Fills it from `from`, or with NULL with zeros. */
static void *append(list_packer *packer, const void *from, int64_t count, size_t size)
{
    char *at = packer->base ? packer->base + packer->end : NULL;
    if (packer->fill) threads_copy(at, from, count * (int64_t)size);
    packer->end += count * (int64_t)size;
    return at;
}

static void align(list_packer *packer, int64_t words)
{
    packer->end = divide_up(packer->end, 4 * words) * 4 * words;
}

static void pack_patches(const setup_request *request, const cell_schedule *schedule, const map_lists *lists,
                         list_packer *packer, patch_arrays *to)
{
    const patch_lists *patches = &lists->patches;
    const int64_t n_positions = schedule_positions(schedule),
                  n_targets = patches->first_target[patches->n_patches];
    const int per_cell = layout_cell_dofs(request->layouts[0], request->domain->block);
    align(packer, SUM_SLICE);
    to->places = append(packer, patches->places, n_positions * per_cell, sizeof(uint16_t));
    align(packer, 2);
    to->first_target = append(packer, patches->first_target, patches->n_patches + 1, sizeof(int64_t));
    to->targets = append(packer, NULL, n_targets, sizeof(uint64_t));
    if (schedule->sums != SUM_PAIRED) return;

    const pair_lists *pairs = &lists->pairs;
    to->patch_batches = schedule->task_start[1];
    to->slots = append(packer, NULL, pairs->n_slots, precision_size(request->precision));
    to->first_slots = append(packer, pairs->first_slots, n_targets, sizeof(uint32_t));
    to->last_slots = append(packer, pairs->last_slots, divide_up(pairs->n_slots, 32), sizeof(uint32_t));
    to->new_slots = append(packer, pairs->new_slots, patches->n_patches + 1, sizeof(uint32_t));
    const corner_lists *corners = &lists->corners;
    if (!corners->corners) return;
    align(packer, SUM_SLICE);
    to->corners = append(packer, corners->corners, n_positions * CORNER_RECORD, sizeof(uint32_t));
    to->vertices = append(packer, corners->vertices, corners->n_numbers, sizeof(double));
}

/* Points the setup at its lists from packer.base on, and returns their size. */
static int64_t pack_lists(const setup_request *request, const map_lists *lists, list_packer packer,
                          cell_setup *out)
{
    const cell_schedule *schedule = &out->schedule;
    const int64_t n_batches = schedule->n_batches, n_positions = schedule_positions(schedule);
    const size_t word = sizeof(int32_t);
    cell_arrays *to = &out->arrays;
    to->batches = append(&packer, schedule->batches, n_batches, sizeof(cell_batch));
    to->rows = append(&packer, schedule->rows, n_positions, word);
    if (request->tags) to->tags = append(&packer, NULL, n_positions, word);
    for (int l = 0; l < request->n_layouts; l++) {
        out->fixed[l] = append(&packer, request->layouts[l]->fixed, request->layouts[l]->n_fixed, word);
        if (l == 0) append(&packer, NULL, out->n_unwritten - request->layouts[0]->n_fixed, word);
    }
    const wait_lists *waits = &schedule->waits;
    if (waits->starts) {
        align(&packer, COUNT_STEP);
        to->waits.ticket = append(&packer, NULL, COUNT_STEP, word);
        to->waits.counts =
            append(&packer, NULL, n_batches * request->packing.thread_blocks * COUNT_STEP, word);
        to->waits.starts = append(&packer, waits->starts, n_batches + 1, word);
        to->waits.batches = append(&packer, waits->batches, waits->starts[n_batches], word);
    }
    if (lists->patches.n_patches) pack_patches(request, schedule, lists, &packer, &to->patches);
    const sum_lists *sums = &lists->sums;
    if (sums->targets) {
        align(&packer, SUM_SLICE);
        to->sums.targets = append(&packer, sums->targets, sums->n_slices * SUM_SLICE, word);
        to->sums.sources = append(&packer, sums->sources, sums->n_sources, word);
        to->sums.slice_start = append(&packer, sums->slice_start, sums->n_slices + 1, word);
    }
    return packer.end;
}

/* Packs the lists three times: to measure them, to fill the host's copy, and to find them on the device. */
static sumac_status send_lists(const setup_request *request, const bool *written, const map_lists *lists,
                               cell_setup *out)
{
    const vector_layout *layout = request->layouts[0];
    for (sumac_index i = 0; i < layout->length; i++) out->n_unwritten += !written[i];
    if (request->sequence.continued) out->n_unwritten = layout->n_fixed;
    out->arrays =
        (cell_arrays){.map = out->map.data, .geometry = out->geometry.data, .masks = out->masks.data};
    const int64_t bytes = pack_lists(request, lists, (list_packer){0}, out);
    if (!bytes) return SUMAC_OK;

    device_mirror mirror = {0};
    sumac_status status = device_mirror_create(request->device, bytes, &mirror);
    if (status) return status;
    pack_lists(request, lists, (list_packer){.base = mirror.host, .fill = true}, out);
    fill_unwritten(request, written, (int32_t *)out->fixed[0] + layout->n_fixed);
    if (lists->patches.n_patches)
        patch_lists_copy_targets(&lists->patches, (uint64_t *)out->arrays.patches.targets);
    if (request->tags) status = fill_tags(request->domain, &out->schedule, (int32_t *)out->arrays.tags);
    if (!status) status = device_mirror_commit(request->device, &mirror, &out->lists);
    device_mirror_free(request->device, &mirror);
    pack_lists(request, lists, (list_packer){.base = out->lists.data}, out);
    return status;
}

/* Patches do not read the map of the unknowns that they write, and corners replace the affine records. */
static int64_t bytes_of_apply(const setup_request *request, const cell_setup *setup)
{
    const cell_schedule *schedule = &setup->schedule;
    int64_t bytes = setup->geometry.bytes + setup->masks.bytes + setup->lists.bytes + setup->map.bytes;
    if (schedule_has_patches(schedule))
        bytes -= schedule_positions(schedule) *
                 layout_cell_dofs(request->layouts[0], request->domain->block) * (int64_t)sizeof(uint32_t);
    const int64_t affine =
        GEOMETRY_SIZE(GEOMETRY_AFFINE, request->inverse_kind, request->domain->mesh->dim, 0);
    for (sumac_index b = 0; b < schedule->n_batches && setup->arrays.patches.corners; b++)
        if (schedule->batches[b].storage == GEOMETRY_AFFINE)
            bytes -= schedule->batch_cells * affine * (int64_t)sizeof(double);
    return bytes;
}

sumac_status setup_create(const setup_request *request, cell_setup *out)
{
    *out = (cell_setup){0};
    const int64_t copies_before = device_copy_count(request->device);
    geometry_tables tables;
    bool *written = request->sequence.written;
    map_lists lists = {0};
    sumac_status status = geometry_tables_create(request->domain, request->quadrature, &tables);
    if (!status && !written) status = ALLOCATE(written, request->layouts[0]->length);
    if (!status) status = order_cells(request, &tables, out);
    if (!status && request->precision == SUMAC_FLOAT32)
        status = geometry_check_float32(&tables, &out->schedule.extreme_sizes);
    if (!status) status = send_geometry(request, &tables, out);
    if (!status) status = send_map(request, written, &lists, out);
    if (!status) status = send_masks(request, out);
    if (!status && request->packing.corners && out->geometry_cells[GEOMETRY_AFFINE])
        status = corner_lists_create(request->domain, &out->schedule, &lists.corners);
    if (!status) status = send_lists(request, written, &lists, out);
    out->schedule.color_slices = lists.sums.color_slices;
    lists.sums.color_slices = NULL;
    sum_lists_free(&lists.sums);
    patch_lists_free(&lists.patches);
    pair_lists_free(&lists.pairs);
    corner_lists_free(&lists.corners);
    out->copies = device_copy_count(request->device) - copies_before;
    if (!status) out->bytes = bytes_of_apply(request, out);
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
