#include "mesh/bodies/coincident.h"

#include <string.h>

#include "core/integers.h"
#include "core/threads.h"
#include "mesh/digits.h"
#include "core/key_table.h"

/** The least height of the parallelepiped that the means of a cell's parallel edges span. Unlike
 *  cell_thickness, it is not zero in a cell with a straight angle. */
static double mean_thickness(const sumac_mesh *mesh, sumac_index cell)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    const vec3 origin = vertex_position(mesh, vertices[0]);
    const double weight = 1.0 / corners_per_face(mesh);
    jacobian mean = {.column[2].x[2] = mesh->dim == 2};
    for (int k = 1; k < 1 << mesh->dim; k++) {
        const vec3 corner = vec3_minus(vertex_position(mesh, vertices[k]), origin);
        for (int a = 0; a < mesh->dim; a++)
            mean.column[a] = vec3_add(mean.column[a], k >> a & 1 ? weight : -weight, corner);
    }
    const jacobian dual = jacobian_dual(&mean);
    double steepest = 0;
    for (int a = 0; a < mesh->dim; a++) steepest = fmax(steepest, vec3_length(dual.column[a]));
    return steepest > 0 ? 1 / steepest : 0;
}

static void load_corners(const sumac_mesh *mesh, mesh_side side, vec3 corners[4])
{
    for (int k = 0; k < corners_per_face(mesh); k++)
        corners[k] = vertex_position(mesh, side_vertex(mesh, side, k));
}

static vec3 mean_of(const vec3 *points, int n)
{
    vec3 sum = {{0}};
    for (int k = 1; k < n; k++) sum = vec3_add(sum, 1, vec3_minus(points[k], points[0]));
    return vec3_add(points[0], 1.0 / n, sum);
}

vec3 side_outward_normal(const sumac_mesh *mesh, mesh_side side)
{
    vec3 c[4] = {{{0}}};
    load_corners(mesh, side, c);
    const vec3 normal = mesh->dim == 3 ? vec3_cross(vec3_minus(c[3], c[0]), vec3_minus(c[2], c[1]))
                                       : vec3_cross(vec3_minus(c[1], c[0]), (vec3){{0, 0, 1}});
    return vec3_scale((side.side & 1) != (side.side / 2 == 1) ? 1 : -1, normal);
}

static open_face describe_face(const sumac_mesh *mesh, mesh_side side, double thickness)
{
    const int n = corners_per_face(mesh);
    vec3 corners[4] = {{{0}}};
    load_corners(mesh, side, corners);
    double square = thickness * thickness;
    for (int k = 0; k < n; k++) {
        const vec3 edge = vec3_minus(corners[k ^ k >> 1], corners[(k + 1) % n ^ (k + 1) % n >> 1]);
        if (vec3_dot(edge, edge) < square) square = vec3_dot(edge, edge);
    }
    return (open_face){.side = side, .thickness = sqrt(square), .partner = -1};
}

static sumac_status list_faces(open_faces *all)
{
    const sumac_mesh *mesh = all->mesh;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        all->count += __builtin_popcount(mesh->boundary_sides[cell]);
    const sumac_status status = ALLOCATE(all->faces, all->count);
    int64_t index = 0;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        const double thickness = mesh->boundary_sides[cell] ? mean_thickness(mesh, cell) : 0;
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++)
            if (side_is_boundary(mesh, side)) all->faces[index++] = describe_face(mesh, side, thickness);
    }
    return status;
}

typedef struct {
    const open_faces *all;
    const open_face *face;
    bool whole;
    double noise;
    vec3 corners[4]; /* that are wanted */
    face_match found;
} matcher;

static inline bool are_within(vec3 a, vec3 b, double distance)
{
    const vec3 step = vec3_minus(a, b);
    return vec3_dot(step, step) <= distance * distance;
}

static bool find_corners(const matcher *m, mesh_side other, double tolerance, sumac_index vertices[4])
{
    const sumac_mesh *mesh = m->all->mesh;
    const int n = corners_per_face(mesh);
    vec3 theirs[4] = {{{0}}};
    load_corners(mesh, other, theirs);
    for (int k = 0; k < n; k++) {
        int j = 0;
        while (j < n && !are_within(m->corners[k], theirs[j], tolerance)) j++;
        if (j == n) return false;
        vertices[k] = side_vertex(mesh, other, j);
    }
    return true;
}

