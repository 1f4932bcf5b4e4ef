#include "mesh/bodies/coincident.h"

#include <string.h>

#include "core/integers.h"
#include "core/key_table.h"
#include "core/threads.h"
#include "mesh/digits.h"

/** The least height of a cell, by the Jacobian at its centre. Unlike cell_thickness, it is not zero in a cell
 *  with a straight angle. */
static double mean_thickness(const sumac_mesh *mesh, sumac_index cell)
{
    const reference_cell *shape = mesh_shape_of(mesh, cell);
    cell_map map;
    jacobian slopes;
    cell_map_load(mesh, cell, &map);
    cell_map_evaluate(&map, shape_centre(shape), &slopes);
    const jacobian inverse = jacobian_dual(&slopes);
    double least = INFINITY;
    for (int side = 0; side < shape_sides(shape); side++)
        least = fmin(least, height_over_side(shape, side, &inverse));
    return isfinite(least) ? least : 0;
}

static sumac_status list_faces(open_faces *all)
{
    const sumac_mesh *mesh = all->mesh;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        all->count += __builtin_popcount(mesh->boundary_sides[cell]);
    const sumac_status status = ALLOCATE(all->faces, all->count);
    int64_t index = 0;
    if (status) return status;
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++)
            if (side_is_boundary(mesh, side)) all->faces[index++] = (open_face){side, .partner = -1};
#pragma omp parallel for num_threads(threads_if(all->count > MESH_PARALLEL_MINIMUM))
    for (int64_t i = 0; i < all->count; i++) {
        open_face *face = &all->faces[i];
        const facet corners = side_facet(mesh, face->side);
        face->thickness = fmin(mean_thickness(mesh, face->side.cell), facet_shortest_edge(&corners));
    }
    return SUMAC_OK;
}

typedef struct {
    const open_faces *all;
    const open_face *face;
    bool whole;
    double noise;
    facet wanted;
    face_match found;
} matcher;

static matcher matcher_for(const open_faces *all, int64_t face, int piece)
{
    const facet wanted = side_piece_facet(all->mesh, all->faces[face].side, piece);
    return (matcher){all,    &all->faces[face],       piece == WHOLE_FACE, open_face_noise(all, &wanted),
                     wanted, {.face = -1, .copy = -1}};
}

static void visit_centre(const tree_point *point, void *context)
{
    matcher *m = context;
    const sumac_mesh *mesh = m->all->mesh;
    const open_face *other = &m->all->faces[point->id];
    const mesh_side side = m->face->side;
    if (other == m->face) return;
    const double tolerance = same_place_tolerance(fmin(m->face->thickness, other->thickness), m->noise);
    const facet theirs = side_facet(mesh, other->side);
    sumac_index order[MAX_SIDE_CORNERS] = {0}, vertices[MAX_SIDE_CORNERS];
    if (!facets_coincide(&m->wanted, &theirs, tolerance, order)) return;
    /* Curved faces with their corners at the same places can still have a gap between them. */
    if (m->whole && (curved_nodes_of(mesh, side.cell) || curved_nodes_of(mesh, other->side.cell)) &&
        vec3_distance(side_middle(mesh, side), side_middle(mesh, other->side)) > tolerance)
        return;
    if (vec3_dot(side_outward_normal(mesh, side), side_outward_normal(mesh, other->side)) > 0) {
        m->found.copy = point->id;
        return;
    }
    m->found.face = point->id;
    side_vertices(mesh, other->side, vertices);
    for (int k = 0; k < theirs.count; k++) m->found.vertices[k] = vertices[order[k]];
}

face_match open_face_match(const open_faces *all, int64_t face, int piece)
{
    matcher m = matcher_for(all, face, piece);
    if (m.whole && m.face->pairing == FACE_TWINNED)
        visit_centre(&(tree_point){.id = m.face->partner}, &m);
    else
        point_tree_search_near(&all->centres, facet_centre(&m.wanted),
                               same_place_tolerance(m.face->thickness, m.noise), visit_centre, &m);
    return m.found;
}

/** The same for faces whose corners have the same bits, in any order. */
static int64_t hash_of_corners(const sumac_mesh *mesh, mesh_side side)
{
    const facet face = side_facet(mesh, side);
    uint64_t sum = 0;
    for (int k = 0; k < face.count; k++) {
        uint64_t bits[3];
        memcpy(bits, face.corners[k].x, sizeof bits);
        sum += bits_mix(bits[0] + bits_mix(bits[1] + bits_mix(bits[2])));
    }
    return (int64_t)sum;
}

