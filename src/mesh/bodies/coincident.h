/* Open faces, which are those that have only one cell, and which of them lie on each other. */
#pragma once

#include "mesh/point_tree.h"
#include "mesh/side.h"

/** What lies on the outer side of a face. */
typedef enum {
    FACE_ALONE,
    FACE_TWINNED, /* one face with its corners at the same places */
    FACE_COARSE,  /* a face on each of its halves or quarters */
    FACE_FINE,    /* a coarse face */
    FACE_REPEATED /* not searched: an earlier face has the same bits, with its cell on the same side */
} face_pairing;

typedef struct {
    mesh_side side;
    double thickness; /* the least height of its cell, or its shortest edge if that is less */
    int64_t partner;  /* the twin, or the fine face on the first piece of a coarse one */
    face_pairing pairing;
    uint8_t first_piece, end_piece; /* of a coarse face: the pieces that are covered; see side_piece */
    bool hangs; /* of a coarse face: the fine ones share its corners, so they are joined already */
} open_face;

/** The faces in `boundary_sides`, before the hanging ones are taken out of that. Starts zeroed. */
typedef struct {
    const sumac_mesh *mesh;
    double decimal_noise; /* see mesh_decimal_noise */
    double short_noise;   /* the same, if coordinates with few digits are not taken to be round numbers */
    int64_t count;
    open_face *faces;   /* by cell and side */
    point_tree centres; /* of the faces, except those whose corners have the same bits as another's */
    int64_t n_pairs;    /* of coincident faces, without those that hang */
    int64_t first_pair; /* the first face of any of those */
    int64_t copies[2];  /* two faces at one place whose cells lie on the same side; or -1 */
} open_faces;

/** Lists and pairs them. Free `all` also after a failure. */
sumac_status open_faces_create(const sumac_mesh *mesh, open_faces *all);
void open_faces_free(open_faces *all);

/** How far rounding can have moved the copies of a point near a face from each other. */
static inline double open_face_noise(const open_faces *all, const facet *face)
{
    return all->decimal_noise + all->mesh->rounding * (vec3_length(face->corners[0]) +
                                                       vec3_length(face->corners[face->count - 1]));
}

typedef struct {
    int64_t face;                           /* that lies on the outer side, or -1 */
    sumac_index vertices[MAX_SIDE_CORNERS]; /* its corners, in the order of the face that was given */
    int64_t copy; /* a face at the same place whose cell lies on the inner side, or -1 */
} face_match;

/** What lies on the WHOLE_FACE, or on a piece of it; see side_piece. */
face_match open_face_match(const open_faces *all, int64_t face, int piece);