/** Curved faces with their corners at the same places can still have a gap between them. */
static bool middles_meet(const sumac_mesh *mesh, mesh_side a, mesh_side b, double tolerance)
{
    return !mesh->curved_nodes ||
           vec3_distance(cell_span_middle(mesh, a.cell, span_of_side(mesh->dim, a.side)),
                         cell_span_middle(mesh, b.cell, span_of_side(mesh->dim, b.side))) <= tolerance;
}

static void visit_centre(const tree_point *point, void *context)
{
    matcher *m = context;
    const sumac_mesh *mesh = m->all->mesh;
    const open_face *other = &m->all->faces[point->id];
    if (other == m->face) return;
    const double tolerance = same_place_tolerance(fmin(m->face->thickness, other->thickness), m->noise);
    sumac_index vertices[4] = {0};
    if (!find_corners(m, other->side, tolerance, vertices)) return;
    if (m->whole && !middles_meet(mesh, m->face->side, other->side, tolerance)) return;
    if (vec3_dot(side_outward_normal(mesh, m->face->side), side_outward_normal(mesh, other->side)) > 0) {
        m->found.copy = point->id;
        return;
    }
    m->found.face = point->id;
    memcpy(m->found.vertices, vertices, sizeof vertices);
}

face_match open_face_match(const open_faces *all, int64_t face, int piece)
{
    const sumac_mesh *mesh = all->mesh;
    const mesh_side side = all->faces[face].side;
    const int n = corners_per_face(mesh);
    matcher m = {all, &all->faces[face], piece == WHOLE_FACE, open_face_noise(all, &all->faces[face]),
                 .found = {.face = -1, .copy = -1}};
    load_corners(mesh, side, m.corners);
    for (int k = 0; !m.whole && k < n; k++)
        if (k != piece)
            m.corners[k] = cell_span_middle(
                mesh, side.cell, span_between(side_corner(side.side, piece), side_corner(side.side, k)));
    if (m.whole && m.face->pairing == FACE_TWINNED) {
        visit_centre(&(tree_point){.id = m.face->partner}, &m);
        return m.found;
    }
    const vec3 centre = mean_of(m.corners, n);
    tree_region region = {.box = {centre, centre}};
    bounds_widen(&region.box, 0, same_place_tolerance(m.face->thickness, m.noise));
    point_tree_search(&all->centres, &region, visit_centre, &m);
    return m.found;
}

/** The same for faces whose corners have the same bits, in any order. */
static int64_t hash_of_corners(const sumac_mesh *mesh, mesh_side side)
{
    uint64_t sum = 0;
    for (int k = 0; k < corners_per_face(mesh); k++) {
        uint64_t bits[3];
        const vec3 corner = vertex_position(mesh, side_vertex(mesh, side, k));
        memcpy(bits, corner.x, sizeof bits);
        sum += bits_mix(bits[0] + bits_mix(bits[1] + bits_mix(bits[2])));
    }
    return (int64_t)sum;
}

/** `a` is the first face with the hash of `b`. */
static void compare_faces(open_faces *all, int64_t a, int64_t b)
{
    open_face *first = &all->faces[a], *second = &all->faces[b];
    matcher m = {all, first, true, open_face_noise(all, first), .found = {.face = -1, .copy = -1}};
    load_corners(all->mesh, first->side, m.corners);
    visit_centre(&(tree_point){.id = b}, &m);
    if (m.found.face == b && first->pairing == FACE_ALONE) {
        first->pairing = second->pairing = FACE_TWINNED;
        first->partner = b;
        second->partner = a;
    } else if (m.found.face == b || m.found.copy == b) {
        second->pairing = FACE_REPEATED;
        if (all->copies[0] >= 0) return;
        all->copies[0] = m.found.copy == b ? a : first->partner;
        all->copies[1] = b;
    }
}

/** In a mesh whose cells share no vertices nearly all faces are such twins, and a table is faster than a
 * tree. */
