/* Periodic pairs that are given by two tags, and the public calls on a mesh's own pairs. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/options.h"
#include "mesh/origins.h"
#include "mesh/periodic/match.h"
#include "mesh/subset.h"

static vec3 lower_corner(const sumac_mesh *mesh, const face_pair *pair, int set, bool of_root)
{
    bounds box = bounds_empty();
    for (int64_t f = 0; f < pair->counts[set]; f++) {
        const mesh_side side = pair->faces[set][f];
        const facet face = side_facet(mesh, side);
        for (int k = 0; k < face.count; k++)
            if (!of_root || corner_is_of_root(mesh, side.cell, side_entity(mesh, side)->corners[k]))
                bounds_include(&box, face.corners[k]);
    }
    return box.lower;
}

/** Corrects a shift so that a corner of the largest face lands on the nearest corner of the other set. */
static vec3 snap_to_corner(const sumac_mesh *mesh, const face_pair *pair, vec3 shift)
{
    int from = 0;
    vec3 start = {{0}}, best = shift;
    double largest = 0, least = INFINITY;
    for (int set = 0; set < 2; set++)
        for (int64_t f = 0; f < pair->counts[set]; f++) {
            const facet face = side_facet(mesh, pair->faces[set][f]);
            if (facet_shortest_edge(&face) <= largest) continue;
            largest = facet_shortest_edge(&face);
            from = set;
            start = face.corners[0];
        }
    for (int64_t f = 0; f < pair->counts[!from]; f++) {
        const facet face = side_facet(mesh, pair->faces[!from][f]);
        for (int k = 0; k < face.count; k++) {
            const vec3 candidate = vec3_scale(from ? -1 : 1, vec3_minus(face.corners[k], start));
            if (vec3_distance(candidate, shift) >= least) continue;
            least = vec3_distance(candidate, shift);
            best = candidate;
        }
    }
    return best;
}

static sumac_status try_shift(const sumac_mesh *mesh, face_pair *pair, vec3 shift, link_list *links)
{
    const int64_t known = links->count;
    pair->map = rigid_translation(shift);
    const sumac_status status = periodic_match(mesh, pair, links);
    if (status) links->count = known;
    return status;
}

/* A translation moves the box around the corners, unless one set has corners on a bulge that the other spans
 * with one face. So the guesses are from the corners of the root, from all corners, and from the largest
 * face. */
sumac_status periodic_match_tags(const sumac_mesh *mesh, sumac_periodic_pair tags, face_pair *pair,
                                 link_list *links)
{
    (void)snprintf(pair->name.text, sizeof pair->name.text, "the periodic faces \"%.48s\" and \"%.48s\"",
                   tag_as_shown(tags.tag), tag_as_shown(tags.partner));
    sumac_status status = mesh_select_sides(mesh, tags.tag, &pair->faces[0], &pair->counts[0]);
    if (!status) status = mesh_select_sides(mesh, tags.partner, &pair->faces[1], &pair->counts[1]);
    if (status) return status;
    const vec3 first = vec3_minus(lower_corner(mesh, pair, 1, true), lower_corner(mesh, pair, 0, true));
    status = try_shift(mesh, pair, first, links);
    if (status != SUMAC_ERROR_MESH) return status;
    const vec3 second = vec3_minus(lower_corner(mesh, pair, 1, false), lower_corner(mesh, pair, 0, false));
    status = try_shift(mesh, pair, second, links);
    if (status && status != SUMAC_ERROR_MEMORY)
        status = try_shift(mesh, pair, snap_to_corner(mesh, pair, second), links);
    /* The first guess gives the message. */
    return status && status != SUMAC_ERROR_MEMORY ? try_shift(mesh, pair, first, links) : status;
}

sumac_status periodic_check_names(named_pairs named)
{
    if (named.count < 0 || (named.count && !named.pairs))
        return FAIL(SUMAC_ERROR_ARGUMENT,
                    "n_periodic is %" PRId64 ", but `periodic` must list that many pairs", named.count);
    for (int64_t i = 0; i < named.count; i++)
        if (!named.pairs[i].tag || !named.pairs[i].partner)
            return FAIL(SUMAC_ERROR_ARGUMENT, "a periodic pair needs two tags, but one is NULL");
    return SUMAC_OK;
}

