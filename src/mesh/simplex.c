#include "mesh/simplex.h"

/* VTK lists the corners, then the edges counterclockwise from corner 0, and then the inner nodes as a smaller
 * triangle of their own. */
void triangle_vtk_order(const element *geometry, int *local)
{
    static const int steps[3][2] = {{1, 0}, {-1, 1}, {0, -1}};
    for (int low = 0, width = geometry->degree; width >= 0; low++, width -= 3) {
        const int corners[3][3] = {{low, low}, {low + width, low}, {low, low + width}};
        for (int k = 0; k < (width ? 3 : 1); k++) *local++ = element_node_at(geometry, corners[k]);
        for (int k = 0; k < 3; k++)
            for (int i = 1; i < width; i++)
                *local++ = element_node_at(
                    geometry, (int[3]){corners[k][0] + i * steps[k][0], corners[k][1] + i * steps[k][1]});
    }
}

/** Settles a member that is a side in the boundary, and stamps its vertices. */
static void take_boundary_side(const sumac_mesh *mesh, tag_member *member, int64_t stamp, int64_t *stamps)
{
    const node_place place = member_place(mesh, *member);
    const mesh_side side = {member->place.cell, place.entity.index};
    if (place.entity.dim != mesh->dim - 1 || place.extent == HOLDS_MIDDLE || !side_is_boundary(mesh, side))
        return;
    member_set_extent(member, HOLDS_ALL);
    sumac_index vertices[MAX_SIDE_CORNERS];
    for (int k = 0, n = side_vertices(mesh, side, vertices); k < n; k++) stamps[vertices[k]] = stamp;
}

static bool is_chord(const sumac_mesh *mesh, tag_member member, int64_t stamp, const int64_t *stamps)
{
    const node_place place = member_place(mesh, member);
    const reference_entity *own =
        &mesh_shape_of(mesh, member.place.cell)->entities[place.entity.dim][place.entity.index];
    bool chord = place.extent == HOLDS_CORNERS;
    for (int k = 0; chord && k < shape_corners(own->shape); k++)
        chord = stamps[vertices_of(mesh, member.place.cell)[own->corners[k]]] == stamp;
    return chord;
}

sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list)
{
    int64_t *stamps =
        NULL; /* [n_vertices]: 1 + the first member of the last tag with a boundary side there */
    tag_member *members = list->members;
    const sumac_status status = ALLOCATE(stamps, mesh->n_vertices);
    for (int64_t first = 0, end = 0; !status && first < list->n_members; first = end) {
        for (; end < list->n_members && members[end].tag == members[first].tag; end++)
            take_boundary_side(mesh, &members[end], first + 1, stamps);
        for (int64_t i = first; i < end; i++)
            if (is_chord(mesh, members[i], first + 1, stamps)) member_set_extent(&members[i], HOLDS_CHORD);
    }
    free(stamps);
    return status;
}