static sumac_status pair_exact_twins(open_faces *all)
{
    key_table hashes = {.width = 1};
    int64_t *first_faces = NULL; /* of each hash */
    sumac_status status = ALLOCATE(first_faces, all->count);
    if (!status) status = key_table_reserve(&hashes, all->count);
    for (int64_t face = 0; !status && face < all->count; face++) {
        const int64_t hash = hash_of_corners(all->mesh, all->faces[face].side), known = hashes.count;
        int64_t number = known;
        status = key_table_insert(&hashes, &hash, &number);
        if (number == known)
            first_faces[number] = face;
        else
            compare_faces(all, first_faces[number], face);
    }
    free(first_faces);
    key_table_free(&hashes);
    return status;
}

static sumac_status build_tree(open_faces *all)
{
    point_tree *tree = &all->centres;
    int64_t count = 0;
    for (int64_t face = 0; face < all->count; face++) count += all->faces[face].pairing == FACE_ALONE;
    const sumac_status status = ALLOCATE(tree->points, count);
    for (int64_t face = 0; !status && face < all->count; face++) {
        if (all->faces[face].pairing != FACE_ALONE) continue;
        vec3 corners[4] = {{{0}}};
        load_corners(all->mesh, all->faces[face].side, corners);
        tree->points[tree->n_points++] = (tree_point){mean_of(corners, corners_per_face(all->mesh)), face};
    }
    return status ? status : point_tree_build(tree);
}

/** Returns a copy of the face, or -1. */
static int64_t pair_face(open_faces *all, int64_t index)
{
    open_face *face = &all->faces[index];
    const face_match whole = open_face_match(all, index, WHOLE_FACE);
    bool covered = whole.face < 0, shared = true;
    face->partner = whole.face;
    for (int piece = 0; covered && piece < corners_per_face(all->mesh); piece++) {
        const face_match fine = open_face_match(all, index, piece);
        covered = fine.face >= 0;
        shared = shared && fine.vertices[piece] == side_vertex(all->mesh, face->side, piece);
        if (piece == 0) face->partner = fine.face;
    }
    face->pairing = whole.face >= 0 ? FACE_TWINNED : covered ? FACE_COARSE : FACE_ALONE;
    face->hangs = covered && shared;
    return whole.copy;
}

static void pair_faces(open_faces *all)
{
    int64_t copied = INT64_MAX;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = all->centres.n_points > MESH_PARALLEL_MINIMUM;
    /* In the order of the tree, so that each search finds the nodes of the last one in the cache. */
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : copied) num_threads(threads_if(large))
    for (int64_t i = 0; i < all->centres.n_points; i++) {
        const int64_t face = all->centres.points[i].id;
        if (pair_face(all, face) >= 0 && face < copied) copied = face;
    }
    if (copied == INT64_MAX) return;
    all->copies[0] = copied;
    all->faces[copied].pairing = FACE_ALONE;
    all->copies[1] = pair_face(all, copied);
}

static void count_pairs(open_faces *all)
{
    const int n = corners_per_face(all->mesh);
    int64_t twinned = 0, first = -1;
    for (int64_t index = 0; index < all->count; index++) {
        const open_face *face = &all->faces[index];
        const bool coarse = face->pairing == FACE_COARSE;
        for (int piece = 0; coarse && piece < n; piece++) {
            open_face *fine = &all->faces[open_face_match(all, index, piece).face];
            if (fine->pairing == FACE_ALONE) fine->pairing = FACE_FINE;
        }
        twinned += face->pairing == FACE_TWINNED;
        if (coarse && !face->hangs) all->n_pairs += n;
        if (first < 0 && twinned + all->n_pairs > 0) first = index;
    }
    all->n_pairs += divide_up(twinned, 2);
    all->first_pair = first;
}

sumac_status open_faces_create(const sumac_mesh *mesh, open_faces *all)
{
    *all = (open_faces){.mesh = mesh,
                        .decimal_noise = mesh_decimal_noise(mesh, ROUND_DIGITS),
                        .short_noise = mesh_decimal_noise(mesh, 1),
                        .copies = {-1, -1}};
    sumac_status status = list_faces(all);
    if (!status) status = pair_exact_twins(all);
    if (!status) status = build_tree(all);
    if (!status) pair_faces(all);
    if (!status) count_pairs(all);
    return status;
}

void open_faces_free(open_faces *all)
{
    free(all->faces);
    point_tree_free(&all->centres);
    *all = (open_faces){0};
}
