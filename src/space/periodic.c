/* A space's periodic pairs: joining their nodes, and what may be put on their faces. */
#include "core/disjoint_sets.h"
#include "space/numbering.h"
#include "space/tensor/nodes.h"

static void join_nodes(const sumac_space *space, const mesh_link *link, sumac_index *parents)
{
    int ours[FACE_SLOTS_MAX], theirs[FACE_SLOTS_MAX];
    const int count = slots_between(space->degree, link->dim, link->corners, ours);
    slots_between(space->degree, link->dim, link->source_corners, theirs);
    for (int i = 0; i < count; i++)
        disjoint_sets_join(parents, node_map_get(&space->nodes, link->cell, ours[i]),
                           node_map_get(&space->nodes, link->source, theirs[i]));
}

/* The corner that a cell shares with the coarse one does not hang, and other cells have its node too. */
static void hang_across(sumac_space *space, const mesh_link *link, sumac_index *parents)
{
    const int k = link_position(link, link->anchor - 1);
    join_nodes(space,
               &(mesh_link){link->cell, link->source, 0, {link->corners[k]}, {link->source_corners[k]}, 0},
               parents);
    numbering_take_coarse_nodes(&space->nodes, link);
}

/* Whole faces and edges are joined, corners and all, so cells that come to share a node share one at a corner
 * too. The sets keep the order of their least nodes. */
sumac_status numbering_join_periodic(sumac_space *space, const periodic_seam *seam)
{
    const sumac_index n_nodes = space->n_unknowns / space->components;
    sumac_index *parents = NULL;
    const sumac_status status = disjoint_sets_create(n_nodes, &parents);
    if (status) return status;
    for (int64_t i = 0; i < seam->hanging.count; i++) hang_across(space, &seam->hanging.items[i], parents);
    for (int64_t i = 0; i < seam->coarse.count; i++) join_nodes(space, &seam->coarse.items[i], parents);
    for (int64_t i = 0; i < seam->faces.count; i++)
        if (!seam->faces.items[i].anchor) join_nodes(space, &seam->faces.items[i], parents);
    space->n_unknowns = disjoint_sets_number(parents, n_nodes) * space->components;
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
        node_map_translate(&space->nodes, cell, parents, &space->nodes, cell);
    free(parents);
    return SUMAC_OK;
}

static void note_sides(int dim, const mesh_link *links, int64_t count, uint8_t *sides)
{
    for (int64_t i = 0; i < count; i++) {
        sides[links[i].cell] |= 1U << side_between(dim, links[i].corners);
        sides[links[i].source] |= 1U << side_between(dim, links[i].source_corners);
    }
}

sumac_status periodic_note_sides(sumac_space *space, const periodic_seam *seam)
{
    sumac_status status = ALLOCATE(space->periodic_sides, space->mesh->n_cells);
    if (!status) status = ALLOCATE(space->named_sides, space->mesh->n_cells);
    if (!status) note_sides(space->mesh->dim, seam->faces.items, seam->faces.count, space->periodic_sides);
    if (!status) note_sides(space->mesh->dim, seam->faces.items, seam->n_named, space->named_sides);
    return status;
}

sumac_status periodic_note_boundary(sumac_space *space)
{
    double any[2] = {0}; /* open sides, and periodic ones that were not named */
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++) {
        if (space->mesh->boundary_sides[cell] & ~space->periodic_sides[cell]) any[0] = 1;
        if (space->periodic_sides[cell] & ~space->named_sides[cell]) any[1] = 1;
    }
    const sumac_status status = comm_reduce(space_comm(space), SUMAC_OK, true, any, 2);
    space->lost_boundary = any[0] == 0 && any[1] > 0;
    return status;
}

sumac_status space_check_whole_boundary(const sumac_space *space)
{
    if (!space->lost_boundary) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "the mesh joins every face of its boundary to a periodic partner, so a "
                                      "condition on the whole boundary "
                                      "would hold nowhere. If the problem is periodic, give none. If the "
                                      "file's periodicity only served to get "
                                      "matching meshes, " PERIODIC_WAY_OUT);
}

