/* Whether the several positions of an unknown are periodic images of each other.
 *
 * An application names no pairs, so the map is the evidence. Each position must lie on an exposed face, which
 * no other cell covers. It is then the image of another position if exposed faces at the two have the same
 * unknowns.
 *
 * The cells of one process may also meet their images at just an edge or a vertex, and their periodic faces
 * may be elsewhere. The boundary then has a kink where the cells of other processes are missing: at both
 * positions, or at one if faces at the two are opposite. */
#include "core/integers.h"
#include "mesh/point_tree.h"
#include "space/tensor/application/checks.h"

enum {
    MOST_POSITIONS = 64
};

typedef struct {
    vec3 centre; /* of the coarse face if it hangs */
    vec3 normal; /* outward, of length 1 */
    double tolerance;
} face_geometry;

typedef struct {
    face_geometry geometry;
    mesh_side side;
    uint64_t unknowns; /* a hash of those at its corners, in any order */
    int position;
} exposed_face;

/* The arrays are owned. All from `n_positions` on are of one unknown at a time. */
typedef struct {
    const sumac_space *space;
    mesh_side *sides;    /* the mesh's boundary faces */
    point_tree boundary; /* their centres */
    bool has_pairs;      /* some exposed faces have the same unknowns */
    int n_positions;
    const corner_use *positions[MOST_POSITIONS];
    int64_t n_faces, capacity;
    exposed_face *faces;
} periodic_check;

static face_geometry geometry_of(const sumac_space *space, mesh_side side)
{
    const sumac_mesh *mesh = space->mesh;
    const sumac_index *vertices = vertices_of(mesh, side.cell);
    const int n = 1 << (mesh->dim - 1), axis = side.side / 2;
    vec3 corners[4] = {0}, outward = {{0}};
    face_geometry geometry = {0};
    for (int k = 0; k < n; k++) {
        const int corner = side_corner(side.side, k);
        corners[k] = vertex_position(mesh, vertices[corner]);
        geometry.centre = vec3_add(geometry.centre, 1.0 / n, corners[k]);
        outward = vec3_add(outward, 1.0 / n,
                           vec3_minus(corners[k], vertex_position(mesh, vertices[corner ^ 1 << axis])));
    }
    const vec3 across = n == 4 ? vec3_minus(corners[2], corners[1]) : (vec3){{0, 0, 1}};
    geometry.normal =
        vec3_unit(vec3_cross(vec3_unit(vec3_minus(corners[n - 1], corners[0])), vec3_unit(across)));
    const double depth = vec3_dot(geometry.normal, outward);
    geometry.normal = vec3_scale(copysign(1, depth), geometry.normal);
    geometry.tolerance = fmin(fabs(depth), fmin(vec3_distance(corners[0], corners[1]),
                                                vec3_distance(corners[0], corners[n / 2]))) /
                         8;

    const unsigned mask = space_cell_mask(space, side.cell);
    const int shared = parent_corner_of(mask);
    if (mask & SUMAC_MASK_FACE(axis) && (shared >> axis & 1) == side.side % 2)
        geometry.centre = vertex_position(mesh, vertices[shared ^ span_of_side(mesh->dim, side.side).axes]);
    return geometry;
}

/* Whether two faces lie against each other once the first is moved by `shift`. */
static bool faces_meet(const face_geometry *a, vec3 shift, const face_geometry *b)
{
    return vec3_dot(a->normal, b->normal) < -0.5 &&
           vec3_distance(vec3_add(a->centre, 1, shift), b->centre) <= fmin(a->tolerance, b->tolerance);
}

static sumac_status list_boundary(periodic_check *work)
{
    point_tree *tree = &work->boundary;
    int64_t count = 0;
    sumac_status status = mesh_select_sides(work->space->mesh, NULL, &work->sides, &count);
    if (!status) status = ALLOCATE(tree->points, count);
    for (int64_t i = 0; i < count && !status; i++)
        tree->points[tree->n_points++] = (tree_point){geometry_of(work->space, work->sides[i]).centre, i};
    return status ? status : point_tree_build(tree);
}

