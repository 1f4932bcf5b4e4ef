/* Pairs the faces of two parts of the boundary, of which one is the other moved by a translation. */
#include "mesh/point_tree.h"

enum {
    CENTRE = 4, /* a face's places are its corners and this; place p of face f has the id PLACES f + p */
    PLACES = 5
};

typedef struct {
    const char *tag;
    int64_t n_faces;
    mesh_side *faces;
    vec3 lower; /* of the box around the corners, which a translation moves whatever the faces are */
    point_tree places;
} boundary_part;

typedef struct {
    const sumac_mesh *mesh;
    boundary_part parts[2];
} pairing;

static vec3 place_position(const sumac_mesh *mesh, mesh_side face, int place)
{
    if (place == CENTRE) return cell_span_middle(mesh, face.cell, span_of_side(mesh->dim, face.side));
    return vertex_position(mesh, vertices_of(mesh, face.cell)[side_corner(face.side, place)]);
}

static sumac_status load_part(const sumac_mesh *mesh, boundary_part *part)
{
    const int n = 1 << (mesh->dim - 1);
    point_tree *tree = &part->places;
    sumac_status status = mesh_select_sides(mesh, part->tag, &part->faces, &part->n_faces);
    if (!status) status = ALLOCATE(tree->points, part->n_faces * (n + 1));
    if (status) return status;
    bounds box = bounds_empty();
    for (int64_t f = 0; f < part->n_faces; f++) {
        if (!side_is_boundary(mesh, part->faces[f]))
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "the periodic tag \"%s\" is on a face of %s that does not lie in the boundary",
                        part->tag, cell_phrase(mesh, part->faces[f].cell).text);
        for (int k = 0; k <= n; k++) {
            const int place = k < n ? k : CENTRE;
            const vec3 position = place_position(mesh, part->faces[f], place);
            tree->points[tree->n_points++] = (tree_point){position, PLACES * f + place};
            if (place != CENTRE) bounds_include(&box, position);
        }
    }
    part->lower = box.lower;
    return point_tree_build(tree);
}

/** A face of one part, seen at the other. */
typedef struct {
    const sumac_mesh *mesh;
    const boundary_part *other;
    mesh_side face;
    vec3 shift;
    double tolerance;
    int64_t partner; /* among the other's faces, or -1 */
    mesh_link link;
    sumac_index finer; /* a cell of the other part whose face is a part of this one, or -1 */
} moved_face;

static bool lands_on(const moved_face *moved, vec3 position, vec3 target)
{
    return vec3_distance(vec3_add(position, 1, moved->shift), target) <= moved->tolerance;
}

/** The corner of another cell's face that corner k lands on, or -1. */
static int landing_corner(const moved_face *moved, int k, mesh_side face)
{
    const vec3 position = place_position(moved->mesh, moved->face, k);
    for (int other = 0; other < 1 << (moved->mesh->dim - 1); other++)
        if (lands_on(moved, position, place_position(moved->mesh, face, other)))
            return side_corner(face.side, other);
    return -1;
}

/** Node (i, j) of the face that runs through these corners. */
static vec3 face_node(const sumac_mesh *mesh, sumac_index cell, const uint8_t *corners, int i, int j)
{
    const int degree = mesh->geometry_degree, first = corner_node(degree, corners[0]);
    const int node = first + (i * (corner_node(degree, corners[1]) - first) +
                              j * (corner_node(degree, corners[2]) - first)) /
                                 degree;
    return vec3_load(mesh->dim,
                     mesh->curved_nodes + ((int64_t)cell * nodes_per_cell(mesh) + node) * mesh->dim);
}

static bool curved_nodes_land(const moved_face *moved, const mesh_link *link)
{
    const sumac_mesh *mesh = moved->mesh;
    for (int j = 0; j <= (mesh->dim == 3 ? mesh->geometry_degree : 0); j++)
        for (int i = 0; i <= mesh->geometry_degree; i++)
            if (!lands_on(moved, face_node(mesh, link->cell, link->corners, i, j),
                          face_node(mesh, link->source, link->source_corners, i, j)))
                return false;
    return true;
}

/** Both orders must go round the face the same way: corners that share an edge land on such corners. */
static bool keeps_edges(const mesh_link *link)
{
    for (int k = 0; k < 1 << link->dim; k++)
        for (int a = 0; a < link->dim; a++)
            if (span_dim(span_between(link->source_corners[k], link->source_corners[k ^ 1 << a])) != 1)
                return false;
    return true;
}

