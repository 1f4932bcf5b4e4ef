/* Where the cells of a mesh lie in its root, the mesh that it descends from by refining and partitioning. */
#pragma once

#include "mesh/mesh.h"
#include "mesh/split.h"

enum {
    ORIGIN_BITS = 128,
    ORIGIN_MAX_STEPS = ORIGIN_BITS / 2
};

/** The splits that lead from the cell `root` of the root mesh to a cell. It is the same on every rank, and
 *  holds no pointer. */
struct mesh_origin {
    sumac_index root;
    uint8_t root_type;  /* a sumac_cell_type */
    uint8_t level;      /* the number of splits */
    uint8_t bisections; /* how many of them in a row, at the end, are bisections */
    uint8_t n_bits;     /* in the path */
    uint64_t path[2];   /* from the highest bit of the first down, and then zeros; see origin_child */
};

static inline mesh_origin origin_of(const sumac_mesh *mesh, sumac_index cell)
{
    if (mesh->origins) return mesh->origins[cell];
    return (mesh_origin){.root = cell, .root_type = (uint8_t)mesh_shape_of(mesh, cell)->type};
}

/** Whether the path has room for a split. */
bool origin_can_split(mesh_origin origin, cell_split split);

/** A bisection that follows another must be the one that split_next gives. */
mesh_origin origin_child(mesh_origin parent, cell_split split, int child);

typedef struct {
    cell_split split;
    uint8_t child;
    uint8_t start; /* the bits of the path before this step */
} origin_step;

/** Lists all `level` steps, from the root down. */
void origin_trace(mesh_origin origin, origin_step *steps);

/** The step from a cell's parent, which it must have. */
origin_step origin_last_step(mesh_origin origin);

/** `level` is at most the cell's own. */
mesh_origin origin_ancestor(mesh_origin origin, int level);

/** Whether `inner` is `outer` or descends from it. */
bool origin_contains(mesh_origin outer, mesh_origin inner);

/** The last ancestor that two cells of one root cell have in common; that may be either cell itself. */
mesh_origin origin_fork(mesh_origin a, mesh_origin b);

static inline bool share_ancestor(mesh_origin a, mesh_origin b, int level)
{
    return a.root == b.root && a.level >= level && origin_contains(origin_ancestor(a, level), b);
}

/** The *order of origins* goes by root cell, and then depth first through the children. Returns which of two
 *  cells comes first, as for qsort, or 0 if they may overlap: if one contains the other, or if they descend
 *  from different splits of one cell. */
int origin_compare(mesh_origin a, mesh_origin b);

/** Where a cell lies in its ancestor of a level. */
cell_placement origin_placement(mesh_origin origin, int level);

/** Bit k is set if corner k of a cell is a corner of that ancestor too. */
unsigned origin_kept_corners(mesh_origin origin, int level);

static inline bool corner_is_of_root(const sumac_mesh *mesh, sumac_index cell, int corner)
{
    return origin_kept_corners(origin_of(mesh, cell), 0) >> corner & 1;
}

/** The side of a cell's root in which a side of the cell lies, or -1. */
int side_in_root(const sumac_mesh *mesh, mesh_side side);

/** About how many times the lengths of a cell's root were halved to make it. */
int origin_halvings(mesh_origin origin);

/** The cells in the order of origins, which is their own unless pyramids were refined: children stay in the
 *  block of their shape. `order` is [n_cells], and the caller's to free. */
sumac_status mesh_order_by_origin(const sumac_mesh *mesh, sumac_index **order);

/** For each cell of `fine`, the cell of `coarse` that it is or descends from, which must exist; parts must
 *  cover the same region. The two meshes may differ in their blocks, and a cell and its ancestor in their
 *  shapes. `ancestors` is [fine->n_cells], and the caller's to free, also after a failure. */
sumac_status mesh_find_ancestors(const sumac_mesh *coarse, const sumac_mesh *fine, sumac_index **ancestors);

/** Where a cell of `fine` lies in such an ancestor. */
static inline cell_placement mesh_placement(const sumac_mesh *coarse, sumac_index ancestor,
                                            const sumac_mesh *fine, sumac_index cell)
{
    return origin_placement(origin_of(fine, cell), origin_of(coarse, ancestor).level);
}

/** Refuses meshes that do not descend from one root. */
sumac_status mesh_check_one_root(const sumac_mesh *a, const sumac_mesh *b);

/** A hash of the root's cells. It takes a pass over a mesh that is its own root. */
uint64_t mesh_root_fingerprint(const sumac_mesh *mesh);
