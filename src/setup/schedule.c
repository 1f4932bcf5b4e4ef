#include "setup/schedule.h"

#include "color/color.h"
#include "core/threads.h"

/* In float64 a tile's share of x and y is 26 MB, which stays in a large cache between its colors. The size is
 * not read off the machine, since the order of the sums would then depend on it. */
enum {
    TILE_UNKNOWNS = 1600000
};

/* A few unknowns of each cell: two cells that write one unknown also share a key. See space_cell_keys. */
typedef struct {
    int per_cell;
    sumac_index *unknowns; /* [active cell][per_cell] */
    sumac_index length;    /* of the vector */
} cell_keys;

static sumac_status list_keys(const schedule_request *request, cell_keys *keys)
{
    const cell_domain *domain = request->domain;
    const vector_layout *written = request->written;
    int starts[LAYOUT_MAX_FIELDS + 1] = {0};
    for (int f = 0; f < written->n_fields; f++)
        starts[f + 1] = starts[f] + space_key_count(written->spaces[f], domain->block);
    *keys = (cell_keys){.per_cell = starts[written->n_fields], .length = written->length};
    const sumac_status status = ALLOCATE(keys->unknowns, (int64_t)domain->n_active * keys->per_cell);
    if (status) return status;
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index k = 0; k < domain->n_active; k++) {
        sumac_index *own = keys->unknowns + (int64_t)k * keys->per_cell;
        for (int f = 0; f < written->n_fields; f++) {
            space_cell_keys(written->spaces[f], domain_cell(domain, domain->active[k]), own + starts[f]);
            for (int i = starts[f]; i < starts[f + 1]; i++) own[i] += written->offsets[f];
        }
    }
    return SUMAC_OK;
}

/* Whether some cell has one unknown at two local indices, as when it is its own periodic neighbour. */
static sumac_status find_repeated_dofs(sumac_index n_cells, const cell_keys *keys, bool *repeated)
{
    bool *seen = NULL;
    const sumac_status status = ALLOCATE(seen, keys->length);
    for (int64_t k = 0; k < n_cells && !status && !*repeated; k++) {
        const sumac_index *own = keys->unknowns + k * keys->per_cell;
        for (int i = 0; i < keys->per_cell; i++) {
            *repeated |= seen[own[i]];
            seen[own[i]] = true;
        }
        for (int i = 0; i < keys->per_cell; i++) seen[own[i]] = false;
    }
    free(seen);
    return status;
}

/* A unit of many cells reuses its unknowns within itself, so by default such units are not cut into tiles. */
static sumac_index units_in_tile(const schedule_request *request)
{
    int64_t per_cell = 0;
    for (int f = 0; f < request->written->n_fields; f++) {
        const sumac_space *space = request->written->spaces[f];
        per_cell +=
            (int64_t)space->components * element_added_dofs(space->blocks[request->domain->block].element);
    }
    const setup_packing *packing = &request->packing;
    const int usual = packing->unit_cells == 1 ? TILE_UNKNOWNS : 0;
    const int unknowns = packing->tile_unknowns ? packing->tile_unknowns : usual;
    return per_cell && unknowns ? (sumac_index)divide_up(unknowns, per_cell * packing->unit_cells)
                                : SUMAC_INDEX_MAX / 2;
}

static sumac_status color_units(const schedule_request *request, const cell_keys *keys, coloring *colors)
{
    const cell_domain *domain = request->domain;
    const int unit_cells = request->packing.unit_cells;
    uint8_t *hints = NULL;
    sumac_status status = SUMAC_OK;
    if (unit_cells == 1 && keys->per_cell && !domain->faces) status = ALLOCATE(hints, domain->n_active);
    for (sumac_index k = 0; k < domain->n_active && hints; k++)
        hints[k] = request->written->spaces[0]->cell_parity[domain_cell(domain, domain->active[k])];
    const color_request units = {.n_units = (sumac_index)divide_up(domain->n_active, unit_cells),
                                 .n_unknowns = keys->length,
                                 .per_unit = unit_cells * keys->per_cell,
                                 .n_listed = (int64_t)domain->n_active * keys->per_cell,
                                 .unknowns = keys->unknowns,
                                 .hints = hints,
                                 .tile_units = units_in_tile(request)};
    if (!status) status = coloring_create(&units, colors);
    free(hints);
    return status;
}