/** Visits the other part's places at the moved face's centre. */
static void try_place(const tree_point *point, void *context)
{
    moved_face *moved = context;
    const int dim = moved->mesh->dim, n = 1 << (dim - 1);
    const mesh_side face = moved->other->faces[point->id / PLACES];
    mesh_link link = {.cell = moved->face.cell, .source = face.cell, .dim = (uint8_t)(dim - 1)};
    int landed = 0;
    for (int k = 0; k < n; k++) {
        const int corner = landing_corner(moved, k, face);
        link.corners[k] = (uint8_t)side_corner(moved->face.side, k);
        link.source_corners[k] = (uint8_t)corner;
        landed += corner >= 0;
    }
    if (point->id % PLACES != CENTRE) {
        if (landed > 0) moved->finer = face.cell;
    } else if (landed == n && keeps_edges(&link) &&
               (!moved->mesh->curved_nodes || curved_nodes_land(moved, &link))) {
        moved->partner = point->id / PLACES;
        moved->link = link;
    }
}

static moved_face move_face(const pairing *pair, int from, int64_t face)
{
    const boundary_part *part = &pair->parts[from], *other = &pair->parts[!from];
    moved_face moved = {.mesh = pair->mesh,
                        .other = other,
                        .face = part->faces[face],
                        .shift = vec3_minus(other->lower, part->lower),
                        .partner = -1,
                        .finer = -1};
    const vec3 here = place_position(pair->mesh, moved.face, CENTRE), there = vec3_add(here, 1, moved.shift);
    moved.tolerance = same_place_tolerance(cell_thickness(pair->mesh, moved.face.cell),
                                           pair->mesh->rounding * (vec3_length(here) + vec3_length(there)));
    tree_region region = {.box = {there, there}};
    bounds_widen(&region.box, 0, moved.tolerance);
    point_tree_search(&other->places, &region, try_place, &moved);
    return moved;
}

/** Explains the face `lonely` of part `from`, unless a level jump shows on either part. */
static sumac_status refuse_pair(const pairing *pair, int from, int64_t lonely)
{
    const sumac_mesh *mesh = pair->mesh;
    const char *tag = pair->parts[from].tag, *other = pair->parts[!from].tag;
    for (int part = 0; part < 2; part++)
        for (int64_t face = 0; face < pair->parts[part].n_faces; face++) {
            const moved_face moved = move_face(pair, part, face);
            if (moved.partner < 0 && moved.finer >= 0)
                return FAIL(
                    SUMAC_ERROR_UNSUPPORTED,
                    "the periodic faces \"%s\" and \"%s\" do not match: there is a level jump between %s "
                    "and %s. Refine both sides alike",
                    tag, other, cell_phrase(mesh, moved.face.cell).text, cell_phrase(mesh, moved.finer).text);
        }
    const moved_face moved = move_face(pair, from, lonely);
    return FAIL(
        SUMAC_ERROR_MESH,
        "the periodic faces \"%s\" and \"%s\" do not match: the face of %s has no partner of its own under "
        "the translation by %s",
        tag, other, cell_phrase(mesh, moved.face.cell).text, point_phrase(mesh->dim, moved.shift).text);
}

static sumac_status link_faces(const pairing *pair, mesh_link *links)
{
    const boundary_part *source = &pair->parts[0], *part = &pair->parts[1];
    bool *taken = NULL;
    sumac_status status = ALLOCATE(taken, source->n_faces);
    for (int64_t face = 0; !status && face < part->n_faces; face++) {
        const moved_face moved = move_face(pair, 1, face);
        if (moved.partner < 0 || taken[moved.partner]) {
            status = refuse_pair(pair, 1, face);
        } else if (face_of(pair->mesh, moved.face) == face_of(pair->mesh, source->faces[moved.partner])) {
            status =
                FAIL(SUMAC_ERROR_ARGUMENT, "the periodic tags \"%s\" and \"%s\" are on the same face of %s",
                     source->tag, part->tag, cell_phrase(pair->mesh, moved.face.cell).text);
        } else {
            taken[moved.partner] = true;
            links[face] = moved.link;
        }
    }
    for (int64_t face = 0; !status && face < source->n_faces; face++)
        if (!taken[face]) status = refuse_pair(pair, 0, face);
    free(taken);
    return status;
}

sumac_status mesh_match_periodic(const sumac_mesh *mesh, const char *source_tag, const char *tag,
                                 mesh_link **links, int64_t *count)
{
    pairing pair = {.mesh = mesh, .parts = {{.tag = source_tag}, {.tag = tag}}};
    mesh_link *made = NULL;
    sumac_status status = REQUIRE(source_tag);
    if (!status) status = REQUIRE(tag);
    for (int part = 0; !status && part < 2; part++) status = load_part(mesh, &pair.parts[part]);
    if (!status) status = ALLOCATE(made, pair.parts[1].n_faces);
    if (!status) status = link_faces(&pair, made);
    for (int part = 0; part < 2; part++) {
        free(pair.parts[part].faces);
        point_tree_free(&pair.parts[part].places);
    }
    if (status) free(made);
    *links = status ? NULL : made;
    *count = status ? 0 : pair.parts[1].n_faces;
    return status;
}
