#include "setup/schedule.h"

#include "color/color.h"
#include "core/threads.h"

/* In float64 a slab's share of x and y is 26 MB, which stays in a large cache between its colors. It is not
 * read off the machine, since the order of the sums would then depend on it. */
enum {
    SLAB_UNKNOWNS = 1600000
};

static int keys_in_space(const sumac_space *space)
{
    return space->color_by_vertices ? 1 << space->mesh->dim : space->components * space->nodes_per_cell;
}

static void list_cell_keys(const vector_layout *written, sumac_index cell, sumac_index *keys)
{
    for (int b = 0; b < written->n_blocks; b++) {
        const sumac_space *space = written->spaces[b];
        const int count = keys_in_space(space), p = space->degree;
        if (space->color_by_vertices) {
            sumac_index slots[MAX_CELL_NODES];
            space_cell_unknowns(space, cell, 0, slots);
            for (int k = 0; k < count; k++)
                keys[k] = slots[p * ((k & 1) + (p + 1) * ((k >> 1 & 1) + (p + 1) * (k >> 2)))];
        } else {
            for (int c = 0; c < space->components; c++)
                space_cell_unknowns(space, cell, c, keys + (ptrdiff_t)c * space->nodes_per_cell);
        }
        for (int k = 0; k < count; k++) keys[k] += written->offsets[b];
        keys += count;
    }
}

static sumac_status list_keys(const schedule_request *request, cell_keys *keys)
{
    const cell_domain *domain = request->domain;
    for (int b = 0; b < request->written->n_blocks; b++)
        keys->per_cell += keys_in_space(request->written->spaces[b]);
    const sumac_status status = ALLOCATE(keys->unknowns, (int64_t)domain->n_active * keys->per_cell);
    if (status) return status;
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index k = 0; k < domain->n_active; k++)
        list_cell_keys(request->written, domain_cell(domain, domain->active[k]),
                       keys->unknowns + (int64_t)k * keys->per_cell);
    return SUMAC_OK;
}

static sumac_status find_folds(const schedule_request *request, const cell_keys *keys, bool *folded)
{
    bool *held = NULL;
    const sumac_status status = ALLOCATE(held, request->written->length);
    for (int64_t k = 0; k < request->domain->n_active && !status && !*folded; k++) {
        const sumac_index *own = keys->unknowns + k * keys->per_cell;
        for (int i = 0; i < keys->per_cell; i++) {
            *folded |= held[own[i]];
            held[own[i]] = true;
        }
        for (int i = 0; i < keys->per_cell; i++) held[own[i]] = false;
    }
    free(held);
    return status;
}

/* A unit of many cells reuses its unknowns within itself, so by default such units have no slabs. */
static sumac_index units_in_slab(const schedule_request *request)
{
    int64_t per_cell = 0;
    for (int b = 0; b < request->written->n_blocks; b++) {
        const sumac_space *space = request->written->spaces[b];
        per_cell += (int64_t)space->components * int_power(space->degree, space->mesh->dim);
    }
    const int usual = request->unit_cells == 1 ? SLAB_UNKNOWNS : 0;
    const int unknowns = request->tile_unknowns ? request->tile_unknowns : usual;
    return per_cell && unknowns ? (sumac_index)divide_up(unknowns, per_cell * request->unit_cells)
                                : SUMAC_INDEX_MAX / 2;
}

static sumac_status color_units(const schedule_request *request, const cell_keys *keys, coloring *colors)
{
    const cell_domain *domain = request->domain;
    const sumac_index n_units = (sumac_index)divide_up(domain->n_active, request->unit_cells);
    int64_t *offsets = NULL;
    uint8_t *hints = NULL;
    sumac_status status = ALLOCATE(offsets, (int64_t)n_units + 1);
    if (!status && request->unit_cells == 1 && keys->per_cell && !domain->faces)
        status = ALLOCATE(hints, n_units);
    if (!status) {
        for (int64_t u = 0; u < n_units; u++) offsets[u] = u * request->unit_cells * keys->per_cell;
        offsets[n_units] = (int64_t)domain->n_active * keys->per_cell;
        for (sumac_index u = 0; u < n_units && hints; u++)
            hints[u] = request->written->spaces[0]->cell_parity[domain->active[u]];
        status = coloring_create(&(color_request){.n_units = n_units,
                                                  .n_unknowns = request->written->length,
                                                  .offsets = offsets,
                                                  .unknowns = keys->unknowns,
                                                  .hints = hints,
                                                  .tile_units = units_in_slab(request)},
                                 colors);
    }
    free(offsets);
    free(hints);
    return status;
}

/* For deferred sums: equal slabs, each in the order of the curve. */
static sumac_status cut_into_slabs(const schedule_request *request, coloring *colors)
{
    const sumac_index n_cells = request->domain->n_active;
    colors->n_colors = (sumac_index)divide_up(n_cells, units_in_slab(request));
    sumac_status status = ALLOCATE(colors->start, (int64_t)colors->n_colors + 1);
    if (!status) status = ALLOCATE(colors->units, n_cells);
    if (status) return status;
    for (int64_t c = 1; c <= colors->n_colors; c++)
        colors->start[c] = (sumac_index)(c * n_cells / colors->n_colors);
    for (sumac_index k = 0; k < n_cells; k++) colors->units[k] = k;
    return SUMAC_OK;
}

