/* The geometry of one side of a cell, for any shape.
 *
 * A side has a reference cell of its own, which in 2D is the segment. `at` is a point in that cell. A side
 * has two tangents also in 2D, where the second is the z axis. Its rims are the sides of its own shape: its
 * edges in 3D, and its ends in 2D.
 */
#pragma once

#include "mesh/cell.h"

/** A face as its corners alone describe it: a segment, a triangle or a bilinear quadrilateral. */
typedef struct {
    const reference_cell *shape;
    int count;
    vec3 corners[MAX_SIDE_CORNERS]; /* in the order of the shape */
} facet;

/* The pieces of a side. Halving its edges leaves piece k at corner k, and piece 3 in a triangle's middle. */
enum {
    WHOLE_FACE = -1,
    FIRST_HALF = MAX_SIDE_CORNERS, /* a quadrilateral's triangles: two on one diagonal, then on the other */
    END_OF_HALVES = FIRST_HALF + 4
};

/** Which of a quadrilateral's corners is corner k of one of its halves. */
static inline int half_corner(int piece, int k)
{
    static const uint8_t corners[4][3] = {{1, 2, 3}, {0, 1, 2}, {0, 2, 3}, {0, 1, 3}};
    return corners[piece - FIRST_HALF][k];
}

static inline const reference_entity *side_entity(const sumac_mesh *mesh, mesh_side side)
{
    return shape_side(mesh_shape_of(mesh, side.cell), side.side);
}

/** `flags` has one for each vertex of the mesh. */
static inline bool cell_has_flagged_vertex(const sumac_mesh *mesh, sumac_index cell, const bool *flags)
{
    const sumac_index *vertices = vertices_of(mesh, cell);
    bool any = false;
    for (int k = 0, n = shape_corners(mesh_shape_of(mesh, cell)); k < n; k++) any |= flags[vertices[k]];
    return any;
}

/** The facet through the vertices of a side. Filling all of `corners` is faster than counting them. */
static inline facet side_facet(const sumac_mesh *mesh, mesh_side side)
{
    const reference_entity *entity = side_entity(mesh, side);
    const sumac_index *vertices = vertices_of(mesh, side.cell);
    facet face;
    face.shape = entity->shape;
    face.count = shape_corners(entity->shape);
    for (int k = 0; k < MAX_SIDE_CORNERS; k++)
        face.corners[k] = vertex_position(mesh, vertices[entity->corners[k]]);
    return face;
}

/** 1 if the cross product of a side's tangents points out of its cell, or else -1. No cell is inside out. */
double side_sense(const reference_cell *shape, int side);

/** That of its facet. It is not of unit length. */
vec3 side_outward_normal(const sumac_mesh *mesh, mesh_side side);

/** The image of the centre of the side's reference cell. */
static inline vec3 side_middle(const sumac_mesh *mesh, mesh_side side)
{
    return cell_entity_middle(mesh, side.cell, (cell_entity){mesh->dim - 1, side.side});
}

vec3 facet_point(const facet *face, vec3 at);
vec3 facet_centre(const facet *face);
double facet_edge_length(const facet *face, int edge);
double facet_shortest_edge(const facet *face);

/** From a point to the line through one of a facet's edges. */
double facet_edge_distance(const facet *face, int edge, vec3 point);

/** At the centre, and up to a positive factor. */
void facet_tangents(const facet *face, vec3 tangents[2]);

/** Whether two facets coincide. If so, corner k of `face` lies at the corner order[k] of `other`. */
bool facets_coincide(const facet *face, const facet *other, double tolerance, sumac_index *order);

/** The map from a side's reference cell into space. Do not zero it: it has room for the highest degree. */
typedef struct {
    cell_map cell;
    int side;
    facet reference; /* the side within the cell's reference cell */
} side_map;

void side_map_load(const sumac_mesh *mesh, mesh_side side, side_map *map);

/** The image of a point, relative to the cell's origin. `tangents` may be NULL. */
vec3 side_map_evaluate(const side_map *map, vec3 at, vec3 *tangents);

/** Finds the point of the side that is nearest to `position` by Gauss-Newton steps. Returns the distance. */
double side_map_project(const side_map *map, vec3 position, vec3 *at, vec3 tangents[2]);

/** Whether a node of the cell's map lies on the side, and if so where; `at` may be NULL. */
bool side_map_has_node(const side_map *map, int node, vec3 *at);

/** A piece of a side's reference cell, or the WHOLE_FACE. */
facet side_piece(const reference_cell *shape, int piece);

/** The facet through the images of the corners of such a piece. */
facet side_piece_facet(const sumac_mesh *mesh, mesh_side side, int piece);

/** The height of a cell over one of its sides, if its map had this inverse Jacobian everywhere. */
static inline double height_over_side(const reference_cell *shape, int side, const jacobian *inverse)
{
    return 1 / vec3_length(jacobian_apply(inverse, vec3_load(3, shape->normals[side])));
}
