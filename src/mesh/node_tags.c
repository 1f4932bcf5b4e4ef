/* The places in cells that node tags hold: counting, inheriting and selecting them. */
#include "mesh/origins.h"
#include "mesh/part.h"
#include "mesh/tags.h"

/** Vertices, edges, faces and cells in one numbering. */
static int64_t entity_of(const sumac_mesh *mesh, sumac_index cell, cell_span span)
{
    const int dim = span_dim(span);
    const int64_t edges = mesh->n_vertices, faces = edges + mesh->n_edges, cells = faces + mesh->n_faces;
    if (dim == 0) return vertices_of(mesh, cell)[span.base];
    if (dim == mesh->dim) return cells + cell;
    if (dim == mesh->dim - 1) return faces + face_of(mesh, (mesh_side){cell, span_side(span)});
    return edges + edges_of(mesh, cell)[edge_through(3, span.base, __builtin_ctz(span.axes))];
}

/** The nodes of a member that lie in entities which do not yet have `stamp`. */
static int64_t count_new_nodes(const sumac_mesh *mesh, tag_member member, int stamp, int *stamps)
{
    const node_place place = node_place_unpack(member.place.side);
    int64_t count = 0;
    for (int axes = place.extent == HOLDS_MIDDLE ? place.span.axes : 0; axes <= place.span.axes; axes++)
        for (int offset = 0; offset <= place.span.axes; offset++) {
            if ((axes | offset) & ~place.span.axes || axes & offset) continue;
            const cell_span inner = {place.span.base | offset, axes};
            int *seen = &stamps[entity_of(mesh, member.place.cell, inner)];
            if (*seen != stamp) count += int_power(mesh->geometry_degree - 1, span_dim(inner));
            *seen = stamp;
        }
    return count;
}

sumac_status node_members_count(const sumac_mesh *mesh, const tag_member *members, int n_ranges,
                                const int64_t *start, int64_t *counts)
{
    int *stamps = NULL;
    const int64_t entities = (int64_t)mesh->n_vertices + mesh->n_edges + mesh->n_faces + mesh->n_cells;
    const sumac_status status = ALLOCATE(stamps, start[n_ranges] ? entities : 0);
    for (int k = 0; !status && k < n_ranges; k++) {
        counts[k] = 0;
        for (int64_t i = start[k]; i < start[k + 1]; i++)
            counts[k] += count_new_nodes(mesh, members[i], k + 1, stamps);
    }
    free(stamps);
    return status;
}

static bool covers(node_place outer, node_place inner)
{
    return outer.extent != HOLDS_MIDDLE && span_holds(outer.span, inner.span) &&
           (inner.extent == HOLDS_MIDDLE || inner.span.axes != outer.span.axes);
}

void node_list_drop_covered(tag_list *list)
{
    int64_t kept = 0;
    for (int64_t first = 0, end = 0; first < list->n_members; first = end) {
        const tag_member head = list->members[first];
        node_place places[1 << 8]; /* as many as there are packed values */
        int count = 0;
        for (; end < list->n_members && list->members[end].tag == head.tag &&
               list->members[end].place.cell == head.place.cell;
             end++)
            places[count++] = node_place_unpack(list->members[end].place.side);
        for (int k = 0; k < count; k++) {
            bool covered = false;
            for (int other = 0; other < count; other++) covered |= covers(places[other], places[k]);
            if (!covered)
                list->members[kept++] = (tag_member){head.tag, {head.place.cell, node_place_pack(places[k])}};
        }
    }
    list->n_members = kept;
}

/** Whether a child has a part of its parent's span. It then has that part as the same span. */
static bool child_touches(int child, cell_span span)
{
    return (child & ~span.axes) == span.base;
}

static node_place place_in_child(node_place place, int child)
{
    if (place.extent == HOLDS_MIDDLE) return (node_place){{child ^ place.span.axes, 0}, HOLDS_ALL};
    return (node_place){place.span, place.extent == HOLDS_CORNERS ? HOLDS_UNKNOWN : place.extent};
}

sumac_status node_member_inherit(int dim, tag_member member, sumac_mark mark, int child, sumac_index first,
                                 tag_list *made)
{
    node_place place = node_place_unpack(member.place.side);
    /* Only the middle of a span gives a child a place that does not lie as it does in the parent. */
    if (mark == SUMAC_COARSEN && !child_touches(child, place.span))
        place = (node_place){span_between(child, place.span.base), HOLDS_MIDDLE};
    if (mark != SUMAC_REFINE)
        return tag_list_add(made, member.tag, (mesh_side){first, node_place_pack(place)});
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < 1 << dim; k++)
        if (child_touches(k, place.span))
            status = tag_list_add(made, member.tag,
                                  (mesh_side){first + k, node_place_pack(place_in_child(place, k))});
    return status;
}

static bool is_root_corner(const sumac_mesh *mesh, sumac_index cell, int corner)
{
    const mesh_origin origin = origin_of(mesh, cell);
    bool at_ends = true;
    for (int a = 0; a < mesh->dim; a++)
        at_ends &= (origin.offset[a] + (corner >> a & 1)) % (1 << origin.level) == 0;
    return at_ends;
}

