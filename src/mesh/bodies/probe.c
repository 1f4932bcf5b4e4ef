/* Where a probe runs through a cell. Both maps are linearized, which makes that a polygon clipped by a box.
 */
#include "mesh/bodies/overlap.h"

/* A probe lies this many skins deep, and keeps at least this share of its face from the face's rim. */
static const double DEPTH = 1.5, RIM = 0.02;

/* The first polygon is clipped by a cell that is larger by this share on each side, for its distortion. */
static const double SLACK = 0.25;

static vec3 probe_corner(const overlap_probe *probe, int dim, int k)
{
    const int corner = side_corner(probe->side.side, k % (1 << (dim - 1)));
    vec3 reference;
    for (int a = 0; a < 3; a++) reference.x[a] = corner >> a & 1 ? probe->upper.x[a] : probe->lower.x[a];
    return reference;
}

bool probe_place(const sumac_mesh *mesh, mesh_side side, double skin, overlap_probe *probe, vec3 corners[4])
{
    const int normal = side.side / 2;
    cell_map shape;
    cell_map_load(mesh, side.cell, &shape);
    vec3 middle = {{0.5, 0.5, 0.5}};
    middle.x[normal] = side.side & 1 ? 0.9 : 0.1; /* the Jacobian may be zero on the face itself */
    jacobian slopes;
    cell_map_evaluate(&shape, middle, &slopes);
    const jacobian dual = jacobian_dual(&slopes);
    if (!(skin * vec3_length(dual.column[normal]) < 0.5)) return false;
    *probe = (overlap_probe){.side = side};
    for (int a = 0; a < mesh->dim; a++) {
        const double inset = DEPTH * skin * vec3_length(dual.column[a]);
        probe->lower.x[a] = a != normal ? fmin(0.25, fmax(RIM, inset)) : side.side & 1 ? 1 - inset : inset;
        probe->upper.x[a] = a != normal ? 1 - probe->lower.x[a] : probe->lower.x[a];
    }
    for (int k = 0, n = corners_per_face(mesh); k < 4; k++)
        corners[k] = k < n ? vec3_add(shape.origin, 1,
                                      cell_map_evaluate(&shape, probe_corner(probe, mesh->dim, k), NULL))
                           : corners[k - n];
    return true;
}

/** A point in the reference coordinates of the probe's cell, and of the other one. */
typedef struct {
    vec3 own;
    vec3 other;
} polygon_vertex;

typedef struct {
    int count;
    polygon_vertex
        vertices[PROBE_MAX_POINTS - 1]; /* four, one for each side of a box, and room for rounding */
} polygon;

static void polygon_add(polygon *p, polygon_vertex vertex)
{
    if (p->count < PROBE_MAX_POINTS - 1) p->vertices[p->count++] = vertex;
}

static polygon_vertex blend(polygon_vertex a, double share, polygon_vertex b)
{
    return (polygon_vertex){vec3_add(a.own, share, vec3_minus(b.own, a.own)),
                            vec3_add(a.other, share, vec3_minus(b.other, a.other))};
}

/** Keeps what lies within `slack` of the inner side of one of the other cell's sides. */
static void clip(polygon *p, int side, double slack)
{
    const double sign = side & 1 ? -1 : 1, offset = (side & 1) + slack;
    int kept = 0;
    for (int i = 0; i < p->count; i++) kept += offset + sign * p->vertices[i].other.x[side / 2] >= 0;
    if (kept == 0 || kept == p->count) {
        p->count = kept;
        return;
    }
    const polygon given = *p;
    p->count = 0;
    for (int i = 0; i < given.count; i++) {
        const polygon_vertex from = given.vertices[i], to = given.vertices[(i + 1) % given.count];
        const double here = offset + sign * from.other.x[side / 2],
                     there = offset + sign * to.other.x[side / 2];
        if (here >= 0) polygon_add(p, from);
        if ((here >= 0) != (there >= 0)) polygon_add(p, blend(from, here / (here - there), to));
    }
}

