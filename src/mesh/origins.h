/* Where the cells of a mesh lie in its root, the mesh that it descends from by refining and partitioning. */
#pragma once

#include "mesh/mesh.h"

static inline mesh_origin origin_of(const sumac_mesh *mesh, sumac_index cell)
{
    return mesh->origins ? mesh->origins[cell] : (mesh_origin){.root = cell};
}

/** Which of its parent's children a cell is. */
static inline int child_number(mesh_origin origin)
{
    return (origin.offset[0] & 1) | (origin.offset[1] & 1) << 1 | (origin.offset[2] & 1) << 2;
}

/** Whether a corner of a cell is a corner of its root too. */
static inline bool corner_is_of_root(const sumac_mesh *mesh, sumac_index cell, int corner)
{
    const mesh_origin origin = origin_of(mesh, cell);
    const double *at = mesh_shape_of(mesh, cell)->corners[corner];
    bool of_root = true;
    for (int a = 0; a < mesh->dim; a++) of_root &= (origin.offset[a] + (int)at[a]) % (1 << origin.level) == 0;
    return of_root;
}

/** Whether a side of a cell lies in the same side of its root. Cells of level 0 may have any shape. */
static inline bool side_is_of_root(mesh_origin origin, int side)
{
    return origin.level == 0 || origin.offset[side / 2] == (side & 1 ? (1 << origin.level) - 1 : 0);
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