/* Deferred and paired sums need no coloring. Their "colors" are tiles of equal size, each in the order of the
 * curve. */
static sumac_status cut_into_tiles(const schedule_request *request, coloring *colors)
{
    const sumac_index n_units =
        (sumac_index)divide_up(request->domain->n_active, request->packing.unit_cells);
    colors->n_colors = (sumac_index)divide_up(n_units, units_in_tile(request));
    sumac_status status = ALLOCATE(colors->start, (int64_t)colors->n_colors + 1);
    if (!status) status = ALLOCATE(colors->units, n_units);
    if (status) return status;
    for (int64_t c = 1; c <= colors->n_colors; c++)
        colors->start[c] = (sumac_index)(c * n_units / colors->n_colors);
    for (sumac_index k = 0; k < n_units; k++) colors->units[k] = k;
    return SUMAC_OK;
}

/* The variant of the kernel that a row needs, as the batch of that row alone. */
static cell_batch variant_of(const schedule_request *request, sumac_index row)
{
    return (cell_batch){.storage = request->storages ? request->storages[row] : GEOMETRY_STORED,
                        .masked = request->masks && request->masks[domain_cell(request->domain, row)]};
}

/* The order in which the variants are put into batches, as [storage][masked]. A batch where two of them meet
 * runs as the more general of both, so each differs from the next in one respect only. */
static const int variant_order[GEOMETRY_KINDS][2] = {
    [GEOMETRY_AFFINE] = {0, 1}, [GEOMETRY_MULTILINEAR] = {3, 2}, [GEOMETRY_STORED] = {4, 5}};

/* Appends batches for these rows, by a counting sort of their variants, and pads the last batch. */
static void append_batches(const schedule_request *request, const sumac_index *rows, sumac_index count,
                           cell_schedule *out)
{
    sumac_index next[2 * GEOMETRY_KINDS + 1] = {0};
    for (sumac_index k = 0; k < count; k++) {
        const cell_batch variant = variant_of(request, rows[k]);
        next[variant_order[variant.storage][variant.masked] + 1]++;
    }
    for (int v = 1; v < 2 * GEOMETRY_KINDS; v++) next[v] += next[v - 1];

    const sumac_index n_batches = (sumac_index)divide_up(count, out->batch_cells);
    sumac_index *sorted = out->rows + schedule_positions(out);
    for (sumac_index k = 0; k < count; k++) {
        const cell_batch variant = variant_of(request, rows[k]);
        const sumac_index position = next[variant_order[variant.storage][variant.masked]]++;
        cell_batch *batch = &out->batches[out->n_batches + position / out->batch_cells];
        if (variant.storage > batch->storage) batch->storage = variant.storage;
        batch->masked |= variant.masked;
        sorted[position] = rows[k];
    }
    for (int64_t position = count; position < (int64_t)n_batches * out->batch_cells; position++)
        sorted[position] = -1;
    out->n_batches += n_batches;
}

/* Units of one cell are packed into batches, each a task. A larger unit is a task with batches of its own. */
static void append_color(const schedule_request *request, sumac_index *units, sumac_index n_units,
                         cell_schedule *out)
{
    const cell_domain *domain = request->domain;
    const int unit_cells = request->packing.unit_cells;
    if (unit_cells == 1) {
        for (sumac_index k = 0; k < n_units; k++) units[k] = domain->active[units[k]];
        append_batches(request, units, n_units, out);
        for (; out->n_tasks < out->n_batches; out->n_tasks++)
            out->task_start[out->n_tasks + 1] = out->n_tasks + 1;
    } else {
        for (sumac_index k = 0; k < n_units; k++) {
            const sumac_index first = units[k] * unit_cells, left = domain->n_active - first;
            append_batches(request, domain->active + first, left < unit_cells ? left : unit_cells, out);
            out->task_start[++out->n_tasks] = out->n_batches;
        }
    }
    out->color_start[++out->n_colors] = out->n_tasks;
}

