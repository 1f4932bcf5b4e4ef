/* How far the true surface may lie from each open face.
 *
 * The facets of a hole are chords, which cut off a part of the hole. A shaft that fills the hole with other
 * facets therefore reaches into the cells around it. A chord of width w whose neighbours bend away by the
 * angle t lies w t / 8 from its arc, and up to w t / 4 if they are narrower. The chords of a convex surface
 * lie inside it, and need a skin only because the surface may become concave within one.
 */
#include "core/threads.h"
#include "mesh/bodies/overlap.h"

/* In radians. A hole has at least four facets. The bends of one with six or more are gentle. */
static const double SHARPEST_BEND = 1.7, GENTLE_BEND = 1.1, FAINTEST_BEND = 1e-4;

/* Shares of a cell's thickness, of a curved face's bulge, and of the width of a face among loose cells. */
static const double OF_THICKNESS = 1e-3, OF_BULGE = 0.25, OF_LOOSE_WIDTH = 0.25;

/* Of a cell's thickness. Coordinates whose last digit is worth more are likelier to be exact than rounded. */
static const double MOST_ROUNDING = 1e-2;

/** Along the first or the second of a face's axes. */
static double side_width(const sumac_mesh *mesh, mesh_side side, int direction)
{
    double width = 0;
    for (int k = 0; k < corners_per_face(mesh); k++)
        if (k >> direction & 1)
            width = fmax(width,
                         vec3_distance(vertex_position(mesh, side_vertex(mesh, side, k)),
                                       vertex_position(mesh, side_vertex(mesh, side, k ^ 1 << direction))));
    return width;
}

static double largest_width(const sumac_mesh *mesh, mesh_side side)
{
    return fmax(side_width(mesh, side, 0), side_width(mesh, side, 1));
}

/** Rounding moves all points of a plane alike if the plane is perpendicular to an axis. */
static bool is_slanted(const sumac_mesh *mesh, mesh_side side)
{
    bounds box = bounds_empty();
    for (int k = 0; k < corners_per_face(mesh); k++)
        bounds_include(&box, vertex_position(mesh, side_vertex(mesh, side, k)));
    bool slanted = true;
    for (int a = 0; a < mesh->dim; a++) slanted &= box.lower.x[a] < box.upper.x[a];
    return slanted;
}

double skin_of_flat_face(const open_faces *all, const open_face *face)
{
    double noise = open_face_noise(all, face);
    const double rounded = fmin(all->short_noise, MOST_ROUNDING * face->thickness);
    if (rounded > noise && is_slanted(all->mesh, face->side)) noise = rounded;
    return OF_THICKNESS * face->thickness + same_place_tolerance(largest_width(all->mesh, face->side), noise);
}

double skin_among_loose_cells(const sumac_mesh *mesh, mesh_side side)
{
    return OF_LOOSE_WIDTH * largest_width(mesh, side);
}

double side_distance(const sumac_mesh *mesh, mesh_side side, vec3 position)
{
    cell_map shape;
    vec3 reference;
    jacobian slopes;
    cell_map_load(mesh, side.cell, &shape);
    return cell_map_project(&shape, side.side, position, &reference, &slopes);
}

double side_bulge(const sumac_mesh *mesh, mesh_side side)
{
    if (!mesh->curved_nodes) return 0;
    const int degree = mesh->geometry_degree, dim = mesh->dim;
    const double *nodes = mesh->curved_nodes + (int64_t)side.cell * nodes_per_cell(mesh) * dim;
    int places[4] = {0};
    vec3 corners[4] = {{{0}}};
    for (int k = 0; k < 4; k++) {
        places[k] = corner_node(degree, side_corner(side.side, k % corners_per_face(mesh)));
        corners[k] = vec3_load(dim, nodes + places[k] * dim);
    }
    double bulge = 0;
    for (int j = 0; j <= (dim == 3 ? degree : 0); j++)
        for (int i = 0; i <= degree; i++) {
            const int place =
                places[0] + (i * (places[1] - places[0]) + j * (places[2] - places[0])) / degree;
            const vec3 node = vec3_load(dim, nodes + place * dim);
            vec3 miss = {{0}};
            for (int k = 0; k < 4; k++)
                miss = vec3_add(miss, (k & 1 ? i : degree - i) * (k & 2 ? j : degree - j),
                                vec3_minus(node, corners[k]));
            bulge = fmax(bulge, vec3_length(miss) / (degree * degree));
        }
    return bulge;
}

