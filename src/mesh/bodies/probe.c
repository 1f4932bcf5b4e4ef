/* Where a probe runs through a cell. With the maps of both cells linearized, that is a polygon clipped by the
 * sides of a reference cell. */
#include "mesh/bodies/overlap.h"

/* A probe lies this many skins deep, and keeps at least this share of its face from the face's rim. */
static const double DEPTH = 1.5, RIM = 0.02;

/* The first polygon is clipped by a cell that is larger by this share on each side, for its distortion. */
static const double SLACK = 0.25;

/** Moves a corner of the reference cell to the depths `insets` below its own side and those beside that. */
static vec3 inset_corner(const reference_cell *shape, int own_side, vec3 corner, const double *insets)
{
    jacobian normals = {.column = {vec3_load(3, shape->normals[own_side]), [2] = {{0, 0, 1}}}};
    vec3 depths = {{insets[own_side]}};
    const unsigned own_corners = entity_corner_bits(shape_side(shape, own_side));
    for (int side = 0, n = 1; side < shape_sides(shape) && n < shape->dim; side++) {
        if (side == own_side || shape_beyond_side(shape, side, corner.x) < 0) continue;
        /* At a pyramid's apex the opposite side meets too. */
        if (__builtin_popcount(own_corners & entity_corner_bits(shape_side(shape, side))) < shape->dim - 1)
            continue;
        normals.column[n] = vec3_load(3, shape->normals[side]);
        depths.x[n++] = insets[side];
    }
    const jacobian inverse = jacobian_dual(&normals);
    return vec3_minus(corner, jacobian_apply(&inverse, depths));
}

bool probe_place(const sumac_mesh *mesh, mesh_side side, double skin, overlap_probe *probe, facet *positions)
{
    const reference_cell *shape = mesh_shape_of(mesh, side.cell);
    side_map map;
    jacobian slopes;
    side_map_load(mesh, side, &map);
    /* A little inside the cell, since the Jacobian may be zero on the face itself. */
    cell_map_evaluate(&map.cell,
                      vec3_add(vec3_scale(0.2, shape_centre(shape)), 0.8, facet_centre(&map.reference)),
                      &slopes);
    const jacobian inverse = jacobian_dual(&slopes);
    double insets[MAX_SIDES] = {0}; /* as shares of the cell's heights */
    for (int k = 0; k < shape_sides(shape); k++) {
        insets[k] = DEPTH * skin / height_over_side(shape, k, &inverse);
        if (k != side.side) insets[k] = fmin(0.25, fmax(RIM, insets[k]));
    }
    bool fits = insets[side.side] < DEPTH / 2;
    *probe = (overlap_probe){side, map.reference};
    *positions = map.reference;
    for (int k = 0; fits && k < map.reference.count; k++) {
        const vec3 corner = inset_corner(shape, side.side, map.reference.corners[k], insets);
        /* Where the cell narrows away from the face, the corner can have reached another side. */
        fits = shape->tensor || shape_beyond(shape, corner.x) <= -0.5 * fmin(RIM, insets[side.side]);
        probe->reference.corners[k] = corner;
        positions->corners[k] = vec3_add(map.cell.origin, 1, cell_map_evaluate(&map.cell, corner, NULL));
    }
    return fits;
}

/** A point in the reference coordinates of the probe's cell, and of the other one. */
typedef struct {
    vec3 own;
    vec3 other;
} polygon_vertex;

typedef struct {
    int count;
    polygon_vertex vertices[PROBE_MAX_POINTS - 1]; /* the corners, one for each clip, and room for rounding */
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
static void clip(polygon *p, const reference_cell *shape, int side, double slack)
{
    double depths[PROBE_MAX_POINTS];
    int kept = 0;
    for (int i = 0; i < p->count; i++) {
        depths[i] = slack - shape_beyond_side(shape, side, p->vertices[i].other.x);
        kept += depths[i] >= 0;
    }
    if (kept == 0 || kept == p->count) {
        p->count = kept;
        return;
    }
    const polygon given = *p;
    p->count = 0;
    for (int i = 0; i < given.count; i++) {
        const polygon_vertex from = given.vertices[i], to = given.vertices[(i + 1) % given.count];
        const double here = depths[i], there = depths[(i + 1) % given.count];
        if (here >= 0) polygon_add(p, from);
        if ((here >= 0) != (there >= 0)) polygon_add(p, blend(from, here / (here - there), to));
    }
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

static void clip_linearized(const cell_pair *pair, polygon_vertex at, double slack, polygon *p)
{
    const reference_cell *shape = pair->other.geometry->cell;
    const facet *probe = &pair->probe->reference;
    jacobian own, other;
    at.other = shape_clamp(shape, at.other);
    const vec3 gap =
        vec3_minus(own_image(pair, at.own, &own), cell_map_evaluate(&pair->other, at.other, &other));
    const jacobian inverse = jacobian_dual(&other);
    p->count = 0;
    for (int k = 0; k < probe->count; k++) {
        static const int round_a_quadrilateral[] = {0, 1, 3, 2};
        const vec3 corner =
            probe->corners[probe->shape == &reference_quadrilateral ? round_a_quadrilateral[k] : k];
        const vec3 step = vec3_add(gap, 1, jacobian_apply(&own, vec3_minus(corner, at.own)));
        polygon_add(p, (polygon_vertex){corner, vec3_add(at.other, 1, vec3_along(inverse.column, step))});
    }
    for (int side = 0; side < shape_sides(shape) && p->count; side++) clip(p, shape, side, slack);
}

/** Whether Newton's method, from the guess `point.other`, finds the point in the other cell. */
static bool lies_in_both(const cell_pair *pair, polygon_vertex point, vec3 *position)
{
    const vec3 target = own_image(pair, point.own, NULL);
    *position = vec3_add(pair->other.origin, 1, target);
    return cell_map_locate(&pair->other, target, &point.other);
}

int probe_intersect(const sumac_mesh *mesh, const overlap_probe *probe, sumac_index cell,
                    vec3 points[PROBE_MAX_POINTS])
{
    cell_pair pair; /* not zeroed: the maps have room for the highest degree */
    pair.probe = probe;
    cell_map_load(mesh, probe->side.cell, &pair.own);
    cell_map_load(mesh, cell, &pair.other);
    polygon_vertex middle = {facet_centre(&probe->reference), shape_centre(mesh_shape_of(mesh, cell))};
    polygon common;
    for (int round = 0; round < 3; round++) {
        clip_linearized(&pair, middle, round == 0 ? SLACK : 0, &common);
        if (!common.count) return 0;
        middle = common.vertices[0];
        for (int i = 1; i < common.count; i++) middle = blend(middle, 1.0 / (i + 1), common.vertices[i]);
    }
    int count = lies_in_both(&pair, middle, &points[0]);
    for (int i = 0; i < common.count; i++)
        count += lies_in_both(&pair, blend(middle, 0.8, common.vertices[i]), &points[count]);
    return count;
}
