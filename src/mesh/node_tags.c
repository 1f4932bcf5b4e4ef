/* The places in cells that node tags hold: packing, counting and selecting them. */
#include "mesh/origins.h"
#include "mesh/part.h"
#include "mesh/tags.h"
#include "mesh/tensor/corners.h"

int node_place_pack(const reference_cell *shape, node_place place)
{
    const cell_entity entity = place.entity;
    return PLACE_ENTITIES * (int)place.extent +
           (shape->tensor ? span_pack(entity_span(shape, entity)) : 16 * entity.dim + entity.index);
}

node_place member_place(const sumac_mesh *mesh, tag_member member)
{
    const int entity = member.place.side % PLACE_ENTITIES;
    return (node_place){mesh_shape_of(mesh, member.place.cell)->tensor
                            ? span_entity(mesh->dim, span_unpack(entity))
                            : (cell_entity){entity / 16, entity % 16},
                        (node_extent)(member.place.side / PLACE_ENTITIES)};
}

/** Numbers the vertices, edges, faces and cells in one sequence, in which those of dimension d start here. */
static int64_t first_entity(const sumac_mesh *mesh, int d)
{
    int64_t first = 0;
    while (d-- > 0) first += mesh->n_entities[d];
    return first;
}

/** The nodes of a member that lie in entities which do not yet have `stamp`. */
static int64_t count_new_nodes(const sumac_mesh *mesh, tag_member member, int stamp, int *stamps)
{
    const sumac_index cell = member.place.cell;
    const element *geometry = mesh_block_of(mesh, cell)->geometry;
    const node_place place = member_place(mesh, member);
    const unsigned outside = ~corners_of_entity(geometry->cell, place.entity);
    int64_t count = 0;
    for (int d = place.extent == HOLDS_MIDDLE ? place.entity.dim : 0; d <= place.entity.dim; d++)
        for (int i = 0; i < geometry->cell->n_entities[d]; i++) {
            const int n = geometry->entity_dofs[d][i].count;
            if (!n || corners_of_entity(geometry->cell, (cell_entity){d, i}) & outside) continue;
            int *seen =
                &stamps[first_entity(mesh, d) + (d < mesh->dim ? entities_of(mesh, d, cell)[i] : cell)];
            if (*seen != stamp) count += n;
            *seen = stamp;
        }
    return count;
}

sumac_status node_list_count(const sumac_mesh *mesh, tag_list *list)
{
    int *stamps = NULL;
    const sumac_status status =
        ALLOCATE(stamps, list->n_members ? first_entity(mesh, mesh->dim) + mesh->n_cells : 0);
    for (int k = 0; !status && k < list->n_tags; k++) {
        list->entries[k].count = 0;
        for (int64_t i = list->entries[k].first; i < list->entries[k].end; i++)
            list->entries[k].count += count_new_nodes(mesh, list->members[i], k + 1, stamps);
    }
    free(stamps);
    return status;
}

static bool covers(const sumac_mesh *mesh, tag_member larger, tag_member smaller)
{
    const reference_cell *shape = mesh_shape_of(mesh, larger.place.cell);
    const node_place outer = member_place(mesh, larger), inner = member_place(mesh, smaller);
    return outer.extent != HOLDS_MIDDLE && outer.extent != HOLDS_CHORD &&
           (inner.extent == HOLDS_MIDDLE || inner.entity.dim < outer.entity.dim) &&
           !(corners_of_entity(shape, inner.entity) & ~corners_of_entity(shape, outer.entity));
}

void node_list_drop_covered(const sumac_mesh *mesh, tag_list *list)
{
    int64_t kept = 0;
    for (int64_t first = 0, end = 0; first < list->n_members; first = end) {
        const tag_member head = list->members[first];
        tag_member run[PACKED_PLACES];
        int count = 0;
        while (end < list->n_members && list->members[end].tag == head.tag &&
               list->members[end].place.cell == head.place.cell)
            run[count++] = list->members[end++];
        for (int k = 0; k < count; k++) {
            bool covered = false;
            for (int other = 0; other < count; other++) covered |= covers(mesh, run[other], run[k]);
            if (!covered) list->members[kept++] = run[k];
        }
    }
    list->n_members = kept;
}