typedef struct {
    const periodic_check *work;
    const face_geometry *face;
    bool covered;
} cover_search;

static void note_cover(const tree_point *point, void *context)
{
    cover_search *search = context;
    const face_geometry other = geometry_of(search->work->space, search->work->sides[point->id]);
    search->covered |= faces_meet(search->face, (vec3){{0}}, &other);
}

/* Where cells share no points, each face is in the mesh's boundary. */
static bool is_exposed(const periodic_check *work, mesh_side side, face_geometry *geometry)
{
    if (!side_is_boundary(work->space->mesh, side)) return false;
    *geometry = geometry_of(work->space, side);
    cover_search search = {work, geometry, false};
    point_tree_search_near(&work->boundary, geometry->centre, geometry->tolerance, note_cover, &search);
    return !search.covered;
}

static sumac_status add_exposed_faces(periodic_check *work, const corner_use *use, int position)
{
    const sumac_space *space = work->space;
    sumac_status status = SUMAC_OK;
    for (int a = 0; a < space->mesh->dim && !status; a++) {
        exposed_face face = {.side = {use->cell, 2 * a + (use->corner >> a & 1)}, .position = position};
        if (!is_exposed(work, face.side, &face.geometry)) continue;
        for (int k = 0; k < 1 << (space->mesh->dim - 1); k++) {
            const int node = corner_node(space->degree, side_corner(face.side.side, k));
            face.unknowns += bits_mix((uint64_t)space_unknown(space, use->cell, use->component, node) + 1);
        }
        status = RESERVE(work->faces, work->capacity, work->n_faces + 1);
        if (!status) work->faces[work->n_faces++] = face;
    }
    return status;
}

/* Whether the exposed faces at a position meet at an angle. */
static bool is_kinked(const periodic_check *work, int position)
{
    const exposed_face *first = NULL;
    bool kinked = false;
    for (const exposed_face *face = work->faces; face < work->faces + work->n_faces; face++) {
        if (face->position != position) continue;
        if (!first) first = face;
        kinked |= vec3_dot(first->geometry.normal, face->geometry.normal) < 0.95;
    }
    return kinked;
}

/* Whether the face's cell has a corner at the point. */
static bool cell_reaches(const sumac_mesh *mesh, const exposed_face *face, vec3 point)
{
    bool reaches = false;
    for (int corner = 0; corner < 1 << mesh->dim; corner++)
        reaches |= vec3_distance(vertex_position(mesh, vertices_of(mesh, face->side.cell)[corner]), point) <=
                   face->geometry.tolerance;
    return reaches;
}

/* In a map that has shown no periodic faces, it counts against the positions if faces that the shift takes
 * onto each other have different unknowns, or if one cell reaches both. Several rotations can join such
 * positions. */
static bool are_images(periodic_check *work, int first, int second)
{
    const sumac_mesh *mesh = work->space->mesh;
    const vec3 from = work->positions[first]->position, to = work->positions[second]->position;
    const exposed_face *end = work->faces + work->n_faces;
    const vec3 shift = vec3_minus(to, from);
    const int kinks = is_kinked(work, first) + is_kinked(work, second);
    bool opposite = false, unjoined = false;
    for (const exposed_face *a = work->faces; a < end; a++)
        for (const exposed_face *b = work->faces; b < end && a->position == first; b++) {
            if (b->position != second || (a->side.cell == b->side.cell && a->side.side == b->side.side))
                continue;
            work->has_pairs |= a->unknowns == b->unknowns;
            if (a->unknowns == b->unknowns) return true;
            opposite |= vec3_dot(a->geometry.normal, b->geometry.normal) < -0.9;
            const bool is_across = fabs(vec3_dot(a->geometry.normal, vec3_unit(shift))) > 0.9;
            unjoined |= ((is_across || kinks < 2) && faces_meet(&a->geometry, shift, &b->geometry)) ||
                        cell_reaches(mesh, a, to) || cell_reaches(mesh, b, from);
        }
    return (!unjoined || work->has_pairs) && kinks + opposite >= 2;
}

