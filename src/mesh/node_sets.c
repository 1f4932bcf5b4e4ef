/* From the points and edges that a source tags to places in cells.
 *
 * A node set lists only the nodes of the geometry, but a space may have unknowns between them. So the set
 * also holds every edge, face and cell all of whose nodes it lists; for other than tensor cells see
 * node_list_find_chords. Tagged points and edges hold just themselves.
 */
#include <inttypes.h>
#include <string.h>

#include "core/integers.h"
#include "mesh/node_order.h"
#include "mesh/tags.h"

enum {
    MOST_ENTITIES = MAX_CORNERS + MAX_EDGES + MAX_SIDES + 1
};

/** A node of the cell at hand that is in a set. */
typedef struct {
    int32_t tag; /* first, since it is the key of the sort */
    int node;
    int64_t entry; /* in raw->node_tags */
} listed_node;

/** The entities of a block's cells in one list, by rising dimension, so that a set of them is one word. */
typedef struct {
    const element *geometry;
    int count;
    cell_entity entities[MOST_ENTITIES];
    uint32_t closures[MOST_ENTITIES]; /* the set of each entity and those in its boundary */
    uint8_t of_node[MESH_MAX_NODES];  /* the entity that each node lies inside */
} cell_entities;

/** Cells have the axes that the source gave them, until add_place. */
typedef struct {
    const raw_mesh *raw;
    const uint32_t *roles;
    sumac_mesh *mesh;
    int64_t *latest;   /* by point_key: 1 + the last entry that starts at the point, or 0 */
    int64_t *previous; /* [n_node_tags]: the same for the one before an entry */
    bool *matched;     /* [n_node_tags] */
    cell_entities blocks[MESH_MAX_BLOCKS];

    /* The cell at hand. */
    int64_t cell;
    const cell_entities *own;
    const int64_t *points;
    int64_t n_listed, capacity;
    listed_node *listed;
} locator;

static void list_entities(const element *geometry, cell_entities *list)
{
    const reference_cell *shape = geometry->cell;
    list->geometry = geometry;
    for (int d = 0; d <= shape->dim; d++)
        for (int i = 0; i < shape->n_entities[d]; i++) {
            const int k = list->count++;
            list->entities[k] = (cell_entity){d, i};
            for (int m = 0; m < geometry->entity_dofs[d][i].count; m++)
                list->of_node[geometry->entity_dofs[d][i].dofs[m]] = (uint8_t)k;
            for (int inner = 0; inner <= k; inner++)
                if (!(corners_of_entity(shape, list->entities[inner]) &
                      ~corners_of_entity(shape, list->entities[k])))
                    list->closures[k] |= 1U << inner;
        }
}

/** Merged points have one key, so that a tag on one is on all. Points out of range have -1. */
static int64_t point_key(const locator *l, int64_t point)
{
    if (point < 0 || point >= l->raw->n_points) return -1;
    return l->roles[point] >= POINT_VERTEX ? l->roles[point] - POINT_VERTEX : l->mesh->n_vertices + point;
}

static void visit_cell(locator *l, int64_t cell)
{
    l->cell = cell;
    l->own = &l->blocks[mesh_block_of(l->mesh, cell) - l->mesh->blocks];
    l->points = raw_points_of(l->raw, l->mesh, cell);
    l->n_listed = 0;
}

static sumac_status add_place(const locator *l, int32_t tag, node_place place)
{
    const reference_cell *shape = l->own->geometry->cell;
    if (l->mesh->mirrored && l->mesh->mirrored[l->cell]) place.entity = entity_mirrored(shape, place.entity);
    return tag_list_add(&l->mesh->tags->lists[SUMAC_NODE_TAGS], tag,
                        (mesh_side){(sumac_index)l->cell, node_place_pack(shape, place)});
}

/** Only an entity of a tensor shape has a node in its middle. */
static sumac_status add_given_place(locator *l, int64_t entry)
{
    const raw_node_tag *given = &l->raw->node_tags[entry];
    const bool in_range = given->first >= 0 && given->first < l->mesh->n_cells && given->second >= 0 &&
                          given->second < PACKED_PLACES;
    if (in_range) visit_cell(l, given->first);
    l->matched[entry] = true;
    for (int k = 0; in_range && k < l->own->count; k++) {
        const reference_cell *shape = l->own->geometry->cell;
        const node_place place = {l->own->entities[k], (node_extent)(given->second / PLACE_ENTITIES)};
        const bool has_middle = shape->entities[place.entity.dim][place.entity.index].shape->tensor;
        if (node_place_pack(shape, place) == given->second && (has_middle || place.extent != HOLDS_MIDDLE))
            return add_place(l, given->tag, place);
    }
    return FAIL(SUMAC_ERROR_MESH,
                "node tag %d names place %" PRId64 " of cell %" PRId64 ", which is out of range", given->tag,
                given->second, given->first);
}

