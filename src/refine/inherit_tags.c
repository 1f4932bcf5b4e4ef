/* The tags that children take from their parent, and a parent from its children. */
#include "core/threads.h"
#include "mesh/tags.h"
#include "refine/generation.h"

enum {
    CHUNK = 4096 /* members that a thread takes at once */
};

/** What a member of a face or node tag holds. */
static node_place place_of(const generation *g, sumac_tag_kind kind, tag_member member)
{
    if (kind == SUMAC_NODE_TAGS) return member_place(g->old, member);
    return (node_place){{g->old->dim - 1, member_side(member).side}, HOLDS_ALL};
}

/** What a child has of a place in its parent. Returns false if that is nothing. */
static bool place_in_child(cell_split split, int child, node_place *place)
{
    const reference_cell *shape = split_child_shape(split, child);
    const unsigned held = corners_of_entity(split.shape, place->entity);
    unsigned inside = 0, old = 0;
    int middle = -1;
    for (int corner = 0; corner < shape_corners(shape); corner++) {
        const unsigned ends = split_corner_ends(split, child, corner);
        if (ends & ~held) continue;
        inside |= 1U << corner;
        if (!(ends & (ends - 1))) old |= ends;
        if (place->extent == HOLDS_MIDDLE &&
            corners_of_entity(split.shape, entity_around(split.shape, ends)) == held)
            middle = corner;
    }
    if (middle >= 0) *place = (node_place){{0, middle}, HOLDS_ALL};
    if (middle >= 0 || place->extent == HOLDS_MIDDLE || !inside) return middle >= 0 || old == held;
    place->entity = entity_around(shape, inside);
    if (place->extent == HOLDS_CORNERS && inside != old) place->extent = HOLDS_UNKNOWN;
    return true;
}

/** The other way. A smaller piece of the parent's place is left to the children that have a larger one. */
static bool place_in_parent(origin_step step, node_place *place)
{
    const cell_entity own = place->entity;
    const unsigned corners = corners_of_entity(split_child_shape(step.split, step.child), own);
    place->entity = split_host(step.split, step.child, corners);
    if (place->entity.dim == own.dim) return true;
    const bool is_middle = own.dim == 0 && place->extent == HOLDS_ALL;
    place->extent = HOLDS_MIDDLE;
    return is_middle;
}

/** Adds a member on a new cell to `out`, unless the place is too small for a face tag. Returns how many. */
static int put(const generation *g, sumac_tag_kind kind, tag_member member, sumac_index cell,
               node_place place, tag_member *out)
{
    if (kind == SUMAC_FACE_TAGS && place.entity.dim != g->old->dim - 1) return 0;
    const int side = kind == SUMAC_FACE_TAGS ? place.entity.index | (member.place.side & SIDE_INWARD)
                                             : node_place_pack(mesh_shape_of(g->made, cell), place);
    *out = (tag_member){member.tag, {cell, side}};
    return 1;
}

/** Lists what becomes of a member, and returns how many that are. */
static int inherit_member(const generation *g, sumac_tag_kind kind, tag_member member, tag_member *out)
{
    const sumac_index cell = member.place.cell;
    const origin_step step = g->steps[cell];
    int count = 0;
    if (g->marks[cell] == SUMAC_REFINE) {
        for (int child = 0, n = split_size(step.split); child < n; child++) {
            const sumac_index made = generation_child(g, cell, child);
            if (kind == SUMAC_CELL_TAGS) {
                out[count++] = (tag_member){member.tag, {made, 0}};
                continue;
            }
            node_place place = place_of(g, kind, member);
            if (place_in_child(step.split, child, &place))
                count += put(g, kind, member, made, place, out + count);
        }
    } else if (g->marks[cell] == SUMAC_COARSEN && kind != SUMAC_CELL_TAGS) {
        node_place place = place_of(g, kind, member);
        if (place_in_parent(step, &place)) count = put(g, kind, member, g->first[cell], place, out);
    } else if (family_leader(&g->families, cell) == cell) {
        out[count++] = (tag_member){member.tag, {g->first[cell], member.place.side}};
    }
    return count;
}

/** Without `made` it counts each chunk's new members in starts[chunk + 1]. */
static void inherit_chunks(const generation *g, sumac_tag_kind kind, int64_t *starts, tag_member *made)
{
    const tag_list *list = &g->old->tags->lists[kind];
#pragma omp parallel for schedule(dynamic) num_threads(threads_if(list->n_members > CHUNK))
    for (int64_t chunk = 0; chunk < divide_up(list->n_members, CHUNK); chunk++) {
        tag_member unused[MAX_CHILDREN];
        int64_t count = 0;
        for (int64_t i = chunk * CHUNK; i < list->n_members && i < (chunk + 1) * CHUNK; i++)
            count += inherit_member(g, kind, list->members[i], made ? made + starts[chunk] + count : unused);
        if (!made) starts[chunk + 1] = count;
    }
}

static sumac_status inherit_list(const generation *g, sumac_tag_kind kind)
{
    tag_list *made = &g->made->tags->lists[kind];
    const int64_t n_chunks = divide_up(g->old->tags->lists[kind].n_members, CHUNK);
    int64_t *starts = NULL;
    sumac_status status = ALLOCATE(starts, n_chunks + 1);
    if (!status) inherit_chunks(g, kind, starts, NULL);
    for (int64_t chunk = 0; !status && chunk < n_chunks; chunk++) starts[chunk + 1] += starts[chunk];
    if (!status) status = ALLOCATE(made->members, starts[n_chunks]);
    if (!status) made->n_members = made->capacity = starts[n_chunks];
    if (!status) inherit_chunks(g, kind, starts, made->members);
    free(starts);
    return status;
}

sumac_status generation_inherit_tags(const generation *g)
{
    sumac_status status = SUMAC_OK;
    for (int kind = 0; !status && kind < TAG_KINDS; kind++) status = inherit_list(g, (sumac_tag_kind)kind);
    return status;
}