/* A rim is an edge of a face, or in 2D an end. Rim 4 f + 2 d + e of face f lies at the end e of its axis d,
 * so the rim across the face from r is r ^ 1. */
typedef struct {
    int64_t next; /* the rim of the face that the surface goes on with, or -1 */
    double bend;  /* the angle between the two faces; positive if the surface is concave */
} rim;

typedef struct {
    const open_faces *all;
    const vertex_cells *around;
    int64_t *first_faces; /* [n_cells] */
    rim *rims;            /* [4 faces] */
    double *sags;         /* [faces][2]: the distance from the arc along each axis */
} surface;

static cell_span rim_span(const open_faces *all, int64_t index)
{
    const int side = all->faces[index / 4].side.side, along = 1 << (index / 2 % 2),
              last = corners_per_face(all->mesh) - 1;
    const int first = index % 2 ? along : 0;
    return span_between(side_corner(side, first), side_corner(side, first | (last ^ along)));
}

/** At the middle of a rim: the face's outward normal, and the direction in which the face leaves over the
 * rim. */
static void rim_directions(const open_faces *all, int64_t index, vec3 *normal, vec3 *onward)
{
    const mesh_side side = all->faces[index / 4].side;
    const cell_span span = rim_span(all, index);
    const int axis = side.side / 2,
              across = __builtin_ctz(span_of_side(all->mesh->dim, side.side).axes ^ span.axes);
    cell_map shape;
    vec3 middle;
    jacobian slopes;
    cell_map_load(all->mesh, side.cell, &shape);
    for (int a = 0; a < 3; a++) middle.x[a] = (span.base >> a & 1) + 0.5 * (span.axes >> a & 1);
    cell_map_evaluate(&shape, middle, &slopes);
    const vec3 rising = vec3_unit(vec3_cross(slopes.column[(axis + 1) % 3], slopes.column[(axis + 2) % 3]));
    *normal = vec3_scale(side.side & 1 ? 1 : -1, rising);
    *onward = vec3_unit(vec3_cross(slopes.column[3 - axis - across], *normal));
    if ((vec3_dot(*onward, slopes.column[across]) > 0) != index % 2) *onward = vec3_scale(-1, *onward);
}

static double bend_between(const open_faces *all, int64_t own, int64_t other)
{
    vec3 normal, onward, next_normal, back;
    rim_directions(all, own, &normal, &onward);
    rim_directions(all, other, &next_normal, &back);
    return atan2(-vec3_dot(onward, next_normal), vec3_dot(normal, next_normal));
}

/** Of the lone faces on a rim, the one that goes on most smoothly. */
static rim follow_rim(const surface *s, int64_t own)
{
    const open_faces *all = s->all;
    const sumac_mesh *mesh = all->mesh;
    const cell_span span = rim_span(all, own);
    const sumac_index *vertices = vertices_of(mesh, all->faces[own / 4].side.cell);
    const sumac_index a = vertices[span.base], b = vertices[span.base | span.axes];
    const sumac_index pivot = valence(s->around, a) < valence(s->around, b) ? a : b;
    rim best = {-1, SHARPEST_BEND};
    for (int64_t i = s->around->start[pivot]; i < s->around->start[pivot + 1]; i++) {
        const sumac_index cell = s->around->cells[i];
        const int p = corner_of(mesh, cell, a), q = corner_of(mesh, cell, b);
        const int64_t first = 4 * s->first_faces[cell],
                      end = first + 4 * __builtin_popcount(mesh->boundary_sides[cell]);
        for (int64_t other = first; p >= 0 && q >= 0 && other < end; other++) {
            if (other == own || other % 4 >= 2 * (mesh->dim - 1) ||
                all->faces[other / 4].pairing != FACE_ALONE)
                continue;
            const cell_span theirs = rim_span(all, other);
            if (theirs.base != (p & q) || theirs.axes != (p ^ q)) continue;
            const double bend = bend_between(all, own, other);
            if (fabs(bend) < fabs(best.bend)) best = (rim){other, bend};
        }
    }
    return best.next < 0 ? (rim){-1, 0} : best;
}

static void link_rims(surface *s)
{
    const open_faces *all = s->all;
    for (int64_t face = all->count - 1; face >= 0; face--) s->first_faces[all->faces[face].side.cell] = face;
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads_if(all->count > MESH_PARALLEL_MINIMUM))
    for (int64_t index = 0; index < 4 * all->count; index++) {
        const bool wanted =
            index % 4 < 2 * (all->mesh->dim - 1) && all->faces[index / 4].pairing == FACE_ALONE;
        s->rims[index] = wanted ? follow_rim(s, index) : (rim){-1, 0};
    }
}

