/* Refining and coarsening a whole mesh of quadrilaterals or hexahedra with a 2:1 balance. `marks` has a
 * sumac_mark for each cell of the old mesh. A family is the children of one cell, which are consecutive. */
#pragma once

#include "mesh/origins.h"
#include "mesh/periodic/seam.h"

static inline int family_size(const sumac_mesh *mesh)
{
    return 1 << mesh->dim;
}

/** Which of its parent's children a cell is; 0 for a root. */
static inline int child_number(mesh_origin origin)
{
    return origin.level ? origin_last_step(origin).child : 0;
}

/** The first cell of a cell's family, if the mesh has all of that. */
static inline sumac_index family_start(const sumac_mesh *mesh, sumac_index cell)
{
    return cell - child_number(origin_of(mesh, cell));
}

/** How many new cells come from an old one. The parent of a coarsened family comes from its last child. */
static inline int cells_made_from(const sumac_mesh *mesh, const int8_t *marks, sumac_index cell)
{
    if (marks[cell] == SUMAC_REFINE) return family_size(mesh);
    return marks[cell] == SUMAC_KEEP || child_number(origin_of(mesh, cell)) == family_size(mesh) - 1;
}

/** Turns SUMAC_COARSEN into SUMAC_KEEP, except on complete families in which every cell has that mark.
 * Returns whether there are any such families. */
bool marks_keep_incomplete_families(const sumac_mesh *mesh, int8_t *marks);

/** Raises marks by as little as gives a balanced mesh, with SUMAC_COARSEN left on whole families only. The
 *  `seam` of the periodic pairs has its `ends`, or is zeroed if there are no pairs. */
sumac_status marks_balance(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks);

/** Carries out balanced marks. */
sumac_status marks_apply(const sumac_mesh *mesh, const int8_t *marks, sumac_mesh **adapted);

/** Gives the cells of `made`, which have their vertices, the origins, curved nodes and tags of the old ones.
 *  first[cell] is what becomes of an old cell: itself, its first child or its parent. The tags are not yet
 *  settled. */
sumac_status marks_inherit(const sumac_mesh *mesh, const int8_t *marks, const sumac_index *first,
                           sumac_mesh *made);
