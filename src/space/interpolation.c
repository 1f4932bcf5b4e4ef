/* Interpolates between spaces whose meshes descend from one mesh. Each new cell takes the values at its nodes
 * from the old cells that it overlaps. On parts those are first sent to the ranks that need them. */
#include <string.h>

#include "comm/mail.h"
#include "core/key_table.h"
#include "mesh/origins.h"
#include "refine/nested.h"
#include "space/space.h"

enum {
    KEPT_BYTES = 64 << 20 /* of tables, which are all dropped when they take more */
};

typedef struct {
    mesh_origin origin;
    int64_t block;
    double values[]; /* [components][n_dofs], with room for the largest element */
} old_cell;

/* What the tables between two cells depend on. */
typedef struct {
    int64_t from_block, to_block;
    cell_placement placement;
} tables_key;

typedef struct {
    const sumac_space *from, *to;
    const double *from_values;
    double *to_values;

    /* The old cells, in the order of origins: on parts those `received`, and otherwise those in `order`. */
    int64_t n_old;
    comm_mail received;
    sumac_index *order;
    old_cell *loaded; /* owned */
    int64_t loaded_place;

    key_table keys;
    nested_nodes **tables; /* for each of the keys */
    int64_t n_tables, capacity, bytes;
    double values[ELEMENT_MAX_DOFS], scratch[2 * ELEMENT_MAX_DOFS];
} interpolation;

static const old_cell *load_cell(interpolation *work, int64_t place)
{
    const sumac_space *from = work->from;
    const sumac_index cell = work->order[place];
    old_cell *loaded = work->loaded;
    if (work->loaded_place == place) return loaded;
    work->loaded_place = place;
    loaded->origin = origin_of(from->mesh, cell);
    loaded->block = space_block_of(from, cell) - from->blocks;
    for (int64_t c = 0; c < from->components; c++)
        space_gather_cell(from, work->from_values, cell, (int)c,
                          loaded->values + c * space_element(from, cell)->n_dofs);
    return loaded;
}

static mesh_origin old_origin(const interpolation *work, int64_t place)
{
    return space_comm(work->to) ? ((const old_cell *)mail_item(&work->received, place))->origin
                                : origin_of(work->from->mesh, work->order[place]);
}

/* The first old cell from `place` on that does not come before a cell. It is usually near. */
static int64_t skip_to(const interpolation *work, int64_t place, mesh_origin origin)
{
    int64_t end = place;
    for (int64_t step = 1; end < work->n_old && origin_compare(old_origin(work, end), origin) < 0;
         step *= 2) {
        place = end + 1;
        end = end + step < work->n_old ? end + step : work->n_old;
    }
    while (place < end) {
        const int64_t middle = place + (end - place) / 2;
        if (origin_compare(old_origin(work, middle), origin) < 0)
            place = middle + 1;
        else
            end = middle;
    }
    return place;
}

static void drop_tables(interpolation *work)
{
    for (; work->n_tables > 0; work->n_tables--) {
        element_tables_free(&work->tables[work->n_tables - 1]->tables);
        free(work->tables[work->n_tables - 1]);
    }
    key_table_free(&work->keys);
    work->keys = (key_table){.width = sizeof(tables_key) / sizeof(int64_t)};
    work->bytes = 0;
}

static sumac_status find_tables(interpolation *work, tables_key key, const nested_nodes **tables)
{
    int64_t words[sizeof key / sizeof(int64_t)], number = 0;
    memcpy(words, &key, sizeof key);
    if (work->bytes > KEPT_BYTES) drop_tables(work);
    sumac_status status = key_table_insert(&work->keys, words, &number);
    if (!status && number == work->n_tables) {
        const element *from = work->from->blocks[key.from_block].element,
                      *to = work->to->blocks[key.to_block].element;
        nested_nodes *made = NULL;
        // NOLINTNEXTLINE(bugprone-sizeof-expression): an array of pointers
        status = RESERVE(work->tables, work->capacity, number + 1);
        if (!status) status = ALLOCATE(made, 1);
        if (!status) work->tables[work->n_tables++] = made;
        if (!status) status = nested_nodes_find(from, to, &key.placement, made);
        work->bytes +=
            (int64_t)(sizeof *made + (from->tensor ? 0 : 4 * sizeof(double) * from->n_dofs * to->n_dofs));
    }
    if (!status) *tables = work->tables[number];
    return status;
}