/* A tag is on all of a root's face or on none of it. */
static sumac_status add_tagged_pair(const sumac_mesh *mesh, sumac_periodic_pair tags, periodic_table *table)
{
    face_pair pair = {0};
    link_list links = {0};
    sumac_status status = periodic_match_tags(mesh, tags, &pair, &links);
    if (!status && links.count) status = periodic_table_add_pair(table, pair.map);
    for (int set = 0; set < 2; set++) {
        for (int64_t f = 0; !status && f < pair.counts[set]; f++) {
            const mesh_side root = {origin_of(mesh, pair.faces[set][f].cell).root,
                                    side_in_root(mesh, pair.faces[set][f])};
            status = periodic_table_add_face(table, (periodic_face){root, (int32_t)table->n_pairs - 1, set});
        }
        free(pair.faces[set]);
    }
    free(links.items);
    return status;
}

sumac_status sumac_mesh_make_periodic(const sumac_mesh *mesh, int64_t n_periodic,
                                      const sumac_periodic_pair *periodic, sumac_mesh **paired)
{
    periodic_table *table = NULL;
    sumac_mesh *made = NULL;
    sumac_status status = REQUIRE(paired);
    if (!status) status = REQUIRE(mesh);
    if (!status && mesh->part)
        status =
            FAIL(SUMAC_ERROR_ARGUMENT, "the mesh is a rank's part: make it periodic before partitioning it");
    if (!status) status = periodic_check_names((named_pairs){n_periodic, periodic});
    if (!status) status = ALLOCATE(table, 1);
    for (int64_t i = 0; !status && mesh->periodic && i < mesh->periodic->n_pairs; i++)
        status = periodic_table_add_pair(table, mesh->periodic->maps[i]);
    for (int64_t i = 0; !status && mesh->periodic && i < mesh->periodic->n_faces; i++)
        status = periodic_table_add_face(table, mesh->periodic->faces[i]);
    for (int64_t i = 0; !status && i < n_periodic; i++) status = add_tagged_pair(mesh, periodic[i], table);
    if (!status) status = mesh_extract(mesh, mesh->n_cells, NULL, &made);
    if (!status && mesh->mirrored) status = ALLOCATE(made->mirrored, mesh->n_cells);
    if (!status && mesh->mirrored)
        memcpy(made->mirrored, mesh->mirrored, mesh->n_cells * sizeof *mesh->mirrored);
    if (!status && table->n_pairs) {
        periodic_table_settle(table);
        periodic_table_release(made->periodic);
        made->periodic = periodic_table_retain(table);
    }
    periodic_table_release(table);
    if (status) sumac_mesh_destroy(made);
    if (paired) *paired = status ? NULL : made;
    return status;
}

sumac_status sumac_mesh_get_periodic(const sumac_mesh *mesh, int64_t position, sumac_periodic_info *info)
{
    periodic_face *faces = NULL;
    int64_t count = 0;
    sumac_status status = REQUIRE(mesh);
    const int64_t n_pairs = !status && mesh->periodic ? mesh->periodic->n_pairs : 0;
    if (!status && (position < 0 || position >= n_pairs))
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "position %" PRId64 " is out of range: the mesh has %" PRId64 " periodic pairs",
                      position, n_pairs);
    if (!status) status = periodic_list_faces(mesh, &faces, &count);
    sumac_periodic_info ours = {0};
    for (int64_t i = 0; i < count; i++)
        if (faces[i].pair == position) ++*(faces[i].is_image ? &ours.partner_faces : &ours.faces);
    free(faces);
    if (status) return info_refuse(info, status);
    const rigid_map *map = &mesh->periodic->maps[position];
    ours.is_translation = rigid_is_translation(map, 0);
    for (int k = 0; k < 9; k++) ours.matrix[k] = map->rows[k / 3].x[k % 3];
    for (int a = 0; a < 3; a++) ours.shift[a] = map->shift.x[a];
    return INFO_WRITE(info, ours);
}
