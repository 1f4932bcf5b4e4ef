/* Which of the edges, faces and cells that a node set spans it means; see node_list_find_chords. */
#include "core/disjoint_sets.h"
#include "mesh/side.h"
#include "mesh/tags.h"

/* Two faces of the boundary lie in one smooth surface if their normals differ by less than 40 degrees. */
static const double SMOOTH_COSINE = 0.766;

enum {
    EDGE_INNER,
    EDGE_CREASE, /* this and the next lie in the boundary */
    EDGE_SMOOTH
};

/** A stamp is 1 + the first member of a tag, so that no array needs clearing between tags. */
typedef struct {
    const sumac_mesh *mesh;
    int64_t stamp;
    int64_t *stamps[2];    /* of the vertices, and of the edges, of the places that are held */
    uint8_t *edge_kinds;   /* [n_entities[1]] */
    sumac_index *marks[2]; /* of the vertices, and of the edges; zero outside hold_sure_surfaces */
} chord_finder;

static inline bool entity_has_edge(const reference_cell *shape, cell_entity entity, int edge)
{
    return !(corners_of_entity(shape, (cell_entity){1, edge}) & ~corners_of_entity(shape, entity));
}

/** Lists the numbers of a side's edges, and returns their count. */
static int side_edges(const sumac_mesh *mesh, mesh_side side, sumac_index edges[MAX_SIDE_CORNERS])
{
    const reference_cell *shape = mesh_shape_of(mesh, side.cell);
    int count = 0;
    for (int edge = 0; edge < shape->n_entities[1]; edge++)
        if (entity_has_edge(shape, (cell_entity){mesh->dim - 1, side.side}, edge))
            edges[count++] = entities_of(mesh, 1, side.cell)[edge];
    return count;
}

static vec3 unit_normal(const sumac_mesh *mesh, mesh_side side)
{
    return vec3_unit(side_outward_normal(mesh, side));
}

static sumac_status classify_edges(const sumac_mesh *mesh, uint8_t *kinds)
{
    mesh_side *last_sides = NULL; /* [n_entities[1]] */
    const sumac_status status = ALLOCATE(last_sides, mesh->n_entities[1]);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++) {
            sumac_index edges[MAX_SIDE_CORNERS];
            for (int k = 0, n = side_is_boundary(mesh, side) ? side_edges(mesh, side, edges) : 0; k < n;
                 k++) {
                const sumac_index edge = edges[k];
                const bool smooth =
                    kinds[edge] != EDGE_INNER &&
                    vec3_dot(unit_normal(mesh, side), unit_normal(mesh, last_sides[edge])) > SMOOTH_COSINE;
                kinds[edge] = smooth ? EDGE_SMOOTH : EDGE_CREASE;
                last_sides[edge] = side;
            }
        }
    free(last_sides);
    return status;
}

/** Stamps the vertices and the edges of a member's entity. */
static void stamp_place(const chord_finder *f, tag_member member)
{
    const sumac_index cell = member.place.cell;
    const reference_cell *shape = mesh_shape_of(f->mesh, cell);
    const cell_entity entity = member_place(f->mesh, member).entity;
    for (int edge = 0; edge < shape->n_entities[1]; edge++) {
        if (!entity_has_edge(shape, entity, edge)) continue;
        f->stamps[1][entities_of(f->mesh, 1, cell)[edge]] = f->stamp;
        for (int k = 0; k < 2; k++)
            f->stamps[0][vertices_of(f->mesh, cell)[shape->entities[1][edge].corners[k]]] = f->stamp;
    }
}

static bool corners_are_stamped(const chord_finder *f, sumac_index cell, cell_entity entity)
{
    const reference_entity *own = &mesh_shape_of(f->mesh, cell)->entities[entity.dim][entity.index];
    bool all = true;
    for (int k = 0; k < shape_corners(own->shape); k++)
        all &= f->stamps[0][vertices_of(f->mesh, cell)[own->corners[k]]] == f->stamp;
    return all;
}

/** A face of the boundary that a set spans. Those that meet at smooth edges form a surface. */
typedef struct {
    tag_member *member;
    int count; /* of its vertices, and of its edges */
    sumac_index vertices[MAX_SIDE_CORNERS], edges[MAX_SIDE_CORNERS];
} spanned_face;

enum {
    SHARED = -1 /* the mark of an edge of two spanned faces, or of a vertex of two surfaces */
};

/** `faces` is the caller's to free. */
static sumac_status list_spanned_faces(const sumac_mesh *mesh, tag_member *first, const tag_member *end,
                                       spanned_face **faces, sumac_index *count)
{
    sumac_status status = SUMAC_OK;
    int64_t capacity = 0;
    for (tag_member *member = first; !status && member < end; member++) {
        const node_place place = member_place(mesh, *member);
        const mesh_side side = {member->place.cell, place.entity.index};
        if (place.entity.dim != 2 || place.extent != HOLDS_CORNERS || !side_is_boundary(mesh, side)) continue;
        spanned_face face = {.member = member};
        face.count = side_vertices(mesh, side, face.vertices);
        side_edges(mesh, side, face.edges);
        status = RESERVE(*faces, capacity, *count + 1);
        if (!status) (*faces)[(*count)++] = face;
    }
    return status;
}