static sumac_status index_entries(locator *l)
{
    const raw_mesh *raw = l->raw;
    sumac_status status = ALLOCATE(l->latest, l->mesh->n_vertices + raw->n_points);
    if (!status) status = ALLOCATE(l->previous, raw->n_node_tags);
    if (!status) status = ALLOCATE(l->matched, raw->n_node_tags);
    for (int64_t entry = 0; !status && entry < raw->n_node_tags; entry++) {
        const raw_node_tag *given = &raw->node_tags[entry];
        if (given->source == NODES_OF_PLACE) {
            status = add_given_place(l, entry);
        } else if (point_key(l, given->first) >= 0) {
            l->previous[entry] = l->latest[point_key(l, given->first)];
            l->latest[point_key(l, given->first)] = entry + 1;
        }
    }
    return status;
}

/** A node on its own. Above degree 2 there is no place for one that is not a corner. */
static sumac_status add_node(locator *l, int node, int64_t entry)
{
    const cell_entity entity = l->own->entities[l->own->of_node[node]];
    if (entity.dim && l->own->geometry->degree > 2) return SUMAC_OK;
    l->matched[entry] = true;
    return add_place(l, l->raw->node_tags[entry].tag,
                     (node_place){entity, entity.dim ? HOLDS_MIDDLE : HOLDS_ALL});
}

/** A cell that has the first end of an edge, but not the edge, still holds that end. */
static sumac_status add_edge(locator *l, int node, int64_t entry)
{
    const raw_node_tag *given = &l->raw->node_tags[entry];
    const reference_cell *shape = l->own->geometry->cell;
    const cell_entity end = l->own->entities[l->own->of_node[node]];
    if (end.dim) return SUMAC_OK;
    int edge = -1;
    for (int other = 0; edge < 0 && other < shape_corners(shape); other++)
        if (point_key(l, l->points[element_corner_node(l->own->geometry, other)]) ==
            point_key(l, given->second))
            edge = shape_find_entity(shape, 1, 1U << end.index | 1U << other);
    l->matched[entry] |= edge >= 0;
    return add_place(l, given->tag, (node_place){edge < 0 ? end : (cell_entity){1, edge}, HOLDS_ALL});
}

/** The entities of the cell with a node inside that is not in the set. Nodes that the source lacks do not
 * count. */
static uint32_t find_lacking(const locator *l, const listed_node *first, const listed_node *end)
{
    const int n_nodes = l->own->geometry->n_dofs;
    bool in_set[MESH_MAX_NODES];
    memset(in_set, 0, n_nodes * sizeof *in_set);
    for (const listed_node *item = first; item < end; item++) in_set[item->node] = true;
    uint32_t lacking = 0;
    for (int node = 0; node < n_nodes; node++)
        if (!in_set[node] && l->points[node] < l->raw->n_points - l->raw->n_added_points)
            lacking |= 1U << l->own->of_node[node];
    return lacking;
}

/** Adds the largest entities all of whose nodes are in the set, and then the nodes that are left. Among
 * other than tensor cells any edge may turn out to be a chord, so there it adds the smaller entities too. */
static sumac_status add_set(locator *l, const listed_node *first, const listed_node *end)
{
    const cell_entities *own = l->own;
    const uint32_t lacking = find_lacking(l, first, end);
    const bool straight = own->geometry->degree == 1, all_open = straight && !mesh_is_tensor(l->mesh);
    uint32_t held = 0;
    sumac_status status = SUMAC_OK;
    for (int k = own->count - 1; !status && k >= 0; k--) {
        if (own->closures[k] & lacking || (held >> k & 1 && !all_open)) continue;
        const bool is_open = all_open ? own->entities[k].dim > 0 : straight && k == own->count - 1;
        status =
            add_place(l, first->tag, (node_place){own->entities[k], is_open ? HOLDS_CORNERS : HOLDS_ALL});
        held |= own->closures[k];
    }
    for (const listed_node *item = first; !status && item < end; item++) {
        if (held >> own->of_node[item->node] & 1)
            l->matched[item->entry] = true;
        else
            status = add_node(l, item->node, item->entry);
    }
    return status;
}

