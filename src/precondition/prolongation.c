#include "precondition/prolongation.h"

#include <string.h>

#include "core/threads.h"
#include "setup/sums.h"
#include "space/constraints.h"

enum {
    BATCH_NODES = 2048 /* about so many fine nodes fill a thread block */
};

/* Collective, since it flags the ghosts too. */
static sumac_status mark_fixed(const vector_layout *layout, bool **fixed)
{
    const sumac_status status = ALLOCATE(*fixed, layout_local_length(layout));
    for (sumac_index k = 0; k < layout->n_fixed && !status; k++) (*fixed)[layout->fixed[k]] = true;
    return status ? status
                  : ghost_plan_fetch(&layout->spaces[0]->ghosts, status, sizeof **fixed, *fixed,
                                     *fixed + layout->length);
}

static sumac_status mark_sources_of_fixed(nesting *nest, const bool *fixed, sumac_index cell, int component,
                                          bool *marked)
{
    const block_pair *pair = &nest->pairs[nesting_pair_of(nest, cell)];
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    sumac_status status = SUMAC_OK;
    space_cell_unknowns(nest->fine, cell, component, unknowns);
    for (int local = 0; local < pair->fine->n_dofs && !status; local++) {
        if (!fixed[unknowns[local]] || space_node_hangs(nest->fine, cell, local)) continue;
        uint16_t placement = 0;
        status = nesting_place(nest, cell, &placement);
        for (int source = 0; source < pair->coarse->n_dofs && !status; source++)
            if (block_pair_couples(pair, placement, local, source))
                marked[space_unknown(nest->coarse, nest->ancestors[cell], component, source)] = true;
    }
    return status;
}

sumac_status prolongation_fix_sources(const vector_layout *fine, sumac_constraints *coarse)
{
    const sumac_space *space = coarse->space;
    nesting nest;
    bool *fixed = NULL, *marked = NULL;
    sumac_index *unknowns = NULL, count = 0;
    sumac_status status = nesting_create(fine->spaces[0], space, &nest);
    if (!status) status = mark_fixed(fine, &fixed);
    if (!status) status = ALLOCATE(marked, space_local_unknowns(space));
    if (!status) status = ALLOCATE(unknowns, space->n_unknowns);
    for (sumac_index cell = 0; cell < nest.fine->mesh->n_cells && !status; cell++)
        for (int c = 0; c < space->components && !status; c++)
            status = mark_sources_of_fixed(&nest, fixed, cell, c, marked);
    if (!status) status = ghost_plan_join_flags(&space->ghosts, status, marked);
    for (sumac_index u = 0; u < space->n_unknowns && !status; u++)
        if (marked[u]) unknowns[count++] = u;
    if (!status) status = sumac_constraints_fix_unknowns(coarse, count, unknowns, NULL);
    free(fixed);
    free(marked);
    free(unknowns);
    nesting_free(&nest);
    return status;
}

/* The arrays that have a row for each record. Each holds the rows of one loop after those of another. */
enum {
    FINE_MAP,
    COARSE_MAP,
    PLACEMENTS,
    N_MIRRORS
};

typedef struct {
    sumac_index cell;
    int component;
    uint16_t placement;
} record_source;

/* The records of one pair of blocks, in the order of the space's cells. A record is one component on one fine
 * cell. */
typedef struct {
    int64_t count, capacity;
    record_source *records;    /* owned */
    int batch;                 /* the rows are padded to a multiple of it */
    int64_t starts[N_MIRRORS]; /* of the rows, in bytes */
} record_list;

/* Starts zeroed, and owns all that it points to. */
typedef struct {
    nesting nest;
    bool *fine_fixed, *coarse_fixed;
    record_list lists[MOST_BLOCK_PAIRS];
    device_mirror mirrors[N_MIRRORS];
} host_maps;

/* Marks a record's unknowns as met. Returns whether any of them is this rank's, and was not met before. */
static bool meets_new_unknown(const sumac_space *space, record_source record, bool *met)
{
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    bool is_new = false;
    space_cell_unknowns(space, record.cell, record.component, unknowns);
    for (int local = 0, n = space_element(space, record.cell)->n_dofs; local < n; local++) {
        is_new |= !met[unknowns[local]] && unknowns[local] < space->n_unknowns;
        met[unknowns[local]] = true;
    }
    return is_new;
}

