/* From the points and edges that a source tags to places in cells.
 *
 * A node set lists only the nodes of the geometry, but a space may have unknowns between them. So the set
 * also holds every edge, face and cell all of whose nodes it lists. Tagged points and edges hold just
 * themselves.
 */
#include <inttypes.h>
#include <string.h>

#include "mesh/tensor/hanging.h"
#include "mesh/tags.h"

/** A node of the cell at hand that is in a set. */
typedef struct {
    int32_t tag;
    int node;
    int64_t entry; /* in raw->node_tags */
} listed_node;

typedef struct {
    const raw_mesh *raw;
    tag_list *list;
    int n_nodes;                     /* of a cell */
    cell_span spans[MESH_MAX_NODES]; /* the least that holds each node */
    int64_t *latest;                 /* [n_points]: 1 + the last entry that starts at the point, or 0 */
    int64_t *previous;               /* [n_node_tags]: the same for the one before an entry */
    bool *matched;                   /* [n_node_tags] */
    int64_t n_listed, capacity;
    listed_node *listed;
} locator;

static void find_spans(locator *l)
{
    const int p = l->raw->geometry_degree;
    for (int node = 0; node < l->n_nodes; node++)
        for (int a = 0, rest = node; a < l->raw->dim; a++, rest /= p + 1) {
            const int at = rest % (p + 1);
            l->spans[node].base |= (at == p) << a;
            l->spans[node].axes |= (at > 0 && at < p) << a;
        }
}

static sumac_status add_place(locator *l, int32_t tag, int64_t cell, node_place place)
{
    return tag_list_add(l->list, tag, (mesh_side){(sumac_index)cell, node_place_pack(place)});
}

static sumac_status add_given_place(locator *l, int64_t entry)
{
    const raw_node_tag *given = &l->raw->node_tags[entry];
    const node_place place = node_place_unpack((int)(given->second & UINT8_MAX));
    if (given->first < 0 || given->first >= l->raw->n_cells || given->second != node_place_pack(place) ||
        place.span.base & place.span.axes || (place.span.base | place.span.axes) >> l->raw->dim)
        return FAIL(SUMAC_ERROR_MESH,
                    "node tag %d names place %" PRId64 " of cell %" PRId64 ", which is out of range",
                    given->tag, given->second, given->first);
    l->matched[entry] = true;
    return add_place(l, given->tag, given->first, place);
}

static sumac_status index_entries(locator *l)
{
    const raw_mesh *raw = l->raw;
    sumac_status status = ALLOCATE(l->latest, raw->n_points);
    if (!status) status = ALLOCATE(l->previous, raw->n_node_tags);
    if (!status) status = ALLOCATE(l->matched, raw->n_node_tags);
    for (int64_t entry = 0; !status && entry < raw->n_node_tags; entry++) {
        const raw_node_tag *given = &raw->node_tags[entry];
        if (given->source == NODES_OF_PLACE) {
            status = add_given_place(l, entry);
        } else if (given->first >= 0 && given->first < raw->n_points) {
            l->previous[entry] = l->latest[given->first];
            l->latest[given->first] = entry + 1;
        }
    }
    return status;
}

/** A node on its own. Above degree 2 there is no place for one that is not a corner. */
static sumac_status add_node(locator *l, int64_t cell, int node, int64_t entry)
{
    const cell_span span = l->spans[node];
    if (span.axes && l->raw->geometry_degree > 2) return SUMAC_OK;
    l->matched[entry] = true;
    return add_place(l, l->raw->node_tags[entry].tag, cell,
                     (node_place){span, span.axes ? HOLDS_MIDDLE : HOLDS_ALL});
}

/** A cell that has the first end of an edge, but not the edge, still holds that end. */
static sumac_status add_edge(locator *l, int64_t cell, int node, int64_t entry)
{
    const raw_mesh *raw = l->raw;
    const raw_node_tag *given = &raw->node_tags[entry];
    if (l->spans[node].axes) return SUMAC_OK;
    const int corner = l->spans[node].base;
    cell_span span = {corner, 0};
    for (int a = 0; a < raw->dim; a++) {
        const int other = corner ^ 1 << a;
        if (raw->cells[cell * l->n_nodes + corner_node(raw->geometry_degree, other)] == given->second)
            span = span_between(corner, other);
    }
    l->matched[entry] |= span.axes != 0;
    return add_place(l, given->tag, cell, (node_place){span, HOLDS_ALL});
}

static uint64_t span_bit(cell_span span)
{
    return UINT64_C(1) << (span.base | span.axes << 3);
}

static cell_span span_of_bit(uint64_t bits)
{
    return node_place_unpack(__builtin_ctzll(bits)).span;
}

