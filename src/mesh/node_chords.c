/* Which of the edges, faces and cells that a node set spans it means; see node_list_find_chords. */
#include "mesh/tags.h"

/** A stamp is 1 + the first member of a tag, so that no array needs clearing between tags. */
typedef struct {
    const sumac_mesh *mesh;
    int64_t stamp;
    int64_t *stamps[2]; /* of the vertices, and of the edges, of the places that are held */
    bool *outer_edges;  /* [n_entities[1]]: those of the boundary */
} chord_finder;

static inline bool entity_has_edge(const reference_cell *shape, cell_entity entity, int edge)
{
    return !(corners_of_entity(shape, (cell_entity){1, edge}) & ~corners_of_entity(shape, entity));
}

static void flag_outer_edges(const sumac_mesh *mesh, bool *flags)
{
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++) {
            const reference_cell *shape = mesh_shape_of(mesh, cell);
            for (int edge = 0; side_is_boundary(mesh, side) && edge < shape->n_entities[1]; edge++)
                if (entity_has_edge(shape, (cell_entity){mesh->dim - 1, side.side}, edge))
                    flags[entities_of(mesh, 1, cell)[edge]] = true;
        }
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

/** For a side, or for an edge in 3D once the faces are stamped. */
static bool is_held(const chord_finder *f, sumac_index cell, cell_entity entity)
{
    if (entity.dim == f->mesh->dim - 1) return side_is_boundary(f->mesh, (mesh_side){cell, entity.index});
    const sumac_index edge = entities_of(f->mesh, 1, cell)[entity.index];
    return f->stamps[1][edge] == f->stamp || (f->outer_edges[edge] && !corners_are_stamped(f, cell, entity));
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
    sumac_status status = ALLOCATE(f.outer_edges, mesh->n_entities[1]);
    for (int d = 0; !status && d < 2; d++) status = ALLOCATE(f.stamps[d], mesh->n_entities[d]);
    if (!status) flag_outer_edges(mesh, f.outer_edges);
    for (int64_t first = 0, end = 0; !status && first < list->n_members; first = end) {
        while (end < list->n_members && list->members[end].tag == list->members[first].tag) end++;
        f.stamp = first + 1;
        settle_tag(&f, list->members + first, list->members + end);
    }
    free(f.outer_edges);
    for (int d = 0; d < 2; d++) free(f.stamps[d]);
    return status;
}