/** Sets bit `kind` of kinds[vertex]. */
static sumac_status mark_root_vertices(const sumac_mesh *mesh, sumac_tag_kind kind, const char *text,
                                       uint8_t *kinds)
{
    tag_choice choice;
    const sumac_status status = tags_choose(mesh, kind, text, &choice);
    for (int64_t i = 0; i < choice.n_members; i++) {
        const tag_member member = choice.members[i];
        const sumac_index cell = member.place.cell;
        const node_place place = kind == SUMAC_NODE_TAGS
                                     ? member_place(mesh, member)
                                     : (node_place){{mesh->dim - 1, member_side(member).side}, HOLDS_ALL};
        const reference_entity *own =
            &mesh_shape_of(mesh, cell)->entities[place.entity.dim][place.entity.index];
        for (int k = 0; place.extent != HOLDS_MIDDLE && k < shape_corners(own->shape); k++)
            if (corner_is_of_root(mesh, cell, own->corners[k]))
                kinds[vertices_of(mesh, cell)[own->corners[k]]] |= 1U << kind;
    }
    free(choice.members);
    return status;
}

sumac_status node_tags_compare_with_faces(const sumac_mesh *mesh, const char *text, vertex_difference *found)
{
    const sumac_mesh *with_neighbours = mesh->part ? mesh->part->ghosted.mesh : mesh;
    uint8_t *kinds = NULL;
    *found = (vertex_difference){0};
    sumac_status status = ALLOCATE(kinds, with_neighbours->n_vertices);
    if (!status) status = mark_root_vertices(with_neighbours, SUMAC_FACE_TAGS, text, kinds);
    if (!status) status = mark_root_vertices(with_neighbours, SUMAC_NODE_TAGS, text, kinds);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const sumac_index *vertices = vertices_of(with_neighbours, mesh->part ? mesh->part->own[cell] : cell);
        for (int corner = 0; corner < shape_corners(mesh_shape_of(mesh, cell)); corner++) {
            found->only_in_faces |= kinds[vertices[corner]] == 1U << SUMAC_FACE_TAGS;
            found->only_in_nodes |= kinds[vertices[corner]] == 1U << SUMAC_NODE_TAGS;
        }
    }
    free(kinds);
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
    const node_place place = member_place(mesh, member);
    if (place.extent == HOLDS_MIDDLE && degree % 2)
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "the node set \"%s\" has a node at %s, in the middle of an edge, a face or a cell, where "
                    "degree %d has no unknown: use an even degree, or refine the mesh",
                    tag,
                    point_phrase(mesh->dim, cell_entity_middle(mesh, member.place.cell, place.entity)).text,
                    degree);
    if (filled || !(place.extent == HOLDS_UNKNOWN || (place.extent == HOLDS_CORNERS && degree > 1)))
        return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "the node set \"%s\" is ambiguous at this degree or refinement: it has all the corners of "
                "%s, as at %s, so it may mean %s. For the surfaces, fix a face tag (a side set) or one node "
                "set for each surface. For the inside too, put \"filled:\" before the set's name or number",
                tag,
                mesh_is_tensor(mesh) ? "a cell or a layer one cell thick"
                : mesh->dim == 2     ? "an interior edge or a cell"
                                     : "an interior edge, an interior face or a cell",
                cell_phrase(mesh, member.place.cell).text,
                mesh_is_tensor(mesh) ? "the layer's surfaces or its inside too"
                                     : "the surfaces through those corners or the inside too");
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
        const node_place place = member_place(mesh, member);
        if (place.extent == HOLDS_CHORD && !choice.filled) continue;
        status = check_place(mesh, tag_as_shown(tag), degree, choice.filled, member);
        (*nodes)[(*count)++] = (mesh_nodes){member.place.cell, place.entity, place.extent == HOLDS_MIDDLE};
    }
    free(choice.members);
    return status;
}
