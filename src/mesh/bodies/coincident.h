/* The faces that have one cell, and which of them lie on each other. */
#pragma once

#include "mesh/point_tree.h"

/** What lies on the outer side of a face. */
typedef enum {
    FACE_ALONE,
    FACE_TWINNED, /* one face with its corners at the same places */
    FACE_COARSE,  /* faces on both its halves, or on its four quarters */
    FACE_FINE,    /* a coarse face */
    FACE_REPEATED /* not asked: an earlier face is the same to the bit, with its cell on the same side */
} face_pairing;

typedef struct {
    mesh_side side;
    double thickness; /* the least height of its cell, or its shortest edge if that is less */
    int64_t partner;  /* the twin, or the fine face at corner 0 of a coarse one */
    face_pairing pairing;
    bool hangs; /* of a coarse face: the fine ones share its corners, so they are joined already */
} open_face;

/** Those of `boundary_sides`, before the hanging ones are taken out of that. Starts zeroed. */
typedef struct {
    const sumac_mesh *mesh;
    double decimal_noise;
    double short_noise; /* the same, if coordinates with few digits are not taken to be round numbers */
    int64_t count;
    open_face *faces;   /* by cell and side */
    point_tree centres; /* the mean of the corners of each face, unless another has them to the bit */
    int64_t n_pairs;    /* of coincident faces, without those that hang */
    int64_t first_pair; /* the first face of any of those */
    int64_t copies[2];  /* two faces at one place whose cells lie on the same side; or -1 */
} open_faces;

/** Lists and pairs them. Free `all` also after a failure. */
sumac_status open_faces_create(const sumac_mesh *mesh, open_faces *all);
void open_faces_free(open_faces *all);

static inline int corners_per_face(const sumac_mesh *mesh)
{
    return 1 << (mesh->dim - 1);
}

/** Corner k, in tensor order. */
static inline sumac_index side_vertex(const sumac_mesh *mesh, mesh_side side, int k)
{
    return vertices_of(mesh, side.cell)[side_corner(side.side, k)];
}

/** That of the face through the corners. Not of unit length. */
vec3 side_outward_normal(const sumac_mesh *mesh, mesh_side side);

/** How far storage can have moved the copies of a point near a face from each other. */
static inline double open_face_noise(const open_faces *all, const open_face *face)
{
    const vec3 first = vertex_position(all->mesh, side_vertex(all->mesh, face->side, 0)),
               last = vertex_position(all->mesh,
                                      side_vertex(all->mesh, face->side, corners_per_face(all->mesh) - 1));
    return all->decimal_noise + all->mesh->rounding * (vec3_length(first) + vec3_length(last));
}

enum {
    WHOLE_FACE = -1
};

typedef struct {
    int64_t face;            /* that lies on the outer side, or -1 */
    sumac_index vertices[4]; /* its corners, in the tensor order of the face that was given */
    int64_t copy;            /* a face at the same place whose cell lies on the inner side, or -1 */
} face_match;

/** What lies on the whole of a face, or on its half or quarter at the corner `piece`. */
face_match open_face_match(const open_faces *all, int64_t face, int piece);