static polygon_vertex polygon_middle(const polygon *p)
{
    polygon_vertex mean = p->vertices[0];
    for (int i = 1; i < p->count; i++) mean = blend(mean, 1.0 / (i + 1), p->vertices[i]);
    return mean;
}

typedef struct {
    const overlap_probe *probe;
    cell_map own;
    cell_map other;
} cell_pair;

/** Where a point of the probe's cell lies, relative to the other cell's origin. */
static vec3 own_image(const cell_pair *pair, vec3 reference, jacobian *slopes)
{
    return vec3_add(vec3_minus(pair->own.origin, pair->other.origin), 1,
                    cell_map_evaluate(&pair->own, reference, slopes));
}

static vec3 clamp_to_cell(vec3 reference)
{
    for (int a = 0; a < 3; a++) reference.x[a] = fmin(1, fmax(0, reference.x[a]));
    return reference;
}

static void clip_linearized(const cell_pair *pair, polygon_vertex at, double slack, polygon *p)
{
    const int dim = pair->own.dim;
    jacobian own, other;
    at.other = clamp_to_cell(at.other);
    const vec3 gap =
        vec3_minus(own_image(pair, at.own, &own), cell_map_evaluate(&pair->other, at.other, &other));
    const jacobian dual = jacobian_dual(&other);
    p->count = 0;
    for (int k = 0; k < 1 << (dim - 1); k++) {
        const vec3 corner = probe_corner(pair->probe, dim, k ^ k >> 1); /* round the rim */
        vec3 step = gap;
        for (int a = 0; a < dim; a++) step = vec3_add(step, corner.x[a] - at.own.x[a], own.column[a]);
        polygon_add(p, (polygon_vertex){corner, vec3_add(at.other, 1, vec3_along(dual.column, step))});
    }
    for (int side = 0; side < 2 * dim && p->count; side++) clip(p, side, slack);
}

/** Whether Newton's method, from the guess `point.other`, finds the point in the other cell. */
static bool lies_in_both(const cell_pair *pair, polygon_vertex point, vec3 *position)
{
    const vec3 target = own_image(pair, point.own, NULL);
    vec3 reference = clamp_to_cell(point.other);
    *position = vec3_add(pair->other.origin, 1, target);
    for (int step = 0; step < 12; step++) {
        jacobian slopes;
        const vec3 miss = vec3_minus(target, cell_map_evaluate(&pair->other, reference, &slopes));
        const vec3 change = vec3_along(jacobian_dual(&slopes).column, miss);
        if (vec3_length(change) < 1e-7) return true;
        const vec3 next = clamp_to_cell(vec3_add(reference, 1, change));
        if (vec3_distance(next, reference) < 1e-8) break;
        reference = next;
    }
    return false;
}

int probe_intersect(const sumac_mesh *mesh, const overlap_probe *probe, sumac_index cell,
                    vec3 points[PROBE_MAX_POINTS])
{
    cell_pair pair; /* not zeroed: the shapes have room for the highest degree */
    pair.probe = probe;
    cell_map_load(mesh, probe->side.cell, &pair.own);
    cell_map_load(mesh, cell, &pair.other);
    polygon_vertex middle = {vec3_scale(0.5, vec3_add(probe->lower, 1, probe->upper)), {{0.5, 0.5, 0.5}}};
    polygon common;
    for (int round = 0; round < 3; round++) {
        clip_linearized(&pair, middle, round == 0 ? SLACK : 0, &common);
        if (!common.count) return 0;
        middle = polygon_middle(&common);
    }
    int count = lies_in_both(&pair, middle, &points[0]);
    for (int i = 0; i < common.count; i++)
        count += lies_in_both(&pair, blend(middle, 0.8, common.vertices[i]), &points[count]);
    return count;
}