/** `a` is the first face with the hash of `b`. */
static void compare_faces(open_faces *all, int64_t a, int64_t b)
{
    open_face *first = &all->faces[a], *second = &all->faces[b];
    matcher m = matcher_for(all, a, WHOLE_FACE);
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

/** Pairs the faces whose corners have the same bits. In a mesh whose cells share no vertices that is nearly
 * all of them, and a hash table is faster than the tree. */
static sumac_status pair_exact_twins(open_faces *all)
{
    key_table hashes = {.width = 1};
    int64_t *first_faces = NULL; /* of each hash; until that overwrites it, the hash of each face */
    sumac_status status = ALLOCATE(first_faces, all->count);
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(all->count > MESH_PARALLEL_MINIMUM))
    for (int64_t face = 0; face < all->count; face++)
        first_faces[face] = hash_of_corners(all->mesh, all->faces[face].side);
    status = key_table_reserve(&hashes, all->count);
    for (int64_t face = 0; !status && face < all->count; face++) {
        const int64_t hash = first_faces[face], known = hashes.count;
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

/** Makes a face coarse if another lies on each of these pieces. */
static void try_pieces(open_faces *all, int64_t index, int first, int end)
{
    open_face *face = &all->faces[index];
    sumac_index vertices[MAX_SIDE_CORNERS];
    const int n = side_vertices(all->mesh, face->side, vertices);
    bool shared = first == 0;
    int64_t partner = -1;
    for (int piece = first; piece < end; piece++) {
        const face_match fine = open_face_match(all, index, piece);
        if (fine.face < 0) return;
        if (piece < n) shared = shared && fine.vertices[piece] == vertices[piece];
        if (piece == first) partner = fine.face;
    }
    face->pairing = FACE_COARSE;
    face->partner = partner;
    face->first_piece = (uint8_t)first;
    face->end_piece = (uint8_t)end;
    face->hangs = shared;
}

/** Returns a face at the same place whose cell lies on the same side, or -1. */
static int64_t pair_face(open_faces *all, int64_t index)
{
    const sumac_mesh *mesh = all->mesh;
    open_face *face = &all->faces[index];
    const face_match whole = open_face_match(all, index, WHOLE_FACE);
    face->partner = whole.face;
    face->pairing = whole.face >= 0 ? FACE_TWINNED : FACE_ALONE;
    const reference_cell *shape = side_entity(mesh, face->side)->shape;
    const int n_pieces = shape_corners(shape) + (shape == &reference_triangle); /* see side_piece */
    if (face->pairing == FACE_ALONE) try_pieces(all, index, 0, n_pieces);
    const bool may_meet_triangles = shape == &reference_quadrilateral && !mesh_is_tensor(mesh);
    for (int half = FIRST_HALF; may_meet_triangles && face->pairing == FACE_ALONE && half < END_OF_HALVES;
         half += 2)
        try_pieces(all, index, half, half + 2);
    return whole.copy;
}

/** Pairs the other faces through a tree of their centres. */
static sumac_status pair_faces(open_faces *all)
{
    point_tree *tree = &all->centres;
    int64_t count = 0, copied = INT64_MAX;
    for (int64_t face = 0; face < all->count; face++) count += all->faces[face].pairing == FACE_ALONE;
    sumac_status status = ALLOCATE(tree->points, count);
    if (status) return status;
    for (int64_t face = 0; face < all->count; face++)
        if (all->faces[face].pairing == FACE_ALONE) tree->points[tree->n_points++].id = face;
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): it does not see the use in the pragma
    const bool large = count > MESH_PARALLEL_MINIMUM;
#pragma omp parallel for num_threads(threads_if(large))
    for (int64_t i = 0; i < count; i++) {
        const facet corners = side_facet(all->mesh, all->faces[tree->points[i].id].side);
        tree->points[i].position = facet_centre(&corners);
    }
    status = point_tree_build(tree);
    if (status) return status;
        /* In the order of the tree, so that each search finds the nodes of the last one in the cache. */
#pragma omp parallel for schedule(dynamic, 1024) reduction(min : copied) num_threads(threads_if(large))
    for (int64_t i = 0; i < count; i++) {
        const int64_t face = tree->points[i].id;
        if (pair_face(all, face) >= 0 && face < copied) copied = face;
    }
    if (copied == INT64_MAX) return SUMAC_OK;
    all->copies[0] = copied;
    all->faces[copied].pairing = FACE_ALONE;
    all->copies[1] = pair_face(all, copied);
    return SUMAC_OK;
}

static void count_pairs(open_faces *all)
{
    int64_t twinned = 0;
    for (int64_t index = 0; index < all->count; index++) {
        const open_face *face = &all->faces[index];
        for (int piece = face->first_piece; piece < face->end_piece; piece++) {
            open_face *fine = &all->faces[open_face_match(all, index, piece).face];
            if (fine->pairing == FACE_ALONE) fine->pairing = FACE_FINE;
        }
        twinned += face->pairing == FACE_TWINNED;
        if (!face->hangs) all->n_pairs += face->end_piece - face->first_piece;
        if (twinned + all->n_pairs == 0) all->first_pair = index + 1;
    }
    all->n_pairs += divide_up(twinned, 2);
}

sumac_status open_faces_create(const sumac_mesh *mesh, open_faces *all)
{
    *all = (open_faces){.mesh = mesh,
                        .decimal_noise = mesh_decimal_noise(mesh, ROUND_DIGITS),
                        .short_noise = mesh_decimal_noise(mesh, 1),
                        .copies = {-1, -1}};
    sumac_status status = list_faces(all);
    if (!status) status = pair_exact_twins(all);
    if (!status) status = pair_faces(all);
    if (!status) count_pairs(all);
    return status;
}

void open_faces_free(open_faces *all)
{
    free(all->faces);
    point_tree_free(&all->centres);
}