/** Sets bit `kind` of holders[vertex]. */
static sumac_status mark_root_vertices(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text,
                                       uint8_t *holders)
{
    tag_choice choice;
    const sumac_status status = tags_choose(mesh, kind, text, &choice);
    for (int64_t i = 0; i < choice.n_members; i++) {
        const tag_member member = choice.members[i];
        const node_place place =
            kind == SUMAC_NODE_TAGS
                ? node_place_unpack(member.place.side)
                : (node_place){span_of_side(mesh->dim, member_side(member).side), HOLDS_ALL};
        for (int k = 0; place.extent != HOLDS_MIDDLE && k < 1 << span_dim(place.span); k++) {
            const int corner = span_corner(place.span, k);
            if (is_root_corner(mesh, member.place.cell, corner))
                holders[vertices_of(mesh, member.place.cell)[corner]] |= 1U << kind;
        }
    }
    free(choice.members);
    return status;
}

sumac_status node_tags_compare_with_faces(const sumac_mesh *mesh, const char *text, vertex_difference *found)
{
    const sumac_mesh *with_neighbours = mesh->part ? mesh->part->ghosted.mesh : mesh;
    uint8_t *holders = NULL;
    *found = (vertex_difference){0};
    sumac_status status = ALLOCATE(holders, with_neighbours->n_vertices);
    if (!status) status = mark_root_vertices(with_neighbours, SUMAC_FACE_TAGS, text, holders);
    if (!status) status = mark_root_vertices(with_neighbours, SUMAC_NODE_TAGS, text, holders);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const sumac_index *vertices = vertices_of(with_neighbours, mesh->part ? mesh->part->own[cell] : cell);
        for (int corner = 0; corner < 1 << mesh->dim; corner++) {
            found->only_in_faces |= holders[vertices[corner]] == 1U << SUMAC_FACE_TAGS;
            found->only_in_nodes |= holders[vertices[corner]] == 1U << SUMAC_NODE_TAGS;
        }
    }
    free(holders);
    return status;
}

/* A name selects all the tags that share it, so nodes that lie in the faces add nothing. Each kind of tag has
 * numbers of its own, and a number that faces have is theirs. */
sumac_status mesh_tag_means_nodes(const sumac_mesh *mesh, const char *tag, bool *means_nodes)
{
    *means_nodes = false;
    if (!tag || !mesh->tags->lists[SUMAC_NODE_TAGS].n_tags) return SUMAC_OK;
    tag_choice faces = {0}, nodes = {0};
    vertex_difference difference = {0};
    sumac_status status = tags_choose(mesh, SUMAC_FACE_TAGS, tag, &faces);
    if (!status && (!faces.n_tags || faces.by_name)) status = tags_choose(mesh, SUMAC_NODE_TAGS, tag, &nodes);
    if (!status && faces.n_tags && nodes.n_tags)
        status = node_tags_compare_with_faces(mesh, tag, &difference);
    *means_nodes = nodes.n_tags && !faces.n_tags;
    free(faces.members);
    free(nodes.members);
    if (status || !difference.only_in_nodes) return status;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "\"%s\" is ambiguous: it is both a face tag (a side set) and a node set, and they lie in "
                "different places. Write \"faces:%s\" or \"nodes:%s\"",
                tag, tag, tag);
}

static sumac_status check_place(const sumac_mesh *mesh, const char *tag, int degree, bool filled,
                                tag_member member)
{
    const node_place place = node_place_unpack(member.place.side);
    if (place.extent == HOLDS_MIDDLE && degree % 2)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the node set \"%s\" has a node at %s, in the middle of an edge, a face or a cell, where "
                    "degree %d has no unknown: use an even degree, or refine the mesh",
                    tag, point_phrase(mesh->dim, cell_span_middle(mesh, member.place.cell, place.span)).text,
                    degree);
    if (!filled && (place.extent == HOLDS_UNKNOWN || (place.extent == HOLDS_CORNERS && degree > 1)))
        return FAIL(
            SUMAC_ERROR_ARGUMENT,
            "the node set \"%s\" is ambiguous at this degree or refinement: it has all the corners of a "
            "layer one cell thick, as at %s, so it may mean the layer's surfaces or its inside too. For "
            "the surfaces, fix a face tag (a side set) or one node set for each surface. For the inside "
            "too, put \"filled:\" before the set's name or number",
            tag, cell_phrase(mesh, member.place.cell).text);
    return SUMAC_OK;
}

sumac_status mesh_select_nodes(const sumac_mesh *mesh, const char *tag, int degree, mesh_nodes **nodes,
                               int64_t *count)
{
    tag_choice choice;
    *nodes = NULL;
    *count = 0;
    sumac_status status = tags_require(mesh, SUMAC_NODE_TAGS, tag, &choice);
    if (!status) status = ALLOCATE(*nodes, choice.n_members);
    for (int64_t i = 0; !status && i < choice.n_members; i++) {
        const tag_member member = choice.members[i];
        const node_place place = node_place_unpack(member.place.side);
        status = check_place(mesh, tag_as_shown(tag), degree, choice.filled, member);
        (*nodes)[(*count)++] = (mesh_nodes){member.place.cell, span_entity(mesh->dim, place.span),
                                            place.extent == HOLDS_MIDDLE, place.span.base, place.span.axes};
    }
    free(choice.members);
    return status;
}
