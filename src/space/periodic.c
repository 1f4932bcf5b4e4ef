/* A space's periodic pairs: joining their nodes, and what may be put on their faces. */
#include "core/disjoint_sets.h"
#include "space/numbering.h"

/* The corner that a cell shares with the coarse one does not hang, and other cells have its node too. */
static void hang_across(sumac_space *space, const mesh_link *link, sumac_index *parents)
{
    const int k = link_position(link, link->anchor - 1);
    const mesh_link corner = {.cell = link->cell,
                              .source = link->source,
                              .corners = {link->corners[k]},
                              .source_corners = {link->source_corners[k]}};
    numbering_follow_link(space, &corner, parents);
    numbering_follow_link(space, link, NULL);
}

/* Whole faces and edges are joined, corners and all, so cells that come to share a node also share a
 * key. The sets keep the order of their least nodes. */
sumac_status numbering_join_periodic(sumac_space *space, const periodic_seam *seam)
{
    const sumac_index n_nodes = space->n_unknowns / space->components;
    sumac_index *parents = NULL;
    const sumac_status status = disjoint_sets_create(n_nodes, &parents);
    if (status) return status;
    for (int64_t i = 0; i < seam->hanging.count; i++) hang_across(space, &seam->hanging.items[i], parents);
    for (int64_t i = 0; i < seam->coarse.count; i++)
        numbering_follow_link(space, &seam->coarse.items[i], parents);
    for (int64_t i = 0; i < seam->faces.count; i++)
        if (!seam->faces.items[i].anchor) numbering_follow_link(space, &seam->faces.items[i], parents);
    space->n_unknowns = disjoint_sets_number(parents, n_nodes) * space->components;
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
        numbering_translate(space, cell, parents, space, cell);
    free(parents);
    return SUMAC_OK;
}

static void note_side(sumac_space *space, sumac_index cell, const uint8_t *corners, bool named)
{
    const unsigned bit = 1U << link_side(space->mesh, cell, corners);
    space->periodic_sides[cell].joined |= bit;
    if (named) space->periodic_sides[cell].named |= bit;
}

sumac_status periodic_note_sides(sumac_space *space, const periodic_seam *seam)
{
    const sumac_status status = ALLOCATE(space->periodic_sides, space->mesh->n_cells);
    for (int64_t i = 0; !status && i < seam->faces.count; i++) {
        const mesh_link *link = &seam->faces.items[i];
        note_side(space, link->cell, link->corners, i < seam->n_named);
        note_side(space, link->source, link->source_corners, i < seam->n_named);
    }
    return status;
}

sumac_status periodic_note_boundary(sumac_space *space)
{
    double any[2] = {0}; /* open sides, and periodic ones that were not named */
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++) {
        const periodic_sides sides = space->periodic_sides[cell];
        if (space->mesh->boundary_sides[cell] & ~sides.joined) any[0] = 1;
        if (sides.joined & ~sides.named) any[1] = 1;
    }
    const sumac_status status = comm_reduce(space_comm(space), SUMAC_OK, true, any, 2);
    space->lost_boundary = any[0] == 0 && any[1] > 0;
    return status;
}

sumac_status space_check_whole_boundary(const sumac_space *space)
{
    if (!space->lost_boundary) return SUMAC_OK;
    return FAIL(
        SUMAC_ERROR_ARGUMENT,
        "the mesh joins every face of its boundary to a periodic partner, so a condition on the whole "
        "boundary would hold nowhere. If the problem is periodic, give none. If the file's periodicity "
        "only served to get matching meshes, " PERIODIC_WAY_OUT);
}

sumac_status periodic_check_components(const sumac_mesh *mesh, int components)
{
    for (int64_t i = 0; components > 1 && mesh->periodic && i < mesh->periodic->n_pairs; i++) {
        const rigid_map *map = &mesh->periodic->maps[i];
        if (!rigid_is_translation(map, 0))
            return FAIL(
                SUMAC_ERROR_UNSUPPORTED,
                "the mesh's periodic pair %d is a %s, across which the %d components of a vector would "
                "have to be %s too, and that is not supported. Mesh the whole body; or use a space "
                "for each component, if they are scalars; or, to leave the faces unjoined, " PERIODIC_WAY_OUT,
                (int)i + 1, rigid_is_mirror(map) ? "mirror image" : "rotation", components,
                rigid_is_mirror(map) ? "mirrored" : "rotated");
    }
    return SUMAC_OK;
}

sumac_status space_screen_sides(const sumac_space *space, const char *tag, mesh_side *sides, int64_t *count)
{
    if (!space->periodic_sides) return SUMAC_OK;
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++) {
        const mesh_side face = sides[i];
        const bool periodic = space->periodic_sides[face.cell].joined >> face.side & 1;
        if (tag && periodic && !(space->periodic_sides[face.cell].named >> face.side & 1))
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "the tag \"%s\" is on a face of %s that the mesh joins to its periodic partner, so a "
                        "condition there would hold on both. If the problem is periodic, put none on these "
                        "faces (C and Python take one if the space's options name the pair). If the file's "
                        "periodicity only served to get matching meshes, " PERIODIC_WAY_OUT,
                        tag_as_shown(tag), cell_phrase(space->mesh, face.cell).text);
        if (tag || !periodic) sides[kept++] = face;
    }
    *count = kept;
    return SUMAC_OK;
}