static double width_from(const surface *s, int64_t index)
{
    return side_width(s->all->mesh, s->all->faces[index / 4].side, (int)(index / 2 % 2));
}

/** A facet that was refined is a flat row of faces. For the face that such a row enters at the rim `index`,
 * this is where it enters the next one, or -1 if it bends there by more than a tenth of `bend`. */
static int64_t next_in_row(const surface *s, int64_t index, double bend)
{
    const rim far = s->rims[index ^ 1];
    return far.next >= 0 && s->rims[far.next].next == (index ^ 1) && fabs(far.bend) < bend / 10 ? far.next
                                                                                                : -1;
}

typedef struct {
    double width;
    bool is_chord; /* it ends in another concave bend */
} flat_row;

static flat_row measure_row(const surface *s, int64_t start, double bend)
{
    flat_row row = {0};
    for (int64_t index = start; index >= 0;) {
        row.width += width_from(s, index);
        row.is_chord = s->rims[index ^ 1].bend >= bend / 10;
        index = next_in_row(s, index, bend);
        if (index == start) break;
    }
    return row;
}

/** A lone bend between two flat rows is a corner. Only two in a row make an arc. */
static void spread_bend(surface *s, int64_t start)
{
    const rim at = s->rims[start];
    double width = width_from(s, start);
    if (at.bend < GENTLE_BEND) {
        const flat_row own = measure_row(s, start, at.bend), other = measure_row(s, at.next, at.bend);
        if (own.is_chord || other.is_chord) width = fmax(width, fmin(own.width, 2 * other.width));
    }
    double reached = 0;
    for (int64_t index = start; index >= 0 && reached < 0.999 * width;
         index = next_in_row(s, index, at.bend)) {
        s->sags[index / 2] = fmax(s->sags[index / 2], width * at.bend / 4);
        reached += width_from(s, index);
    }
}

/** Near a point of inflection a face has no bulge of its own, but its neighbours do. */
static double nearby_bulge(const surface *s, int64_t face)
{
    const open_faces *all = s->all;
    double bulge = side_bulge(all->mesh, all->faces[face].side);
    for (const rim *r = &s->rims[4 * face]; r < &s->rims[4 * face + 4]; r++)
        if (r->next >= 0) bulge = fmax(bulge, side_bulge(all->mesh, all->faces[r->next / 4].side));
    return bulge;
}

/** Loose cells that fit each other elsewhere are a host's mesh. They have no neighbours to show the
 * curvature, and the host may have moved hanging vertices onto a curved surface. */
static bool is_rim_of_loose_cells(const surface *s, int64_t face)
{
    const open_faces *all = s->all;
    const sumac_index cell = all->faces[face].side.cell;
    if (!cells_are_loose(all->mesh) || all->faces[face].pairing != FACE_ALONE) return false;
    for (int side = 0; side < 2 * all->mesh->dim; side++)
        if (all->faces[s->first_faces[cell] + side].pairing != FACE_ALONE) return true;
    return false;
}

static double skin_of(const surface *s, int64_t index)
{
    const open_face *face = &s->all->faces[index];
    const double loose =
        is_rim_of_loose_cells(s, index) ? skin_among_loose_cells(s->all->mesh, face->side) : 0;
    return skin_of_flat_face(s->all, face) + s->sags[2 * index] + s->sags[2 * index + 1] +
           OF_BULGE * nearby_bulge(s, index) + loose;
}

sumac_status skins_find(const open_faces *all, const vertex_cells *around, double **skins)
{
    surface s = {.all = all, .around = around};
    sumac_status status = ALLOCATE(s.first_faces, all->mesh->n_cells);
    if (!status) status = ALLOCATE(s.rims, 4 * all->count);
    if (!status) status = ALLOCATE(s.sags, 2 * all->count);
    if (!status) status = ALLOCATE(*skins, all->count);
    if (!status) link_rims(&s);
    for (int64_t index = 0; !status && index < 4 * all->count; index++) {
        const double bend = s.rims[index].bend;
        if (bend > FAINTEST_BEND) spread_bend(&s, index);
        if (bend < 0 && bend > -GENTLE_BEND)
            s.sags[index / 2] = fmax(s.sags[index / 2], width_from(&s, index) * -bend / 16);
    }
    for (int64_t face = 0; !status && face < all->count; face++) (*skins)[face] = skin_of(&s, face);
    free(s.first_faces);
    free(s.rims);
    free(s.sags);
    return status;
}
