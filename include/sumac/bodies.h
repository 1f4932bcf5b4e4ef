/** @file
 * How the cells of a mesh fit together: its bodies, faces that coincide, and cells that overlap.
 *
 * A body is a set of cells that are connected by shared vertices. Bodies may touch in any way, and nothing
 * passes between them there. Two faces coincide if they lie at the same place without sharing all their
 * points, or if one is a half (in 3D a quarter, or a quadrilateral's triangle) of the other, and all of the
 * larger face is covered so.
 */
#ifndef SUMAC_BODIES_H
#define SUMAC_BODIES_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** What coincident faces mean. It is an option of sumac_mesh_read_with and of sumac_mesh_create. */
typedef enum {
    SUMAC_COINCIDENT_DEFAULT = 0, /**< in arrays a crack; a file is read, but a solver on it is refused */
    SUMAC_COINCIDENT_MERGE = 1,   /**< their points become one, which joins the cells */
    SUMAC_COINCIDENT_CRACK = 2    /**< both are boundary, and nothing passes between them */
} sumac_coincident;

/** What cells that cover the same place mean. It is an option of the same calls. */
typedef enum {
    SUMAC_OVERLAP_REFUSE = 0,
    SUMAC_OVERLAP_ALLOW = 1 /**< each counts in full, as in overset grids or an interference fit */
} sumac_overlap;

/** What sumac_mesh_get_bodies fills. Faces and cells are those of the whole mesh as it was read or created,
 *  also for a mesh that was refined or partitioned since. */
typedef struct {
    size_t size;
    int64_t bodies;
    int64_t coincident_faces; /**< the pairs that are left */
    int64_t merged_faces;     /**< the pairs that were merged */
    int64_t cells[2];         /**< those of the first pair that is left, if there is one */
    double position[3];       /**< and its middle */
} sumac_bodies_info;

/** The number of bodies, and the faces that coincide. */
SUMAC_API sumac_status sumac_mesh_get_bodies(const sumac_mesh *mesh, sumac_bodies_info *info);

SUMAC_END_C

#endif