/* A record that would own no unknown is left out. At low degrees that spares most tetrahedra, but too few
 * tensor cells to look for them. */
static sumac_status list_records(host_maps *maps)
{
    const sumac_space *fine = maps->nest.fine;
    bool *met = NULL;
    sumac_status status = ALLOCATE(met, space_local_unknowns(fine));
    if (!status) memcpy(met, maps->fine_fixed, (size_t)space_local_unknowns(fine) * sizeof *met);
    for (sumac_index k = 0; k < fine->mesh->n_cells && !status; k++) {
        record_source record = {.cell = fine->cell_order[k]};
        const int pair = nesting_pair_of(&maps->nest, record.cell);
        record_list *list = &maps->lists[pair];
        for (const int64_t before = list->count; record.component < fine->components && !status;
             record.component++) {
            if (SIZES_ARE_DENSE(maps->nest.pairs[pair].sizes) && !meets_new_unknown(fine, record, met))
                continue;
            if (list->count == before) status = nesting_place(&maps->nest, record.cell, &record.placement);
            if (!status) status = RESERVE(list->records, list->capacity, list->count + 1);
            if (!status) list->records[list->count++] = record;
        }
    }
    free(met);
    return status;
}

static int64_t row_bytes(const block_pair *pair, int mirror)
{
    if (mirror == PLACEMENTS) return sizeof(uint16_t);
    return (mirror == FINE_MAP ? pair->fine : pair->coarse)->n_dofs * (int64_t)sizeof(int32_t);
}

static void *row_of(const host_maps *maps, int pair, int mirror, int64_t record)
{
    return (char *)maps->mirrors[mirror].host + maps->lists[pair].starts[mirror] +
           record * row_bytes(&maps->nest.pairs[pair], mirror);
}

/* Makes room for each pair's rows in one of the mirrors, and fills the rows that pad its last batch. */
static sumac_status create_mirror(sumac_device *device, int mirror, host_maps *maps)
{
    int64_t bytes = 0, padding[MOST_BLOCK_PAIRS] = {0};
    for (int k = 0; k < maps->nest.n_pairs; k++) {
        const block_pair *pair = &maps->nest.pairs[k];
        record_list *list = &maps->lists[k];
        list->batch = pair->fine->n_dofs < BATCH_NODES ? BATCH_NODES / pair->fine->n_dofs : 1;
        list->starts[mirror] = bytes;
        padding[k] =
            (divide_up(list->count, list->batch) * list->batch - list->count) * row_bytes(pair, mirror);
        bytes += list->count * row_bytes(pair, mirror) + padding[k];
    }
    const sumac_status status = device_mirror_create(device, bytes, &maps->mirrors[mirror]);
    for (int k = 0; k < maps->nest.n_pairs && !status; k++)
        if (padding[k])
            memset(row_of(maps, k, mirror, maps->lists[k].count), mirror == PLACEMENTS ? 0 : -1, padding[k]);
    return status;
}

static void fill_record(const host_maps *maps, int pair, int64_t k)
{
    const nesting *nest = &maps->nest;
    const record_source record = maps->lists[pair].records[k];
    sumac_index *fine_map = row_of(maps, pair, FINE_MAP, k), *coarse_map = row_of(maps, pair, COARSE_MAP, k);
    space_cell_unknowns(nest->fine, record.cell, record.component, fine_map);
    for (int local = 0; local < nest->pairs[pair].fine->n_dofs && space_cell_mask(nest->fine, record.cell);
         local++)
        if (space_node_hangs(nest->fine, record.cell, local)) fine_map[local] = -1;
    space_cell_unknowns(nest->coarse, nest->ancestors[record.cell], record.component, coarse_map);
    for (int local = 0; local < nest->pairs[pair].coarse->n_dofs; local++)
        if (maps->coarse_fixed[coarse_map[local]]) coarse_map[local] = -1;
    *(uint16_t *)row_of(maps, pair, PLACEMENTS, k) = record.placement;
}

