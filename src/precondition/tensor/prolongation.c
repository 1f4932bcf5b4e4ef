#include "precondition/tensor/prolongation.h"

#include <string.h>

#include "core/threads.h"
#include "space/tensor/nodes.h"

/* How the cells of a space lie in those of a coarser one. */
typedef struct {
    const sumac_space *fine, *coarse;
    transfer_shape shape;
    double tables[TRANSFER_TABLES]; /* see transfer_arguments */
    mesh_overlap *overlaps;         /* [fine cell], owned */
    bool *taken;                    /* [fine unknown], owned; at first set for the fixed ones */
} nesting;

/* Collective, for it flags the ghosts too. */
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
    const rule fine_nodes = rule_create(SUMAC_LOBATTO, space->degree + 1);
    const rule nodes = rule_create(SUMAC_LOBATTO, coarse->degree + 1);
    *out = (nesting){space, coarse, .shape = {space->mesh->dim, fine_nodes.n, nodes.n}};
    for (int place = 0; place < PLACE_COUNT; place++) {
        double points[BASIS_MAX];
        for (int i = 0; i < fine_nodes.n; i++)
            points[i] =
                place == PLACE_WHOLE ? fine_nodes.x[i] : (fine_nodes.x[i] + (place == PLACE_UPPER)) / 2;
        basis_tabulate(&nodes, fine_nodes.n, points, out->tables + transfer_table(out->shape, place), NULL);
    }
    for (int upper = 0; upper < 2; upper++)
        basis_half(&nodes, upper, out->tables + transfer_half(out->shape, upper));
    int64_t count = 0;
    const sumac_status status = mesh_relate(coarse->mesh, space->mesh, &out->overlaps, &count);
    return status ? status : mark_fixed(fine, &out->taken);
}

static void nesting_free(nesting *pair)
{
    free(pair->overlaps);
    free(pair->taken);
}

static int place_along(const mesh_overlap *overlap, int axis)
{
    return overlap->levels ? PLACE_LOWER + overlap->offset[axis] : PLACE_WHOLE;
}

static bool is_hanging(const sumac_space *space, sumac_index cell, int slot)
{
    const unsigned mask = space_cell_mask(space, cell);
    return mask && local_node_hangs(mask, space->degree, space->mesh->dim, slot);
}

static bool depends_on(const nesting *pair, const mesh_overlap *overlap, int fine_node, int coarse_slot)
{
    const transfer_shape shape = pair->shape;
    for (int a = 0; a < shape.dim; a++, fine_node /= shape.fine, coarse_slot /= shape.coarse) {
        const double *table = pair->tables + transfer_table(shape, place_along(overlap, a));
        if (table[fine_node % shape.fine * shape.coarse + coarse_slot % shape.coarse] == 0) return false;
    }
    return true;
}

static void mark_sources_of_fixed(const nesting *pair, sumac_index cell, int component, bool *marked)
{
    const mesh_overlap *overlap = &pair->overlaps[cell];
    sumac_index unknowns[CELL_NODES_MAX];
    space_cell_unknowns(pair->fine, cell, component, unknowns);
    for (int slot = 0; slot < pair->fine->nodes_per_cell; slot++) {
        if (!pair->taken[unknowns[slot]] || is_hanging(pair->fine, cell, slot)) continue;
        for (int source = 0; source < pair->coarse->nodes_per_cell; source++)
            if (depends_on(pair, overlap, slot, source))
                marked[space_unknown(pair->coarse, overlap->from_cell, component, source)] = true;
    }
}

sumac_status transfer_list_fixed(const vector_layout *fine, const sumac_space *coarse, sumac_index **unknowns,
                                 sumac_index *count)
{
    nesting pair;
    bool *marked = NULL;
    sumac_status status = nesting_create(fine, coarse, &pair);
    if (!status) status = ALLOCATE(marked, space_local_unknowns(coarse));
    if (!status) status = ALLOCATE(*unknowns, coarse->n_unknowns);
    for (sumac_index cell = 0; cell < pair.fine->mesh->n_cells && !status; cell++)
        for (int c = 0; c < coarse->components; c++) mark_sources_of_fixed(&pair, cell, c, marked);
    if (!status) status = ghost_plan_join_flags(&coarse->ghosts, status, marked);
    *count = 0;
    for (sumac_index u = 0; u < coarse->n_unknowns && !status; u++)
        if (marked[u]) (*unknowns)[(*count)++] = u;
    free(marked);
    nesting_free(&pair);
    return status;
}

