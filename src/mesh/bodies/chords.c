/* Faces that are chords of another surface.
 *
 * The bends around a face tell its curvature only if it has neighbours on the same arc. A cradle that is one
 * facet wide has none, and neither has a coarse face under hanging vertices that an application has moved
 * onto a curve. But the ends of its edges lie on the other surface, whose slopes there tell how far that
 * bulges in between.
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
    const facet *corners;
    vec3 normal;
    vec3 position;
    bool is_on_surface;
    bool is_at_vertex;
    double bulges[MAX_SIDE_CORNERS]; /* of the surface into the cell, halfway to each corner */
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
    const facet other = side_facet(mesh, side);
    for (int k = 0; k < other.count; k++)
        c->is_at_vertex |= vec3_distance(other.corners[k], c->position) <= tolerance;
    for (int k = 0; k < c->corners->count; k++)
        c->bulges[k] = fmax(c->bulges[k],
                            0.5 * vec3_dot(vec3_minus(c->position, c->corners->corners[k]), normal) / cosine);
    return false;
}

double skin_of_chord(const open_faces *all, const double *skins, const face_tree *tree, int64_t index)
{
    const sumac_mesh *mesh = all->mesh;
    const open_face *face = &all->faces[index];
    const facet corners = side_facet(mesh, face->side);
    const vec3 normal = vec3_unit(side_outward_normal(mesh, face->side));
    corner_support supports[MAX_SIDE_CORNERS] = {0};
    bool any_at_vertex = false;
    for (int k = 0; k < corners.count; k++) {
        supports[k] = (corner_support){all, skins, face, &corners, normal, .position = corners.corners[k]};
        face_tree_search_point(tree, corners.corners[k], visit_support, &supports[k]);
        any_at_vertex |= supports[k].is_at_vertex;
    }
    double bulges[MAX_SIDE_CORNERS] = {0};
    for (int edge = 0; edge < corners.shape->n_entities[1]; edge++) {
        const int a = corners.shape->entities[1][edge].corners[0],
                  b = corners.shape->entities[1][edge].corners[1];
        if (supports[a].is_on_surface && supports[b].is_on_surface)
            bulges[edge] = fmax(supports[a].bulges[b], supports[b].bulges[a]);
    }
    /* An application's process may hold only some of the fine cells on a coarse face. */
    const double loose =
        any_at_vertex && cells_are_loose(mesh) ? skin_among_loose_cells(mesh, face->side) : 0;
    return skin_of_flat_face(all, face) + fmax(ALLOWANCE * bulges_combine(corners.shape, bulges), loose);
}