/** A bit for each span of the cell that has no node outside the set. Nodes that the source lacks do not
 * count.
 */
static uint64_t find_full_spans(const locator *l, int64_t cell, const listed_node *first,
                                const listed_node *end)
{
    const raw_mesh *raw = l->raw;
    bool in_set[MESH_MAX_NODES];
    memset(in_set, 0, l->n_nodes * sizeof *in_set);
    for (const listed_node *item = first; item < end; item++) in_set[item->node] = true;
    uint64_t lacking = 0, full = 0;
    for (int node = 0; node < l->n_nodes; node++)
        if (!in_set[node] && raw->cells[cell * l->n_nodes + node] < raw->n_points - raw->n_added_points)
            lacking |= span_bit(l->spans[node]);
    for (int axes = 0; axes < 1 << raw->dim; axes++)
        for (int base = 0; base < 1 << raw->dim; base++) {
            const cell_span span = {base, axes};
            bool is_full = !(base & axes) && !(lacking & span_bit(span));
            for (int axis = 1; is_full && axis <= axes; axis <<= 1)
                if (axes & axis)
                    is_full = full & span_bit((cell_span){base, axes ^ axis}) &&
                              full & span_bit((cell_span){base | axis, axes ^ axis});
            if (is_full) full |= span_bit(span);
        }
    return full;
}

static sumac_status add_set(locator *l, int64_t cell, const listed_node *first, const listed_node *end)
{
    const int dim = l->raw->dim;
    const uint64_t full = find_full_spans(l, cell, first, end);
    sumac_status status = SUMAC_OK;
    for (uint64_t rest = full; !status && rest; rest &= rest - 1) {
        const cell_span span = span_of_bit(rest);
        bool is_largest = true;
        for (int axis = 1; axis < 1 << dim; axis <<= 1)
            is_largest &=
                span.axes & axis || !(full & span_bit((cell_span){span.base & ~axis, span.axes | axis}));
        const bool is_open = span_dim(span) == dim && l->raw->geometry_degree == 1;
        if (is_largest)
            status = add_place(l, first->tag, cell, (node_place){span, is_open ? HOLDS_CORNERS : HOLDS_ALL});
    }
    for (const listed_node *item = first; !status && item < end; item++) {
        if (full & span_bit(l->spans[item->node]))
            l->matched[item->entry] = true;
        else
            status = add_node(l, cell, item->node, item->entry);
    }
    return status;
}

static int compare_tags(const void *a, const void *b)
{
    const listed_node *left = a, *right = b;
    return (left->tag > right->tag) - (left->tag < right->tag);
}

static sumac_status take_entry(locator *l, int64_t cell, int node, int64_t entry)
{
    const raw_node_tag *given = &l->raw->node_tags[entry];
    if (given->source == NODES_OF_POINT) return add_node(l, cell, node, entry);
    if (given->source == NODES_OF_EDGE) return add_edge(l, cell, node, entry);
    const sumac_status status = RESERVE(l->listed, l->capacity, l->n_listed + 1);
    if (!status) l->listed[l->n_listed++] = (listed_node){given->tag, node, entry};
    return status;
}

static sumac_status locate_in_cell(locator *l, int64_t cell)
{
    sumac_status status = SUMAC_OK;
    l->n_listed = 0;
    for (int node = 0; node < l->n_nodes; node++)
        for (int64_t next = l->latest[l->raw->cells[cell * l->n_nodes + node]]; !status && next;
             next = l->previous[next - 1])
            status = take_entry(l, cell, node, next - 1);
    if (l->n_listed > 1) qsort(l->listed, (size_t)l->n_listed, sizeof *l->listed, compare_tags);
    for (int64_t first = 0, end = 0; !status && first < l->n_listed; first = end) {
        while (end < l->n_listed && l->listed[end].tag == l->listed[first].tag) end++;
        status = add_set(l, cell, l->listed + first, l->listed + end);
    }
    return status;
}

void node_sets_renumber(raw_mesh *raw, const int64_t *numbers)
{
    const int64_t count = raw->n_cells * int_power(raw->geometry_degree + 1, raw->dim);
    for (int64_t i = 0; i < count; i++) raw->cells[i] = numbers[raw->cells[i]];
    for (raw_node_tag *tag = raw->node_tags; tag < raw->node_tags + raw->n_node_tags; tag++) {
        if (tag->source == NODES_OF_PLACE) continue;
        if (tag->first >= 0 && tag->first < raw->n_points) tag->first = numbers[tag->first];
        if (tag->second >= 0 && tag->second < raw->n_points) tag->second = numbers[tag->second];
    }
}