static sumac_status take_from_cell(interpolation *work, sumac_index cell, int64_t place,
                                   const cell_placement *placement)
{
    const sumac_space *to = work->to;
    const old_cell *old = space_comm(to) ? mail_item(&work->received, place) : load_cell(work, place);
    const nested_nodes *inside = NULL;
    const sumac_status status = find_tables(
        work, (tables_key){old->block, space_block_of(to, cell) - to->blocks, *placement}, &inside);
    for (int c = 0; !status && c < to->components; c++) {
        element_evaluate(&inside->tables, ELEMENT_VALUES, 1,
                         old->values + (int64_t)c * inside->tables.element->n_dofs, work->values,
                         work->scratch);
        for (int i = 0; i < inside->tables.n_points; i++)
            if (!space_node_hangs(to, cell, inside->nodes[i]))
                work->to_values[space_unknown(to, cell, c, inside->nodes[i])] = work->values[i];
    }
    return status;
}

/* Sets the nodes of a new cell that `placement` puts into `around`. That is the old cell at `place`, or an
 * ancestor whose descendants start there. */
static sumac_status take_from_tree(interpolation *work, sumac_index cell, int64_t place, mesh_origin around,
                                   const cell_placement *placement)
{
    const mesh_origin first = old_origin(work, place);
    if (first.level == around.level) return take_from_cell(work, cell, place, placement);
    const cell_split split = origin_last_step(origin_ancestor(first, around.level + 1)).split;
    sumac_status status = SUMAC_OK;
    for (int child = 0; !status && child < split_size(split); child++) {
        const cell_placement up = split_placement(split, child), down = placement_inverse(&up),
                             in_child = placement_compose(&down, placement);
        if (!nested_has_nodes(split_child_shape(split, child), space_element(work->to, cell), &in_child))
            continue;
        const mesh_origin inner = origin_child(around, split, child);
        place = skip_to(work, place, inner);
        status = take_from_tree(work, cell, place, inner, &in_child);
    }
    return status;
}

/* `order` has the new cells in the order of origins. */
static sumac_status take_all(interpolation *work, const sumac_index *order)
{
    const sumac_mesh *mesh = work->to->mesh;
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0, place = 0; !status && k < mesh->n_cells; k++) {
        const mesh_origin origin = origin_of(mesh, order[k]);
        place = skip_to(work, place, origin);
        const mesh_origin fork = origin_fork(origin, old_origin(work, place));
        const cell_placement placement = origin_placement(origin, fork.level);
        status = take_from_tree(work, order[k], place, fork, &placement);
    }
    return status;
}

/* Where a run starts, of one rank's cells that are consecutive in the order of origins. */
typedef struct {
    mesh_origin origin;
    int rank;
} run_start;

/* For items that start with an origin. */
static int compare_items(const void *a, const void *b)
{
    return origin_compare(*(const mesh_origin *)a, *(const mesh_origin *)b);
}

static sumac_status deliver_sorted(sumac_comm *comm, sumac_status status, comm_mail *out, comm_mail *in)
{
    status = mail_deliver(comm, status, out, in);
    if (in->count) qsort(in->items, (size_t)in->count, (size_t)in->item_bytes, compare_items);
    mail_free(out);
    return status;
}

/* The descendants of a pyramid lie in two blocks, so their numbers tell only among siblings. */
static bool follows(const sumac_mesh *mesh, sumac_index before, sumac_index cell)
{
    const mesh_origin a = origin_of(mesh, before), b = origin_of(mesh, cell);
    return mesh_global_cell(mesh, cell) == mesh_global_cell(mesh, before) + 1 &&
           ((a.root_type != SUMAC_PYRAMID && b.root_type != SUMAC_PYRAMID) ||
            (a.level == b.level && (a.level == 0 || share_ancestor(a, b, a.level - 1))));
}

static sumac_status list_runs(const sumac_mesh *mesh, const sumac_index *order, comm_mail *runs)
{
    comm_mail ours = MAIL_OF(run_start);
    sumac_status status = SUMAC_OK;
    for (sumac_index k = 0; !status && k < mesh->n_cells; k++)
        if (k == 0 || !follows(mesh, order[k - 1], order[k]))
            status = mail_add(&ours, MAIL_TO_ALL,
                              &(run_start){origin_of(mesh, order[k]), comm_rank(mesh_comm(mesh))});
    return deliver_sorted(mesh_comm(mesh), status, &ours, runs);
}

static sumac_status pack_cells(interpolation *work, const comm_mail *runs, comm_mail *out)
{
    const run_start *starts = (const run_start *)runs->items;
    sumac_status status = SUMAC_OK;
    for (int64_t place = 0, first = 0; !status && place < work->from->mesh->n_cells; place++) {
        const old_cell *old = load_cell(work, place);
        while (first + 1 < runs->count && origin_compare(starts[first + 1].origin, old->origin) < 0) first++;
        for (int64_t run = first;
             !status && run < runs->count && origin_compare(starts[run].origin, old->origin) <= 0; run++)
            if (run == first || starts[run].rank != starts[run - 1].rank)
                status = mail_add(out, starts[run].rank, old);
    }
    return status;
}

