#include "precondition/prolongation.h"

#include <string.h>

#include "core/threads.h"
#include "mesh/origins.h"
#include "setup/sums.h"
#include "space/constraints.h"

enum {
    BATCH_NODES = 2048 /* about so many fine nodes fill a thread block */
};

/* How the cells of a space lie in those of a coarser one. */
typedef struct {
    const sumac_space *fine, *coarse;
    prolongation_sizes sizes;
    int n_fine, n_coarse; /* the nodes of a cell */
    double tables[(COVERS_COUNT + 2) * PROLONGATION_MOST_NODES * PROLONGATION_MOST_NODES];
    mesh_overlap *overlaps; /* [fine cell], owned */
    bool *taken;            /* [fine unknown], owned; at first set for the fixed ones */
} nesting;

/* Collective, since it flags the ghosts too. */
static sumac_status mark_fixed(const vector_layout *layout, bool **fixed)
{
    const sumac_status status = ALLOCATE(*fixed, layout_local_length(layout));
    for (sumac_index k = 0; k < layout->n_fixed && !status; k++) (*fixed)[layout->fixed[k]] = true;
    return status ? status
                  : ghost_plan_fetch(&layout->spaces[0]->ghosts, status, sizeof **fixed, *fixed,
                                     *fixed + layout->length);
}

static sumac_status nesting_create(const vector_layout *fine, const sumac_space *coarse, nesting *out)
{
    const sumac_space *space = fine->spaces[0];
    const element *to = space->blocks->element, *from = coarse->blocks->element;
    const rule fine_nodes = *to->tensor, nodes = *from->tensor;
    *out = (nesting){
        space, coarse, {space->mesh->dim, fine_nodes.n, nodes.n}, to->n_dofs, .n_coarse = from->n_dofs};
    for (int covers = 0; covers < COVERS_COUNT; covers++) {
        double points[BASIS_MAX];
        for (int i = 0; i < fine_nodes.n; i++)
            points[i] =
                covers == COVERS_WHOLE ? fine_nodes.x[i] : (fine_nodes.x[i] + (covers == COVERS_UPPER)) / 2;
        basis_tabulate(&nodes, fine_nodes.n, points, out->tables + prolongation_table(out->sizes, covers),
                       NULL);
    }
    for (int upper = 0; upper < 2; upper++)
        basis_half(&nodes, upper, out->tables + prolongation_half_table(out->sizes, upper));
    int64_t count = 0;
    const sumac_status status = mesh_relate(coarse->mesh, space->mesh, &out->overlaps, &count);
    return status ? status : mark_fixed(fine, &out->taken);
}

static void nesting_free(nesting *pair)
{
    free(pair->overlaps);
    free(pair->taken);
}

static int covers_along(const mesh_overlap *overlap, int axis)
{
    return overlap->levels ? COVERS_LOWER + overlap->offset[axis] : COVERS_WHOLE;
}

static bool depends_on(const nesting *pair, const mesh_overlap *overlap, int fine_node, int coarse_node)
{
    const prolongation_sizes sizes = pair->sizes;
    for (int a = 0; a < sizes.dim; a++, fine_node /= sizes.fine, coarse_node /= sizes.coarse) {
        const double *table = pair->tables + prolongation_table(sizes, covers_along(overlap, a));
        if (table[fine_node % sizes.fine * sizes.coarse + coarse_node % sizes.coarse] == 0) return false;
    }
    return true;
}

static void mark_sources_of_fixed(const nesting *pair, sumac_index cell, int component, bool *marked)
{
    const mesh_overlap *overlap = &pair->overlaps[cell];
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    space_cell_unknowns(pair->fine, cell, component, unknowns);
    for (int local = 0; local < pair->n_fine; local++) {
        if (!pair->taken[unknowns[local]] || space_node_hangs(pair->fine, cell, local)) continue;
        for (int source = 0; source < pair->n_coarse; source++)
            if (depends_on(pair, overlap, local, source))
                marked[space_unknown(pair->coarse, overlap->from_cell, component, source)] = true;
    }
}