sumac_status node_sets_locate(const raw_mesh *raw, tag_list *list, int64_t *unmatched)
{
    if (!raw->n_node_tags) return SUMAC_OK;
    locator l = {.raw = raw, .list = list, .n_nodes = int_power(raw->geometry_degree + 1, raw->dim)};
    find_spans(&l);
    sumac_status status = index_entries(&l);
    for (int64_t cell = 0; !status && cell < raw->n_cells; cell++) status = locate_in_cell(&l, cell);
    for (int64_t entry = 0; !status && entry < raw->n_node_tags; entry++) *unmatched += !l.matched[entry];
    free(l.latest);
    free(l.previous);
    free(l.matched);
    free(l.listed);
    return status;
}

static int swap_x_and_y(int bits)
{
    return (bits & 4) | (bits & 1) << 1 | (bits >> 1 & 1);
}

static void follow_turned_cells(const bool *turned, tag_list *list)
{
    for (int64_t i = 0; i < list->n_members; i++) {
        mesh_side *at = &list->members[i].place;
        const node_place place = node_place_unpack(at->side);
        const cell_span swapped = {swap_x_and_y(place.span.base), swap_x_and_y(place.span.axes)};
        if (turned[at->cell]) at->side = node_place_pack((node_place){swapped, place.extent});
    }
}

/** A hanging vertex has no unknown of its own: it is the middle of the coarse edge or face that it hangs on.
 */
static sumac_status add_coarse_middles(const sumac_mesh *mesh, tag_list *list)
{
    midpoint *hanging = NULL;
    sumac_status status = ALLOCATE(hanging, mesh->n_vertices);
    if (!status) hanging_list_vertices(mesh, hanging);
    for (int64_t i = 0, count = list->n_members; !status && i < count; i++) {
        const tag_member member = list->members[i];
        const cell_span span = node_place_unpack(member.place.side).span;
        const midpoint *middle = &hanging[vertices_of(mesh, member.place.cell)[span.base]];
        if (span.axes || !middle->n_parents) continue;
        const node_place place = {midpoint_span(mesh, middle), HOLDS_MIDDLE};
        status = tag_list_add(list, member.tag, (mesh_side){middle->source, node_place_pack(place)});
    }
    free(hanging);
    return status;
}

static bool holds_corners(tag_member member)
{
    return node_place_unpack(member.place.side).extent == HOLDS_CORNERS;
}

/** Adds `step` to cells_left[vertex] for each cell whose corners the members hold, and says if one reached 0.
 */
static bool count_around(const sumac_mesh *mesh, const tag_member *first, const tag_member *end, int step,
                         sumac_index *cells_left)
{
    bool surrounded = false;
    for (const tag_member *member = first; member < end; member++)
        for (int corner = 0; holds_corners(*member) && corner < 1 << mesh->dim; corner++)
            surrounded |= (cells_left[vertices_of(mesh, member->place.cell)[corner]] += step) == 0;
    return surrounded;
}

/** A set that holds all the cells around an interior vertex is a volume, and no pair of surfaces. */
static sumac_status fill_volumes(const sumac_mesh *mesh, tag_list *list)
{
    bool *on_boundary = NULL;
    sumac_index *cells_left = NULL;
    sumac_status status = mesh_flag_boundary_vertices(mesh, &on_boundary);
    if (!status) status = ALLOCATE(cells_left, mesh->n_vertices);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        cells_left[vertex] = on_boundary[vertex];
    for (int64_t i = 0; !status && i < (int64_t)mesh->n_cells << mesh->dim; i++)
        cells_left[mesh->cell_vertices[i]]++;
    tag_member *const last = list->members + list->n_members;
    for (tag_member *first = list->members, *end = first; !status && first < last; first = end) {
        while (end < last && end->tag == first->tag) end++;
        const bool is_volume = count_around(mesh, first, end, -1, cells_left);
        count_around(mesh, first, end, 1, cells_left);
        for (tag_member *member = first; is_volume && member < end; member++)
            if (holds_corners(*member))
                member->place.side = node_place_pack((node_place){{0, (1 << mesh->dim) - 1}, HOLDS_ALL});
    }
    free(on_boundary);
    free(cells_left);
    return status;
}

sumac_status node_sets_finish(const sumac_mesh *mesh, const bool *turned, tag_list *list)
{
    if (!list->n_members) return SUMAC_OK;
    follow_turned_cells(turned, list);
    sumac_status status = mesh->n_hanging_links ? add_coarse_middles(mesh, list) : SUMAC_OK;
    if (!status) status = tag_list_sort(list);
    return status ? status : fill_volumes(mesh, list);
}