static sumac_status interpolate_between_parts(interpolation *work, const sumac_index *order,
                                              int64_t cell_bytes)
{
    const sumac_space *from = work->from, *to = work->to;
    double *const to_values = work->to_values;
    comm_mail runs = {0}, sent = {.item_bytes = cell_bytes};
    double *known = NULL, *found = NULL; /* with the ghosts */
    sumac_status status = ALLOCATE(known, space_local_unknowns(from));
    if (!status) status = ALLOCATE(found, space_local_unknowns(to));
    if (!status && from->n_unknowns) memcpy(known, work->from_values, from->n_unknowns * sizeof *known);
    work->from_values = known;
    work->to_values = found;
    if (!status) status = sumac_space_fetch_ghosts(from, known, space_local_unknowns(from));
    if (!status) status = list_runs(to->mesh, order, &runs);
    if (!status) status = pack_cells(work, &runs, &sent);
    if (!status) status = deliver_sorted(space_comm(to), status, &sent, &work->received);
    work->n_old = work->received.count;
    if (!status) status = take_all(work, order);
    if (!status && to->n_unknowns) memcpy(to_values, found, to->n_unknowns * sizeof *found);
    mail_free(&runs);
    mail_free(&sent);
    mail_free(&work->received);
    free(known);
    free(found);
    return status;
}

static sumac_status interpolate(interpolation *work)
{
    const sumac_space *from = work->from, *to = work->to;
    sumac_index *order = NULL;
    int64_t most_dofs = 0;
    for (int b = 0; b < from->mesh->n_blocks; b++)
        if (from->blocks[b].element->n_dofs > most_dofs) most_dofs = from->blocks[b].element->n_dofs;
    const int64_t cell_bytes = (int64_t)(sizeof(old_cell) + from->components * most_dofs * sizeof(double));
    work->loaded = memory_allocate(1, (size_t)cell_bytes);
    work->loaded_place = -1;
    work->n_old = from->mesh->n_cells;
    drop_tables(work);
    sumac_status status = work->loaded ? mesh_order_by_origin(from->mesh, &work->order) : SUMAC_ERROR_MEMORY;
    if (!status) status = mesh_order_by_origin(to->mesh, &order);
    for (sumac_index u = 0; !status && !space_comm(to) && u < to->n_unknowns; u++) work->to_values[u] = 0;
    if (!status)
        status = space_comm(to) ? interpolate_between_parts(work, order, cell_bytes) : take_all(work, order);
    drop_tables(work);
    free(work->tables);
    free(work->order);
    free(work->loaded);
    free(order);
    return status;
}

static sumac_status check_request(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, const double *to_values, int64_t to_length)
{
    if (space_comm(from) != space_comm(to))
        return FAIL(SUMAC_ERROR_ARGUMENT, "both meshes must be whole, or both parts on one communicator");
    if (from->components != to->components)
        return FAIL(SUMAC_ERROR_ARGUMENT, "values cannot move from a space of %d components to one of %d",
                    from->components, to->components);
    sumac_status status = space_check_array(from_values, "the old vector", from_length, from->n_unknowns);
    if (!status) status = space_check_array(to_values, "the new vector", to_length, to->n_unknowns);
    if (status || !from_length || !to_length) return status;
    if ((uintptr_t)from_values < (uintptr_t)(to_values + to_length) &&
        (uintptr_t)to_values < (uintptr_t)(from_values + from_length))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the old and the new vector overlap");
    return SUMAC_OK;
}

sumac_status sumac_space_transfer(const sumac_space *from, const double *from_values, int64_t from_length,
                                  const sumac_space *to, double *to_values, int64_t to_length)
{
    sumac_comm *comm = space_comm(from) ? space_comm(from) : space_comm(to);
    interpolation *work = NULL;
    comm_enter(comm);
    sumac_status status = REQUIRE(from);
    if (!status) status = REQUIRE(to);
    if (!status) status = check_request(from, from_values, from_length, to, to_values, to_length);
    if (!status) status = mesh_check_one_root(from->mesh, to->mesh);
    if (!status) status = ALLOCATE(work, 1);
    if (!status) {
        work->from = from;
        work->from_values = from_values;
        work->to = to;
        work->to_values = to_values;
        status = interpolate(work);
    }
    free(work);
    return comm_agree(comm, status);
}