/** Turns the disjoint sets in `surfaces` into the number of each face's surface, and sets the marks. */
static void find_surfaces(const chord_finder *f, const spanned_face *faces, sumac_index count,
                          sumac_index *surfaces)
{
    for (sumac_index i = 0; i < count; i++)
        for (int k = 0; k < faces[i].count; k++) {
            sumac_index *mark = &f->marks[1][faces[i].edges[k]];
            if (*mark > 0 && f->edge_kinds[faces[i].edges[k]] == EDGE_SMOOTH)
                disjoint_sets_join(surfaces, i, *mark - 1);
            *mark = *mark ? SHARED : i + 1;
        }
    disjoint_sets_number(surfaces, count);
    for (sumac_index i = 0; i < count; i++)
        for (int k = 0; k < faces[i].count; k++) {
            sumac_index *mark = &f->marks[0][faces[i].vertices[k]];
            *mark = *mark && *mark != surfaces[i] + 1 ? SHARED : surfaces[i] + 1;
        }
}

/** A set surely means a surface that has a vertex of its own, or that ends at creases all round. Any other
 * may be just a corner of the next surface, which the set spans because it holds the two beside it. */
static sumac_status hold_sure_surfaces(const chord_finder *f, tag_member *first, const tag_member *end)
{
    spanned_face *faces = NULL;
    sumac_index count = 0, *surfaces = NULL;
    struct {
        bool has_own_vertex, goes_on;
    } *found = NULL;
    sumac_status status = list_spanned_faces(f->mesh, first, end, &faces, &count);
    if (!status) status = disjoint_sets_create(count, &surfaces);
    if (!status) status = ALLOCATE(found, count);
    if (!status) find_surfaces(f, faces, count, surfaces);
    for (sumac_index i = 0; !status && i < count; i++)
        for (int k = 0; k < faces[i].count; k++) {
            const sumac_index edge = faces[i].edges[k];
            found[surfaces[i]].has_own_vertex |= f->marks[0][faces[i].vertices[k]] != SHARED;
            found[surfaces[i]].goes_on |= f->marks[1][edge] != SHARED && f->edge_kinds[edge] == EDGE_SMOOTH;
        }
    for (sumac_index i = 0; !status && i < count; i++) {
        for (int k = 0; k < faces[i].count; k++)
            f->marks[0][faces[i].vertices[k]] = f->marks[1][faces[i].edges[k]] = 0;
        if (found[surfaces[i]].goes_on && !found[surfaces[i]].has_own_vertex) continue;
        member_set_extent(faces[i].member, HOLDS_ALL);
        stamp_place(f, *faces[i].member);
    }
    free(faces);
    free(surfaces);
    free(found);
    return status;
}

/** For a face once the sure surfaces are stamped, or for an edge once the faces are. */
static bool is_held(const chord_finder *f, sumac_index cell, cell_entity entity)
{
    if (entity.dim == 2)
        return side_is_boundary(f->mesh, (mesh_side){cell, entity.index}) &&
               !corners_are_stamped(f, cell, entity);
    const sumac_index edge = entities_of(f->mesh, 1, cell)[entity.index];
    return f->stamps[1][edge] == f->stamp ||
           (f->edge_kinds[edge] != EDGE_INNER && !corners_are_stamped(f, cell, entity));
}

static void settle_tag(const chord_finder *f, tag_member *first, tag_member *end)
{
    for (int dim = f->mesh->dim - 1; dim > 0; dim--) {
        for (tag_member *member = first; member < end; member++) {
            const node_place place = member_place(f->mesh, *member);
            if (place.entity.dim == dim && place.extent == HOLDS_CORNERS &&
                is_held(f, member->place.cell, place.entity))
                member_set_extent(member, HOLDS_ALL);
        }
        for (tag_member *member = first; member < end; member++) {
            const node_place place = member_place(f->mesh, *member);
            if (place.entity.dim == dim && place.extent == HOLDS_ALL) stamp_place(f, *member);
        }
    }
    for (tag_member *member = first; member < end; member++) {
        const node_place place = member_place(f->mesh, *member);
        if (place.extent == HOLDS_CORNERS && corners_are_stamped(f, member->place.cell, place.entity))
            member_set_extent(member, HOLDS_CHORD);
    }
}

sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list)
{
    chord_finder f = {.mesh = mesh};
    sumac_status status = ALLOCATE(f.edge_kinds, mesh->n_entities[1]);
    for (int d = 0; !status && d < 2; d++) status = ALLOCATE(f.stamps[d], mesh->n_entities[d]);
    for (int d = 0; !status && d < 2; d++) status = ALLOCATE(f.marks[d], mesh->n_entities[d]);
    if (!status) status = classify_edges(mesh, f.edge_kinds);
    for (int64_t first = 0, end = 0; !status && first < list->n_members; first = end) {
        while (end < list->n_members && list->members[end].tag == list->members[first].tag) end++;
        f.stamp = first + 1;
        if (mesh->dim == 3) status = hold_sure_surfaces(&f, list->members + first, list->members + end);
        if (!status) settle_tag(&f, list->members + first, list->members + end);
    }
    free(f.edge_kinds);
    for (int d = 0; d < 2; d++) free(f.marks[d]);
    for (int d = 0; d < 2; d++) free(f.stamps[d]);
    return status;
}