/* Cells of one kind run the same variant of a kernel. In this order neighbouring kinds differ in one respect.
 */
static int row_kind(const schedule_request *request, sumac_index row)
{
    const int storage = request->storages ? request->storages[row] : GEOMETRY_STORED;
    const bool masked = request->masks && request->masks[domain_cell(request->domain, row)];
    return 2 * storage + (masked != (storage == GEOMETRY_MULTILINEAR));
}

/* Appends batches for these rows, sorted by kind. A batch where two kinds meet runs as the more general one.
 */
static void append_batches(const schedule_request *request, const sumac_index *rows, sumac_index count,
                           cell_schedule *out)
{
    sumac_index next[2 * GEOMETRY_KINDS + 1] = {0};
    for (sumac_index k = 0; k < count; k++) next[row_kind(request, rows[k]) + 1]++;
    for (int kind = 1; kind < 2 * GEOMETRY_KINDS; kind++) next[kind] += next[kind - 1];

    const sumac_index n_batches = (sumac_index)divide_up(count, out->batch_cells);
    sumac_index *slots = out->rows + schedule_positions(out);
    for (int64_t s = count; s < (int64_t)n_batches * out->batch_cells; s++) slots[s] = -1;
    for (sumac_index k = 0; k < count; k++) {
        const int kind = row_kind(request, rows[k]), storage = kind / 2;
        cell_batch *batch = &out->batches[out->n_batches + next[kind] / out->batch_cells];
        if (storage > batch->storage) batch->storage = storage;
        batch->masked |= kind % 2 != (storage == GEOMETRY_MULTILINEAR);
        slots[next[kind]++] = rows[k];
    }
    out->n_batches += n_batches;
}

static void append_color(const schedule_request *request, sumac_index *units, sumac_index n_units,
                         cell_schedule *out)
{
    const cell_domain *domain = request->domain;
    if (request->unit_cells == 1) {
        for (sumac_index k = 0; k < n_units; k++) units[k] = domain->active[units[k]];
        append_batches(request, units, n_units, out);
        for (; out->n_tasks < out->n_batches; out->n_tasks++)
            out->task_start[out->n_tasks + 1] = out->n_tasks + 1;
    } else {
        for (sumac_index k = 0; k < n_units; k++) {
            const sumac_index first = units[k] * request->unit_cells, left = domain->n_active - first;
            append_batches(request, domain->active + first,
                           left < request->unit_cells ? left : request->unit_cells, out);
            out->task_start[++out->n_tasks] = out->n_batches;
        }
    }
    out->color_start[++out->n_colors] = out->n_tasks;
}

/* Consumes the list of units in `colors`. */
static sumac_status cut_into_batches(const schedule_request *request, coloring *colors, cell_schedule *out)
{
    const int64_t n_padded = request->unit_cells == 1 ? colors->n_colors : colors->start[colors->n_colors];
    const int64_t most_batches = request->domain->n_active / request->batch_cells + n_padded;
    sumac_index most_slots = 0;
    sumac_status status = index_narrow(most_batches * request->batch_cells, "slots for cells", &most_slots);
    if (!status) status = ALLOCATE(out->color_start, (int64_t)colors->n_colors + 1);
    if (!status) status = ALLOCATE(out->task_start, most_batches + 1);
    if (!status) status = ALLOCATE(out->batches, most_batches);
    if (!status) status = ALLOCATE(out->rows, most_slots);
    for (sumac_index c = 0; c < colors->n_colors && !status; c++)
        append_color(request, colors->units + colors->start[c], colors->start[c + 1] - colors->start[c], out);
    return status;
}

sumac_status schedule_create(const schedule_request *request, cell_schedule *out)
{
    *out = (cell_schedule){.batch_cells = request->batch_cells, .sums = request->sums};
    cell_keys keys = {.length = request->written->length};
    coloring colors = {0};
    sumac_status status = list_keys(request, &keys);
    if (!status) status = find_folds(request, &keys, &out->repeated_dofs);
    if (!status)
        status = request->sums == SUM_DEFERRED ? cut_into_slabs(request, &colors)
                                               : color_units(request, &keys, &colors);
    if (!status) status = cut_into_batches(request, &colors, out);
    if (!status && request->waits)
        status = wait_lists_create(request->domain, &keys, out->rows, out->n_batches, out->batch_cells,
                                   &out->waits);
    free(keys.unknowns);
    coloring_free(&colors);
    if (status) schedule_free(out);
    return status;
}

void schedule_free(cell_schedule *schedule)
{
    free(schedule->color_start);
    free(schedule->task_start);
    free(schedule->batches);
    free(schedule->rows);
    free(schedule->waits.starts);
    free(schedule->waits.batches);
    free(schedule->color_slices);
    *schedule = (cell_schedule){0};
}
