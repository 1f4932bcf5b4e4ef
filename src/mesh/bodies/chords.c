/* Faces that are chords of another surface.
 *
 * The bends around a face tell its curvature only if it has neighbours on the same arc. A cradle that is one
 * facet wide has none, and neither has a coarse face under hanging vertices that a host has moved onto a
 * curve. But the ends of its edges lie on the other surface, whose slopes there tell how far that bulges in
 * between.
 */
#include "mesh/bodies/overlap.h"

/* Two faces face each other if their normals are opposite to within 40 degrees. */
static const double FACING_COSINE = 0.766;

/* The slopes are those of whole faces, so a warped one can bulge further than they say. */
static const double ALLOWANCE = 1.25;

/** What the faces that pass through one corner of a face show. */
typedef struct {
    const open_faces *all;
    const double *skins;
    const open_face *face;
    vec3 normal;
    vec3 position;
    vec3 to_middles[2]; /* of the corner's edges */
    bool is_on_surface;
    bool is_at_vertex;
    double bulges[2]; /* of the surface into the cell, at those middles */
} corner_support;

static bool visit_support(int64_t index, void *context)
{
    corner_support *c = context;
    const sumac_mesh *mesh = c->all->mesh;
    const mesh_side side = c->all->faces[index].side;
    const vec3 normal = vec3_unit(side_outward_normal(mesh, side));
    const double cosine = -vec3_dot(normal, c->normal);
    if (side.cell == c->face->side.cell || cosine < FACING_COSINE) return false;
    const double tolerance = skin_of_flat_face(c->all, c->face);
    if (side_distance(mesh, side, c->position) > CHORD_REACH * c->skins[index] + tolerance) return false;
    c->is_on_surface = true;
    for (int k = 0; k < corners_per_face(mesh); k++)
        c->is_at_vertex |=
            vec3_distance(vertex_position(mesh, side_vertex(mesh, side, k)), c->position) <= tolerance;
    for (int a = 0; a < mesh->dim - 1; a++)
        c->bulges[a] = fmax(c->bulges[a], -vec3_dot(c->to_middles[a], normal) / cosine);
    return false;
}

double skin_of_chord(const open_faces *all, const double *skins, const face_tree *tree, int64_t index)
{
    const sumac_mesh *mesh = all->mesh;
    const open_face *face = &all->faces[index];
    const vec3 normal = vec3_unit(side_outward_normal(mesh, face->side));
    corner_support corners[4];
    bool any_at_vertex = false;
    for (int k = 0; k < corners_per_face(mesh); k++) {
        corner_support *c = &corners[k];
        *c = (corner_support){all, skins, face, normal,
                              .position = vertex_position(mesh, side_vertex(mesh, face->side, k))};
        for (int a = 0; a < mesh->dim - 1; a++) {
            const vec3 end = vertex_position(mesh, side_vertex(mesh, face->side, k ^ 1 << a));
            c->to_middles[a] = vec3_scale(0.5, vec3_minus(end, c->position));
        }
        face_tree_search_point(tree, mesh->dim, c->position, visit_support, c);
        any_at_vertex |= c->is_at_vertex;
    }
    double bulges[2] = {0};
    for (int k = 0; k < corners_per_face(mesh); k++)
        for (int a = 0; a < mesh->dim - 1; a++)
            if (corners[k ^ 1 << a].is_on_surface) bulges[a] = fmax(bulges[a], corners[k].bulges[a]);
    /* A process may hold only some of the fine cells on a coarse face. */
    const double loose =
        any_at_vertex && cells_are_loose(mesh) ? skin_among_loose_cells(mesh, face->side) : 0;
    return skin_of_flat_face(all, face) + fmax(ALLOWANCE * (bulges[0] + bulges[1]), loose);
}