/** A point of a set waits until the others in its cell are known. */
static sumac_status take_entry(locator *l, int node, int64_t entry)
{
    const raw_node_tag *given = &l->raw->node_tags[entry];
    if (given->source == NODES_OF_POINT) return add_node(l, node, entry);
    if (given->source == NODES_OF_EDGE) return add_edge(l, node, entry);
    const sumac_status status = RESERVE(l->listed, l->capacity, l->n_listed + 1);
    if (!status) l->listed[l->n_listed++] = (listed_node){given->tag, node, entry};
    return status;
}

static sumac_status locate_in_cell(locator *l, int64_t cell)
{
    sumac_status status = SUMAC_OK;
    visit_cell(l, cell);
    for (int node = 0; node < l->own->geometry->n_dofs; node++)
        for (int64_t next = l->latest[point_key(l, l->points[node])]; !status && next;
             next = l->previous[next - 1])
            status = take_entry(l, node, next - 1);
    if (l->n_listed > 1) qsort(l->listed, (size_t)l->n_listed, sizeof *l->listed, compare_indices);
    for (int64_t first = 0, end = 0; !status && first < l->n_listed; first = end) {
        while (end < l->n_listed && l->listed[end].tag == l->listed[first].tag) end++;
        status = add_set(l, l->listed + first, l->listed + end);
    }
    return status;
}

sumac_status node_sets_locate(const raw_mesh *raw, const uint32_t *roles, sumac_mesh *mesh,
                              int64_t *unmatched)
{
    if (!raw->n_node_tags) return SUMAC_OK;
    locator l = {.raw = raw, .roles = roles, .mesh = mesh};
    for (int b = 0; b < mesh->n_blocks; b++) list_entities(mesh->blocks[b].geometry, &l.blocks[b]);
    sumac_status status = index_entries(&l);
    for (int64_t cell = 0; !status && cell < mesh->n_cells; cell++) status = locate_in_cell(&l, cell);
    for (int64_t entry = 0; !status && entry < raw->n_node_tags; entry++) *unmatched += !l.matched[entry];
    free(l.latest);
    free(l.previous);
    free(l.matched);
    free(l.listed);
    return status;
}

/** A set that holds all the cells around an interior vertex is a volume, and no pair of surfaces. */
static sumac_status fill_volumes(const sumac_mesh *mesh, const vertex_cells *around, tag_list *list)
{
    bool *on_boundary = NULL;
    sumac_index *held = NULL; /* [n_vertices]: the cells around it whose corners the set at hand holds */
    sumac_status status = mesh_flag_boundary_vertices(mesh, &on_boundary);
    if (!status) status = ALLOCATE(held, mesh->n_vertices);
    const int n = shape_corners(mesh->blocks[0].geometry->cell);
    tag_member *const last = list->members + list->n_members;
    for (tag_member *first = list->members, *end = first; !status && first < last; first = end) {
        bool is_volume = false;
        for (; end < last && end->tag == first->tag; end++) {
            const sumac_index *v = vertices_of(mesh, end->place.cell);
            for (int k = 0; end->place.side / PLACE_ENTITIES == HOLDS_CORNERS && k < n; k++)
                is_volume |= ++held[v[k]] == valence(around, v[k]) && !on_boundary[v[k]];
        }
        for (tag_member *member = first; member < end; member++) {
            if (member->place.side / PLACE_ENTITIES != HOLDS_CORNERS) continue;
            for (int k = 0; k < n; k++) held[vertices_of(mesh, member->place.cell)[k]] = 0;
            if (is_volume) member_set_extent(member, HOLDS_ALL);
        }
    }
    free(on_boundary);
    free(held);
    return status;
}

sumac_status node_sets_finish(sumac_mesh *mesh, const vertex_cells *around)
{
    tag_list *list = &mesh->tags->lists[SUMAC_NODE_TAGS];
    if (!list->n_members) return SUMAC_OK;
    sumac_status status = node_list_add_coarse_middles(mesh, list);
    if (!status) status = tag_list_sort(list);
    if (status) return status;
    return mesh_is_tensor(mesh) ? fill_volumes(mesh, around, list) : node_list_find_chords(mesh, list);
}
