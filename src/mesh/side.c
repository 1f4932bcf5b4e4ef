#include "mesh/side.h"

static const vec3 Z_AXIS = {{0, 0, 1}};

static facet reference_facet(const reference_cell *shape, const reference_entity *entity)
{
    facet face = {.shape = entity->shape, .count = shape_corners(entity->shape)};
    for (int k = 0; k < face.count; k++) face.corners[k] = vec3_load(3, shape->corners[entity->corners[k]]);
    return face;
}

static vec3 from_first_corner(const facet *face, int k)
{
    return vec3_minus(face->corners[k], face->corners[0]);
}

/** The coefficient of the bilinear term, which only a quadrilateral has. */
static vec3 facet_twist(const facet *face)
{
    if (face->shape != &reference_quadrilateral) return (vec3){{0}};
    return vec3_minus(vec3_minus(face->corners[3], face->corners[2]), from_first_corner(face, 1));
}

vec3 facet_point(const facet *face, vec3 at)
{
    vec3 step = vec3_scale(at.x[0] * at.x[1], facet_twist(face));
    for (int a = 0; a < face->shape->dim; a++)
        step = vec3_add(step, at.x[a], from_first_corner(face, face->shape->axis_corners[a]));
    return vec3_add(face->corners[0], 1, step);
}

void facet_tangents(const facet *face, vec3 tangents[2])
{
    const vec3 twist = facet_twist(face);
    tangents[1] = Z_AXIS;
    for (int a = 0; a < face->shape->dim; a++)
        tangents[a] = vec3_add(from_first_corner(face, face->shape->axis_corners[a]), 0.5, twist);
}

vec3 facet_centre(const facet *face)
{
    vec3 sum = {{0}};
    for (int k = 1; k < face->count; k++) sum = vec3_add(sum, 1, from_first_corner(face, k));
    return vec3_add(face->corners[0], 1.0 / face->count, sum);
}

double facet_edge_length(const facet *face, int edge)
{
    const uint8_t *ends = face->shape->entities[1][edge].corners;
    return vec3_distance(face->corners[ends[0]], face->corners[ends[1]]);
}

double facet_shortest_edge(const facet *face)
{
    double least = INFINITY;
    for (int edge = 0; edge < face->shape->n_entities[1]; edge++) {
        const double length = facet_edge_length(face, edge);
        if (length < least) least = length;
    }
    return least;
}

double facet_edge_distance(const facet *face, int edge, vec3 point)
{
    const uint8_t *ends = face->shape->entities[1][edge].corners;
    const vec3 along = vec3_unit(vec3_minus(face->corners[ends[1]], face->corners[ends[0]]));
    return vec3_length(vec3_cross(along, vec3_minus(point, face->corners[ends[0]])));
}

bool facets_coincide(const facet *face, const facet *other, double tolerance, sumac_index *order)
{
    bool coincide = face->shape == other->shape;
    for (int k = 0; coincide && k < face->count; k++) {
        coincide = false;
        for (int j = 0; !coincide && j < face->count; j++) {
            const vec3 step = vec3_minus(face->corners[k], other->corners[j]);
            coincide = vec3_dot(step, step) <= tolerance * tolerance;
            order[k] = j;
        }
    }
    return coincide;
}

static vec3 facet_normal(const facet *face)
{
    vec3 tangents[2];
    facet_tangents(face, tangents);
    return vec3_cross(tangents[0], tangents[1]);
}

double side_sense(const reference_cell *shape, int side)
{
    const facet reference = reference_facet(shape, shape_side(shape, side));
    return vec3_dot(facet_normal(&reference), vec3_load(3, shape->normals[side])) > 0 ? 1 : -1;
}

vec3 side_outward_normal(const sumac_mesh *mesh, mesh_side side)
{
    const facet face = side_facet(mesh, side);
    return vec3_scale(side_sense(mesh_shape_of(mesh, side.cell), side.side), facet_normal(&face));
}

void side_map_load(const sumac_mesh *mesh, mesh_side side, side_map *map)
{
    cell_map_load(mesh, side.cell, &map->cell);
    map->side = side.side;
    map->reference = reference_facet(mesh_shape_of(mesh, side.cell), side_entity(mesh, side));
}

vec3 side_map_evaluate(const side_map *map, vec3 at, vec3 *tangents)
{
    jacobian slopes;
    const vec3 image =
        cell_map_evaluate(&map->cell, facet_point(&map->reference, at), tangents ? &slopes : NULL);
    if (tangents) facet_tangents(&map->reference, tangents);
    for (int a = 0; tangents && a < 2; a++) tangents[a] = jacobian_apply(&slopes, tangents[a]);
    return image;
}

/** The combination of two tangents that comes nearest to `step`; zero if they are parallel. */
static vec3 in_plane(const vec3 tangents[2], vec3 step)
{
    const vec3 normal = vec3_cross(tangents[0], tangents[1]);
    const double square = vec3_dot(normal, normal);
    if (!(square > 0)) return (vec3){{0}};
    return (vec3){{vec3_dot(vec3_cross(step, tangents[1]), normal) / square,
                   vec3_dot(vec3_cross(tangents[0], step), normal) / square}};
}

double side_map_project(const side_map *map, vec3 position, vec3 *at, vec3 tangents[2])
{
    const vec3 target = vec3_minus(position, map->cell.origin);
    *at = shape_centre(map->reference.shape);
    double moved = 1;
    for (int step = 0;; step++) {
        const vec3 miss = vec3_minus(target, side_map_evaluate(map, *at, tangents)), before = *at;
        if (step == 30 || moved < 1e-9) return vec3_length(miss);
        *at = shape_clamp(map->reference.shape, vec3_add(before, 1, in_plane(tangents, miss)));
        moved = vec3_distance(before, *at);
    }
}

bool side_map_has_node(const side_map *map, int node, vec3 *at)
{
    const element *geometry = map->cell.geometry;
    if (shape_beyond_side(geometry->cell, map->side, geometry->nodes[node]) < -1e-9) return false;
    if (!at) return true;
    vec3 axes[2];
    facet_tangents(&map->reference, axes);
    *at = in_plane(axes, vec3_minus(vec3_load(3, geometry->nodes[node]), map->reference.corners[0]));
    return true;
}

facet side_piece(const reference_cell *shape, int piece)
{
    const facet whole = reference_facet(shape, shape->entities[shape->dim]);
    facet part = piece < FIRST_HALF ? whole : (facet){&reference_triangle, .count = 3};
    for (int k = 0; piece != WHOLE_FACE && k < part.count; k++) {
        const int toward = piece < whole.count ? piece : (k + 1) % 3;
        part.corners[k] = piece < FIRST_HALF
                              ? vec3_scale(0.5, vec3_add(whole.corners[k], 1, whole.corners[toward]))
                              : whole.corners[half_corner(piece, k)];
    }
    return part;
}

facet side_piece_facet(const sumac_mesh *mesh, mesh_side side, int piece)
{
    const facet whole = side_facet(mesh, side);
    if (piece == WHOLE_FACE) return whole;
    const bool curved = mesh_block_of(mesh, side.cell)->nodes;
    facet part = side_piece(whole.shape, piece);
    side_map map;
    if (curved) side_map_load(mesh, side, &map);
    for (int k = 0; k < part.count; k++)
        part.corners[k] = curved
                              ? vec3_add(map.cell.origin, 1, side_map_evaluate(&map, part.corners[k], NULL))
                              : facet_point(&whole, part.corners[k]);
    return part;
}