sumac_status periodic_check_components(const sumac_mesh *mesh, int components)
{
    for (int64_t i = 0; components > 1 && mesh->periodic && i < mesh->periodic->n_pairs; i++) {
        const rigid_map *map = &mesh->periodic->maps[i];
        if (!rigid_is_translation(map, 0))
            return FAIL(SUMAC_ERROR_UNSUPPORTED,
                        "the mesh's periodic pair %d is a %s, across which the %d components of a vector "
                        "would have to "
                        "be %s too, and that is not supported. Mesh the whole body; or use a space for each "
                        "component, if they are scalars; or, to leave the faces unjoined, " PERIODIC_WAY_OUT,
                        (int)i + 1, rigid_is_mirror(map) ? "mirror image" : "rotation", components,
                        rigid_is_mirror(map) ? "mirrored" : "rotated");
    }
    return SUMAC_OK;
}

/* The hanging nodes of a face hold the coarse unknowns, so its corners agree with its source's in any case.
 */
static sumac_status check_joined(const sumac_space *space, const mesh_link *link, const uint16_t *masks)
{
    const int p = space->degree;
    bool joined = !masks || space_cell_mask(space, link->cell) == masks[link->cell];
    for (int k = 0; k < 1 << link->dim; k++)
        joined &= space_unknown(space, link->cell, 0, corner_node(p, link->corners[k])) ==
                  space_unknown(space, link->source, 0, corner_node(p, link->source_corners[k]));
    if (joined) return SUMAC_OK;
    return FAIL(
        SUMAC_ERROR_ARGUMENT,
        "the mesh has a periodic pair between %s and %s, but the host's map gives the two different unknowns "
        "there, or its masks lack what hangs across. Join them or, to leave them apart, " PERIODIC_WAY_OUT,
        cell_phrase(space->mesh, link->cell).text, cell_phrase(space->mesh, link->source).text);
}

sumac_status periodic_check_host(sumac_space *space)
{
    const sumac_mesh *mesh = space->mesh;
    if (!mesh->periodic) return SUMAC_OK;
    periodic_seam seam = {0};
    sumac_status status = seam_create(mesh, (named_pairs){0}, false, &seam);
    seam.n_named = seam.faces.count; /* the host has joined them on purpose */
    for (int64_t i = 0; !status && i < seam.faces.count; i++)
        status = check_joined(space, &seam.faces.items[i], NULL);
    for (int64_t i = 0; !status && i < seam.hanging.count; i++)
        status = check_joined(space, &seam.hanging.items[i], seam.masks);
    if (!status) status = periodic_note_sides(space, &seam);
    seam_free(&seam);
    return status;
}

sumac_status space_screen_sides(const sumac_space *space, const char *tag, mesh_side *sides, int64_t *count)
{
    if (!space->periodic_sides) return SUMAC_OK;
    int64_t kept = 0;
    for (int64_t i = 0; i < *count; i++) {
        const mesh_side face = sides[i];
        const bool periodic = space->periodic_sides[face.cell] >> face.side & 1;
        if (tag && periodic && !(space->named_sides[face.cell] >> face.side & 1))
            return FAIL(
                SUMAC_ERROR_ARGUMENT,
                "the tag \"%s\" is on a face of %s that the mesh joins to its periodic partner, so a "
                "condition "
                "there would hold on both. If the problem is periodic, put none on these faces (C and Python "
                "take one if the space's options name the pair). If the file's periodicity only served to "
                "get matching meshes, " PERIODIC_WAY_OUT,
                tag_as_shown(tag), cell_phrase(space->mesh, face.cell).text);
        if (tag || !periodic) sides[kept++] = face;
    }
    *count = kept;
    return SUMAC_OK;
}