/* The first entry that has an unknown owns it. Ghosts are left to their ranks. `taken` comes with the fixed
 * unknowns. */
static void choose_owners(const sumac_space *fine, bool *taken, const device_mirror *map)
{
    sumac_index *entries = map->host;
    for (int64_t at = 0, count = map->bytes / (int64_t)sizeof *entries; at < count; at++) {
        const sumac_index unknown = entries[at];
        if (unknown < 0) continue;
        entries[at] = taken[unknown] || unknown >= fine->n_unknowns ? -1 : unknown;
        taken[unknown] = true;
    }
}

static sumac_status host_maps_create(const sumac_operator *fine, const sumac_operator *coarse,
                                     host_maps *maps)
{
    sumac_status status = nesting_create(fine->output->spaces[0], coarse->output->spaces[0], &maps->nest);
    if (!status) status = mark_fixed(fine->output, &maps->fine_fixed);
    if (!status) status = mark_fixed(coarse->output, &maps->coarse_fixed);
    if (!status) status = list_records(maps);
    for (int k = 0; k < N_MIRRORS && !status; k++) status = create_mirror(fine->device, k, maps);
    for (int pair = 0; pair < maps->nest.n_pairs && !status; pair++) {
#pragma omp parallel for num_threads(threads_if(maps->lists[pair].count > maps->lists[pair].batch))
        for (int64_t k = 0; k < maps->lists[pair].count; k++) fill_record(maps, pair, k);
    }
    if (!status) choose_owners(maps->nest.fine, maps->fine_fixed, &maps->mirrors[FINE_MAP]);
    return status;
}

static void host_maps_free(sumac_device *device, host_maps *maps)
{
    for (int k = 0; k < N_MIRRORS; k++) device_mirror_free(device, &maps->mirrors[k]);
    for (int k = 0; k < MOST_BLOCK_PAIRS; k++) free(maps->lists[k].records);
    free(maps->fine_fixed);
    free(maps->coarse_fixed);
    nesting_free(&maps->nest);
}

/* Adds an array with a copy of `host`, or with NULL an undefined one. It does nothing after a failure. */
static void *add_array(prolongation *p, const void *host, int64_t bytes, sumac_status *status)
{
    device_array *array = &p->arrays[p->n_arrays++];
    if (!*status) *status = device_allocate(p->device, bytes, array);
    if (!*status && host) *status = device_upload(p->device, array->data, host, bytes);
    return array->data;
}

/* Each entry of the coarse map has a term. The fixed unknowns of the coarse level are in no sum, and become
 * zero. */
static sumac_status send_sums(const sumac_space *coarse, const device_mirror *map, prolongation *p)
{
    const sumac_index length = space_local_unknowns(coarse);
    const int64_t word = sizeof(int32_t);
    sum_lists lists = {0};
    bool *written = NULL;
    sumac_index *unwritten = NULL, count = 0, n_terms = 0;
    sumac_status status = index_narrow(map->bytes / word, "nodes of coarse cells", &n_terms);
    if (!status) status = ALLOCATE(written, length);
    if (!status) status = ALLOCATE(unwritten, length);
    if (!status)
        status = sum_lists_create(NULL, (map_range){map->host, 1, n_terms, n_terms, (uint32_t)length},
                                  written, &lists);
    for (sumac_index u = 0; u < length && !status; u++)
        if (!written[u]) unwritten[count++] = u;
    finish_arguments *sums = &p->sums;
    *sums =
        (finish_arguments){.n_targets = lists.n_slices * SUM_SLICE, .alpha = 1, .unwritten.n_entries = count};
    sums->lists.targets = add_array(p, lists.targets, sums->n_targets * word, &status);
    sums->lists.slice_start = add_array(p, lists.slice_start, (lists.n_slices + 1) * word, &status);
    sums->lists.sources = add_array(p, lists.sources, lists.n_sources * word, &status);
    sums->unwritten.entries = add_array(p, unwritten, count * word, &status);
    sums->buffer = add_array(p, NULL, n_terms * (int64_t)precision_size(p->precision), &status);
    sum_lists_free(&lists);
    free(written);
    free(unwritten);
    return status;
}

