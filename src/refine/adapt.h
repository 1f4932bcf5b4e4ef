/* The steps of refining and coarsening. `marks` has a sumac_mark for each cell of the old mesh, and `hanging`
 * is its table of hanging vertices, or NULL if it has none. */
#pragma once

#include "mesh/tensor/hanging.h"

static inline mesh_origin origin_of(const sumac_mesh *mesh, sumac_index cell)
{
    return mesh->origins ? mesh->origins[cell] : (mesh_origin){.root = cell};
}

/** Which of its parent's children a cell is. */
static inline int child_number(mesh_origin origin)
{
    return (origin.offset[0] & 1) | (origin.offset[1] & 1) << 1 | (origin.offset[2] & 1) << 2;
}

static inline bool share_ancestor(mesh_origin a, mesh_origin b, int level)
{
    bool same = a.root == b.root && a.level >= level && b.level >= level;
    for (int axis = 0; axis < 3 && same; axis++)
        same = a.offset[axis] >> (a.level - level) == b.offset[axis] >> (b.level - level);
    return same;
}

/** A hash of the root's cells. It takes a pass over a mesh that is its own root. */
uint64_t mesh_root_fingerprint(const sumac_mesh *mesh);

/** Leaves SUMAC_COARSEN only on families that the mesh has whole, all so marked. Returns whether there are
 * any. */
bool marks_keep_broken_families(const sumac_mesh *mesh, int8_t *marks);

/** Raises marks by as little as gives a balanced mesh, with SUMAC_COARSEN left on whole families only. */
sumac_status marks_balance(const sumac_mesh *mesh, const midpoint *hanging, int8_t *marks);

/** Carries out balanced marks. */
sumac_status marks_apply(const sumac_mesh *mesh, const midpoint *hanging, const int8_t *marks,
                         sumac_mesh **adapted);

/** Gives the cells of `made`, which have their vertices, the origins, curved nodes and tags of the old ones.
 *  first[cell] is what becomes of an old cell: itself, its first child or its parent. The tags are not yet
 *  settled. */
sumac_status marks_inherit(const sumac_mesh *mesh, const int8_t *marks, const sumac_index *first,
                           sumac_mesh *made);
