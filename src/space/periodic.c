/* Joins the nodes of periodic partners in a numbering that already holds the coarse nodes in hanging slots.
 */
#include "space/numbering.h"
#include "space/slots.h"

/* Each set of joined nodes is a tree whose root is its least. */
static sumac_index find_root(sumac_index *parents, sumac_index node)
{
    for (; parents[node] != node; node = parents[node]) parents[node] = parents[parents[node]];
    return node;
}

static void join_slots(const sumac_space *space, const mesh_link *link, sumac_index *parents)
{
    int ours[FACE_SLOTS_MAX], theirs[FACE_SLOTS_MAX];
    const int count = slots_between(space->degree, link->dim, link->corners, ours);
    slots_between(space->degree, link->dim, link->source_corners, theirs);
    for (int i = 0; i < count; i++) {
        const sumac_index a = find_root(parents, node_map_get(&space->nodes, link->cell, ours[i]));
        const sumac_index b = find_root(parents, node_map_get(&space->nodes, link->source, theirs[i]));
        parents[a > b ? a : b] = a > b ? b : a;
    }
}

/* Faces that match can still differ in an edge, which may hang on a cell that touches only one of them. */
static sumac_status check_same_hanging(const sumac_space *space, const mesh_link *link)
{
    int ours[9], theirs[9];
    const int count = slots_between(2, link->dim, link->corners, ours), dim = space->mesh->dim;
    slots_between(2, link->dim, link->source_corners, theirs);
    for (int i = 0; i < count; i++) {
        if (slot_hangs(space_cell_mask(space, link->cell), 2, dim, ours[i]) ==
            slot_hangs(space_cell_mask(space, link->source), 2, dim, theirs[i]))
            continue;
        double x[3];
        mesh_cell_centre(space->mesh, link->cell, x);
        return FAIL(SUMAC_ERROR_UNSUPPORTED,
                    "cell %d near (%g, %g, %g) has a level jump across an edge of its periodic face: refine "
                    "the cells around both sides alike",
                    link->cell, x[0], x[1], x[2]);
    }
    return SUMAC_OK;
}

static void note_side(sumac_space *space, sumac_index cell, const uint8_t *corners)
{
    const int dim = space->mesh->dim, along = corners[0] ^ corners[(1 << (dim - 1)) - 1];
    const int normal = __builtin_ctz(~(unsigned)along);
    space->periodic_sides[cell] |= 1U << (2 * normal + (corners[0] >> normal & 1));
}

static sumac_status join_pair(sumac_space *space, const sumac_periodic_pair *pair, sumac_index *parents)
{
    mesh_link *links = NULL;
    int64_t n_links = 0;
    sumac_status status = mesh_match_periodic(space->mesh, pair->tag, pair->partner, &links, &n_links);
    for (int64_t i = 0; i < n_links && !status; i++) {
        status = check_same_hanging(space, &links[i]);
        join_slots(space, &links[i], parents);
        note_side(space, links[i].cell, links[i].corners);
        note_side(space, links[i].source, links[i].source_corners);
    }
    free(links);
    return status;
}

/* Numbers the roots in their old order. A parent is less than its child, so it has its number by then. */
static void renumber(sumac_space *space, sumac_index n_nodes, sumac_index *parents)
{
    sumac_index n_roots = 0, *numbers = parents;
    for (sumac_index node = 0; node < n_nodes; node++)
        numbers[node] = parents[node] == node ? n_roots++ : numbers[parents[node]];
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
        node_map_translate(&space->nodes, cell, numbers, &space->nodes, cell);
    space->n_unknowns = n_roots * space->components;
}

/* Whole faces are joined, corners and all, so cells that come to share a node share one at a corner too. */
sumac_status numbering_join_periodic(sumac_space *space, const sumac_space_options *options)
{
    const sumac_index n_nodes = space->n_unknowns / space->components;
    sumac_index *parents = NULL;
    sumac_status status = ALLOCATE(parents, n_nodes);
    if (!status) status = ALLOCATE(space->periodic_sides, space->mesh->n_cells);
    for (sumac_index node = 0; node < n_nodes && !status; node++) parents[node] = node;
    for (int64_t i = 0; i < options->n_periodic && !status; i++)
        status = join_pair(space, &options->periodic[i], parents);
    if (!status) renumber(space, n_nodes, parents);
    free(parents);
    return status;
}