/* Consumes the list of units in `colors`. */
static sumac_status cut_into_batches(const schedule_request *request, coloring *colors, cell_schedule *out)
{
    const int64_t n_padded =
        request->packing.unit_cells == 1 ? colors->n_colors : colors->start[colors->n_colors];
    const int64_t most_batches = request->domain->n_active / request->packing.batch_cells + n_padded;
    sumac_index most_positions = 0;
    sumac_status status = index_narrow(most_batches * request->packing.batch_cells,
                                       "cells, with the padding of their batches,", &most_positions);
    if (!status) status = ALLOCATE(out->color_start, (int64_t)colors->n_colors + 1);
    if (!status) status = ALLOCATE(out->task_start, most_batches + 1);
    if (!status) status = ALLOCATE(out->batches, most_batches);
    if (!status) status = ALLOCATE(out->rows, most_positions);
    for (sumac_index c = 0; c < colors->n_colors && !status; c++)
        append_color(request, colors->units + colors->start[c], colors->start[c + 1] - colors->start[c], out);
    return status;
}

/* If one launch has all colors, a batch waits, for each of its keys, for the latest earlier batch that has
 * that key too. That one has itself waited for those before it. Here batches count from 1. */
static sumac_status list_waits(const cell_domain *domain, const cell_keys *keys, cell_schedule *schedule)
{
    wait_lists *out = &schedule->waits;
    sumac_index *indices = NULL; /* [row]: in domain->active */
    sumac_index *writers = NULL; /* [unknown]: the latest batch that has it as a key, or 0 */
    sumac_index *waiters = NULL; /* [batch]: the latest batch that waits for it */
    int64_t count = 0, capacity = 0;
    sumac_status status = ALLOCATE(indices, domain->n_rows);
    if (!status) status = ALLOCATE(writers, keys->length);
    if (!status) status = ALLOCATE(waiters, (int64_t)schedule->n_batches + 1);
    if (!status) status = ALLOCATE(out->starts, (int64_t)schedule->n_batches + 1);
    for (sumac_index k = 0; !status && k < domain->n_active; k++) indices[domain->active[k]] = k;
    for (sumac_index batch = 1; !status && batch <= schedule->n_batches; batch++) {
        const sumac_index *rows = schedule->rows + (int64_t)(batch - 1) * schedule->batch_cells;
        status = RESERVE(out->batches, capacity, count + (int64_t)schedule->batch_cells * keys->per_cell);
        for (int k = 0; !status && k < schedule->batch_cells && rows[k] >= 0; k++) {
            const sumac_index *own = keys->unknowns + (int64_t)indices[rows[k]] * keys->per_cell;
            for (int i = 0; i < keys->per_cell; i++) {
                const sumac_index before = writers[own[i]];
                writers[own[i]] = batch;
                if (!before || before == batch || waiters[before] == batch) continue;
                waiters[before] = batch;
                out->batches[count++] = before - 1;
            }
        }
        if (!status) status = index_narrow(count, "waits between batches", &out->starts[batch]);
    }
    free(indices);
    free(writers);
    free(waiters);
    return status;
}

sumac_status schedule_create(const schedule_request *request, cell_schedule *out)
{
    *out = (cell_schedule){.batch_cells = request->packing.batch_cells, .sums = request->packing.sums};
    cell_keys keys;
    coloring colors = {0};
    sumac_status status = list_keys(request, &keys);
    if (!status) status = find_repeated_dofs(request->domain->n_active, &keys, &out->repeated_dofs);
    if (!status)
        status = schedule_is_colored(out) ? color_units(request, &keys, &colors)
                                          : cut_into_tiles(request, &colors);
    if (!status) status = cut_into_batches(request, &colors, out);
    if (!status && request->packing.thread_blocks > 0) status = list_waits(request->domain, &keys, out);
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