sumac_status prolongation_fix_sources(const vector_layout *fine, sumac_constraints *coarse)
{
    const sumac_space *space = coarse->space;
    nesting pair;
    bool *marked = NULL;
    sumac_index *unknowns = NULL, count = 0;
    sumac_status status = nesting_create(fine, space, &pair);
    if (!status) status = ALLOCATE(marked, space_local_unknowns(space));
    if (!status) status = ALLOCATE(unknowns, space->n_unknowns);
    for (sumac_index cell = 0; cell < pair.fine->mesh->n_cells && !status; cell++)
        for (int c = 0; c < space->components; c++) mark_sources_of_fixed(&pair, cell, c, marked);
    if (!status) status = ghost_plan_join_flags(&space->ghosts, status, marked);
    for (sumac_index u = 0; u < space->n_unknowns && !status; u++)
        if (marked[u]) unknowns[count++] = u;
    if (!status) status = sumac_constraints_fix_unknowns(coarse, count, unknowns, NULL);
    free(marked);
    free(unknowns);
    nesting_free(&pair);
    return status;
}

enum {
    FINE_MAP,
    COARSE_MAP,
    PLACEMENTS,
    N_MIRRORS
};

static void fill_record(const nesting *pair, const bool *coarse_fixed, int64_t record,
                        const device_mirror *out)
{
    const sumac_space *fine = pair->fine, *coarse = pair->coarse;
    const sumac_index cell = fine->cell_order[record / fine->components];
    const int component = (int)(record % fine->components);
    const mesh_overlap *overlap = &pair->overlaps[cell];
    sumac_index *fine_map = (sumac_index *)out[FINE_MAP].host + record * pair->n_fine;
    sumac_index *coarse_map = (sumac_index *)out[COARSE_MAP].host + record * pair->n_coarse;
    space_cell_unknowns(fine, cell, component, fine_map);
    for (int local = 0; local < pair->n_fine && space_cell_mask(fine, cell); local++)
        if (space_node_hangs(fine, cell, local)) fine_map[local] = -1;
    space_cell_unknowns(coarse, overlap->from_cell, component, coarse_map);
    for (int local = 0; local < pair->n_coarse; local++)
        if (coarse_fixed[coarse_map[local]]) coarse_map[local] = -1;
    unsigned placement = space_cell_mask(coarse, overlap->from_cell);
    for (int a = 0; a < pair->sizes.dim; a++)
        placement |= (unsigned)covers_along(overlap, a) << PLACEMENT_BIT(a);
    ((uint16_t *)out[PLACEMENTS].host)[record] = (uint16_t)placement;
}

/* The first entry along the curve that has an unknown owns it. Ghosts are left to their ranks. */
static void choose_owners(const nesting *pair, int64_t n_entries, sumac_index *fine_map)
{
    for (int64_t at = 0; at < n_entries; at++) {
        const sumac_index unknown = fine_map[at];
        if (unknown < 0) continue;
        fine_map[at] = pair->taken[unknown] || unknown >= pair->fine->n_unknowns ? -1 : unknown;
        pair->taken[unknown] = true;
    }
}

static sumac_status fill_mirrors(const nesting *pair, const vector_layout *coarse, const prolongation *p,
                                 device_mirror *mirrors)
{
    const int64_t count = p->args.n_records, batch = p->kernels.batch, word = sizeof(int32_t);
    const int64_t record_bytes[] = {pair->n_fine * word, pair->n_coarse * word, sizeof(uint16_t)};
    bool *coarse_fixed = NULL;
    sumac_status status = mark_fixed(coarse, &coarse_fixed);
    for (int k = 0; k < N_MIRRORS && !status; k++) {
        const int64_t used = count * record_bytes[k],
                      bytes = divide_up(count, batch) * batch * record_bytes[k];
        status = device_mirror_create(p->kernels.device, bytes, &mirrors[k]);
        if (!status && bytes) memset((char *)mirrors[k].host + used, k == PLACEMENTS ? 0 : -1, bytes - used);
    }
    if (!status) {
#pragma omp parallel for num_threads(threads_available())
        for (int64_t record = 0; record < count; record++) fill_record(pair, coarse_fixed, record, mirrors);
        choose_owners(pair, count * pair->n_fine, mirrors[FINE_MAP].host);
    }
    free(coarse_fixed);
    return status;
}

/* Adds an array with a copy of `host`, or with NULL an undefined one. It does nothing after a failure. */
static void *add_array(prolongation *p, const void *host, int64_t bytes, sumac_status *status)
{
    device_array *array = &p->arrays[p->n_arrays++];
    if (!*status) *status = device_allocate(p->kernels.device, bytes, array);
    if (!*status && host) *status = device_upload(p->kernels.device, array->data, host, bytes);
    return array->data;
}