/* An empty array may be NULL. */
static void *offset_by(const void *array, int64_t bytes)
{
    return bytes ? (char *)array + bytes : (void *)array;
}

static sumac_status add_loop(const block_pair *pair, const record_list *list, bool masked, prolongation *p)
{
    prolongation_loop *loop = &p->loops[p->n_loops++];
    *loop =
        (prolongation_loop){{p->device, p->precision, pair->sizes, .batch = list->batch},
                            {list->count, .masked = masked,
                             .fine_map = offset_by(p->arrays[FINE_MAP].data, list->starts[FINE_MAP]),
                             .coarse_map = offset_by(p->arrays[COARSE_MAP].data, list->starts[COARSE_MAP]),
                             .placements = offset_by(p->arrays[PLACEMENTS].data, list->starts[PLACEMENTS])},
                            list->starts[COARSE_MAP] / (int64_t)sizeof(int32_t)};
    double *numbers = NULL;
    sumac_status status = ALLOCATE(numbers, pair->n_numbers);
    for (int64_t k = 0; k < pair->n_numbers && !status; k++)
        store_number(numbers, p->precision, k, pair->tables[k]);
    loop->args.tables =
        add_array(p, numbers, pair->n_numbers * (int64_t)precision_size(p->precision), &status);
    free(numbers);
    return status || !p->backend->prepare ? status : p->backend->prepare(&loop->kernels);
}

sumac_status prolongation_create(const sumac_operator *fine, const sumac_operator *coarse, prolongation *out)
{
    const sumac_space *space = coarse->output->spaces[0];
    host_maps maps = {0};
    *out = (prolongation){kernels_prolongation(fine->device), fine->device, fine->precision,
                          .n_arrays = N_MIRRORS};
    sumac_status status = host_maps_create(fine, coarse, &maps);
    if (!status) status = send_sums(space, &maps.mirrors[COARSE_MAP], out);
    for (int k = 0; k < N_MIRRORS && !status; k++)
        status = device_mirror_commit(fine->device, &maps.mirrors[k], &out->arrays[k]);
    /* Without any record one empty loop remains, which runs the sums. */
    for (int k = 0; k < maps.nest.n_pairs && !status; k++)
        if (maps.lists[k].count || (k == maps.nest.n_pairs - 1 && !out->n_loops))
            status = add_loop(&maps.nest.pairs[k], &maps.lists[k], space->masks != NULL, out);
    host_maps_free(fine->device, &maps);
    return status;
}

void prolongation_free(prolongation *p)
{
    for (int k = 0; k < p->n_loops; k++)
        if (p->loops[k].kernels.state) p->backend->release(&p->loops[k].kernels);
    for (int k = 0; k < p->n_arrays; k++) device_free(p->device, &p->arrays[k]);
    *p = (prolongation){0};
}

sumac_status prolongation_add(const prolongation *p, const void *coarse, void *fine)
{
    sumac_status status = SUMAC_OK;
    for (const prolongation_loop *loop = p->loops; loop < p->loops + p->n_loops && !status; loop++) {
        prolongation_arguments args = loop->args;
        args.from = coarse;
        args.to = fine;
        status = p->backend->run(&loop->kernels, &args, NULL);
    }
    return status;
}

sumac_status prolongation_restrict(const prolongation *p, const void *fine, const void *minus, void *coarse)
{
    finish_arguments sums = p->sums;
    sums.unwritten.y = coarse;
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < p->n_loops && !status; k++) {
        prolongation_arguments args = p->loops[k].args;
        args.restricts = true;
        args.from = fine;
        args.minus = minus;
        args.to = offset_by(sums.buffer, p->loops[k].first_term * (int64_t)precision_size(p->precision));
        status = p->backend->run(&p->loops[k].kernels, &args, k == p->n_loops - 1 ? &sums : NULL);
    }
    return status;
}