static sumac_status refuse(const sumac_space *space, const corner_use *use, const corner_use *other)
{
    const sumac_mesh *mesh = space->mesh;
    return FAIL(SUMAC_ERROR_ARGUMENT,
                "%s has the unknown %d at %s, and %s has it at %s, but these are not matching nodes of "
                "periodic sides: " TENSOR_ORDER_ADVICE "%s",
                cell_phrase(mesh, use->cell).text, use->unknown, point_phrase(mesh->dim, use->position).text,
                cell_phrase(mesh, other->cell).text, point_phrase(mesh->dim, other->position).text,
                space->masks ? ", and the masks must say what hangs" : "");
}

/* Whether the coarse cell or a sibling that would have the parent's corner may be another process's, or lie
 * beyond a periodic side. */
static bool lacks_neighbour(const periodic_check *work, const corner_use *use)
{
    const unsigned mask = work->space->masks[use->cell];
    const int toward_siblings = use->corner ^ parent_corner_of(mask);
    face_geometry geometry;
    bool lacks = false;
    for (int a = 0; a < work->space->mesh->dim && !lacks; a++)
        if (toward_siblings >> a & 1 || mask & SUMAC_MASK_FACE(a))
            lacks = is_exposed(work, (mesh_side){use->cell, 2 * a + (use->corner >> a & 1)}, &geometry);
    return lacks;
}

static sumac_status check_unknown(periodic_check *work, const corner_use *uses, int64_t count)
{
    sumac_status status = SUMAC_OK;
    work->n_faces = work->n_positions = 0;
    for (const corner_use *use = uses; use < uses + count && !status; use++) {
        int position = 0;
        while (position < work->n_positions && !corner_uses_coincide(use, work->positions[position]))
            position++;
        const bool is_new = position == work->n_positions;
        if (is_new && (use->hangs ? position && !lacks_neighbour(work, use) : position == MOST_POSITIONS))
            return refuse(work->space, use, uses);
        if (use->hangs) continue;
        if (is_new) work->positions[work->n_positions++] = use;
        status = add_exposed_faces(work, use, position);
    }
    for (int first = 0; first < work->n_positions && work->n_positions > 1 && !status; first++) {
        bool has_image = false;
        for (int second = 0; second < work->n_positions && !has_image; second++)
            has_image = second != first && are_images(work, first, second);
        if (!has_image) status = refuse(work->space, work->positions[first], work->positions[!first]);
    }
    return status;
}

/* Goes on after a refusal until it has seen a pair, which may overturn it. */
static sumac_status check_unknowns(periodic_check *work, const corner_use *uses, int64_t count)
{
    sumac_status status = SUMAC_OK;
    for (int64_t first = 0, end = 0;
         first < count && (!status || (status == SUMAC_ERROR_ARGUMENT && !work->has_pairs)); first = end) {
        while (end < count && uses[end].unknown == uses[first].unknown) end++;
        const sumac_status own = check_unknown(work, uses + first, end - first);
        if (own) status = own;
    }
    return status;
}

sumac_status application_check_periodic(const sumac_space *space, const corner_use *uses, int64_t count)
{
    periodic_check work = {.space = space};
    sumac_status status = list_boundary(&work);
    if (!status) status = check_unknowns(&work, uses, count);
    if (status == SUMAC_ERROR_ARGUMENT && work.has_pairs) status = check_unknowns(&work, uses, count);
    point_tree_free(&work.boundary);
    free(work.sides);
    free(work.faces);
    return status;
}