/* The fixed unknowns of the coarse level are in no sum, and become zero. */
static sumac_status send_sums(const nesting *pair, const device_mirror *map, prolongation *p)
{
    const sumac_index length = space_local_unknowns(pair->coarse);
    const int64_t word = sizeof(int32_t);
    const map_range records = {map->host, p->args.n_records, pair->n_coarse, pair->n_coarse,
                               (uint32_t)length};
    sum_lists lists = {0};
    bool *written = NULL;
    sumac_index *unwritten = NULL, count = 0, n_terms = 0;
    sumac_status status = index_narrow(map->bytes / word, "nodes of coarse cells", &n_terms);
    if (!status) status = ALLOCATE(written, length);
    if (!status) status = ALLOCATE(unwritten, length);
    if (!status) status = sum_lists_create(NULL, records, written, &lists);
    for (sumac_index u = 0; u < length && !status; u++)
        if (!written[u]) unwritten[count++] = u;
    finish_arguments *sums = &p->sums;
    *sums =
        (finish_arguments){.n_targets = lists.n_slices * SUM_SLICE, .alpha = 1, .unwritten.n_entries = count};
    sums->lists.targets = add_array(p, lists.targets, sums->n_targets * word, &status);
    sums->lists.slice_start = add_array(p, lists.slice_start, (lists.n_slices + 1) * word, &status);
    sums->lists.sources = add_array(p, lists.sources, lists.n_sources * word, &status);
    sums->unwritten.entries = add_array(p, unwritten, count * word, &status);
    sums->buffer = add_array(p, NULL, n_terms * (int64_t)precision_size(p->kernels.precision), &status);
    sum_lists_free(&lists);
    free(written);
    free(unwritten);
    return status;
}

sumac_status prolongation_create(const sumac_operator *fine, const sumac_operator *coarse, prolongation *out)
{
    const sumac_space *space = coarse->output->spaces[0];
    nesting pair;
    device_mirror mirrors[N_MIRRORS] = {0};
    sumac_status status = nesting_create(fine->output, space, &pair);
    *out = (prolongation){
        kernels_prolongation(fine->device),
        {fine->device, fine->precision, pair.sizes,
         .batch = pair.n_fine < BATCH_NODES ? BATCH_NODES / pair.n_fine : 1},
        {(int64_t)pair.fine->mesh->n_cells * space->components, .masked = space->masks != NULL},
        .n_arrays = N_MIRRORS};
    if (!status) status = fill_mirrors(&pair, coarse->output, out, mirrors);
    if (!status) status = send_sums(&pair, &mirrors[COARSE_MAP], out);
    for (int k = 0; k < N_MIRRORS; k++) {
        if (!status) status = device_mirror_commit(fine->device, &mirrors[k], &out->arrays[k]);
        device_mirror_free(fine->device, &mirrors[k]);
    }
    out->args.fine_map = out->arrays[FINE_MAP].data;
    out->args.coarse_map = out->arrays[COARSE_MAP].data;
    out->args.placements = out->arrays[PLACEMENTS].data;
    const int count = prolongation_half_table(pair.sizes, 2);
    float rounded[sizeof pair.tables / sizeof *pair.tables];
    for (int k = 0; k < count; k++) rounded[k] = (float)pair.tables[k];
    out->args.tables = add_array(out, fine->precision == SUMAC_FLOAT32 ? (void *)rounded : pair.tables,
                                 count * (int64_t)precision_size(fine->precision), &status);
    nesting_free(&pair);
    return status || !out->backend->prepare ? status : out->backend->prepare(&out->kernels);
}

void prolongation_free(prolongation *p)
{
    if (p->kernels.state) p->backend->release(&p->kernels);
    for (int k = 0; k < p->n_arrays; k++) device_free(p->kernels.device, &p->arrays[k]);
    *p = (prolongation){0};
}

sumac_status prolongation_add(const prolongation *p, const void *coarse, void *fine)
{
    prolongation_arguments args = p->args;
    args.from = coarse;
    args.to = fine;
    return p->backend->run(&p->kernels, &args, NULL);
}

sumac_status prolongation_restrict(const prolongation *p, const void *fine, const void *minus, void *coarse)
{
    prolongation_arguments args = p->args;
    finish_arguments sums = p->sums;
    args.from = fine;
    args.minus = minus;
    args.to = (void *)sums.buffer;
    sums.unwritten.y = coarse;
    return p->backend->run(&p->kernels, &args, &sums);
}