static void fill_unit(const nesting *pair, const bool *coarse_fixed, int64_t unit, transfer_mirrors *out)
{
    const sumac_space *fine = pair->fine, *coarse = pair->coarse;
    const sumac_index cell = fine->cell_order[unit / fine->components];
    const int component = (int)(unit % fine->components);
    const mesh_overlap *overlap = &pair->overlaps[cell];
    sumac_index *fine_map = (sumac_index *)out->fine_map.host + unit * fine->nodes_per_cell;
    sumac_index *coarse_map = (sumac_index *)out->coarse_map.host + unit * coarse->nodes_per_cell;
    space_cell_unknowns(fine, cell, component, fine_map);
    for (int slot = 0; slot < fine->nodes_per_cell && space_cell_mask(fine, cell); slot++)
        if (is_hanging(fine, cell, slot)) fine_map[slot] = -1;
    space_cell_unknowns(coarse, overlap->from_cell, component, coarse_map);
    for (int slot = 0; slot < coarse->nodes_per_cell; slot++)
        if (coarse_fixed[coarse_map[slot]]) coarse_map[slot] = -1;
    unsigned kind = space_cell_mask(coarse, overlap->from_cell);
    for (int a = 0; a < pair->shape.dim; a++) kind |= (unsigned)place_along(overlap, a) << KIND_PLACE(a);
    ((uint16_t *)out->kinds.host)[unit] = (uint16_t)kind;
}

/* The first slot along the curve that holds an unknown owns it. Ghosts are left to their ranks. */
static void choose_owners(const nesting *pair, int64_t n_slots, sumac_index *fine_map)
{
    for (int64_t at = 0; at < n_slots; at++) {
        const sumac_index unknown = fine_map[at];
        if (unknown < 0) continue;
        fine_map[at] = pair->taken[unknown] || unknown >= pair->fine->n_unknowns ? -1 : unknown;
        pair->taken[unknown] = true;
    }
}

/* A counting sort that fills each unknown's list from its end. */
static void list_parts(sumac_index n_unknowns, sumac_index n_slots, transfer_mirrors *out)
{
    const sumac_index *map = out->coarse_map.host;
    sumac_index *starts = out->starts.host, *places = out->places.host;
    memset(starts, 0, (size_t)out->starts.bytes);
    for (sumac_index at = 0; at < n_slots; at++)
        if (map[at] >= 0) starts[map[at]]++;
    for (sumac_index u = 0; u < n_unknowns; u++) starts[u + 1] += starts[u];
    for (sumac_index at = n_slots - 1; at >= 0; at--)
        if (map[at] >= 0) places[--starts[map[at]]] = at;
    for (sumac_index at = starts[n_unknowns]; at < n_slots; at++) places[at] = 0;
}

sumac_status transfer_between(const sumac_operator *fine, const sumac_operator *coarse, cell_transfer *out)
{
    const sumac_space *space = coarse->output->spaces[0];
    nesting pair;
    transfer_mirrors mirrors = {0};
    bool *coarse_fixed = NULL;
    sumac_status status = nesting_create(fine->output, space, &pair);
    const int64_t n_units = (int64_t)pair.fine->mesh->n_cells * space->components;
    *out = (cell_transfer){fine->device, fine->precision, pair.shape,
                           .args = {.n_units = n_units,
                                    .n_coarse = space_local_unknowns(space),
                                    .masked = space->masks != NULL}};
    if (!status) status = mark_fixed(coarse->output, &coarse_fixed);
    if (!status) status = transfer_create_mirrors(out, &mirrors);
    if (!status) {
#pragma omp parallel for num_threads(threads_available())
        for (int64_t unit = 0; unit < n_units; unit++) fill_unit(&pair, coarse_fixed, unit, &mirrors);
        choose_owners(&pair, n_units * pair.fine->nodes_per_cell, mirrors.fine_map.host);
        list_parts(space_local_unknowns(space), (sumac_index)(n_units * space->nodes_per_cell), &mirrors);
        status = transfer_prepare(out, pair.tables, &mirrors);
    }
    transfer_free_mirrors(out, &mirrors);
    free(coarse_fixed);
    nesting_free(&pair);
    return status;
}
