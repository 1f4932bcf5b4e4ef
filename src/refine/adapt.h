/* Refining and coarsening a mesh, whole or ghosted.
 *
 * A mesh of quadrilaterals or hexahedra keeps a 2:1 balance. Any other stays conforming: all its cells get a
 * red split, or some of its simplices are bisected.
 *
 * `marks` has one for each cell of the old mesh: SUMAC_REFINE, SUMAC_KEEP, or minus the number of splits to
 * undo. That is one red split, or up to `dim` bisections.
 */
#pragma once

#include "mesh/periodic/seam.h"
#include "refine/families.h"

static inline bool mesh_is_curved(const sumac_mesh *mesh)
{
    bool curved = false;
    for (int b = 0; b < mesh->n_blocks; b++) curved |= mesh->blocks[b].nodes != NULL;
    return curved;
}

/** The corners of the face in a link of a seam. */
static inline int link_corner_count(const sumac_mesh *mesh, const mesh_link *link)
{
    return shape_corners(
        shape_side(mesh_shape_of(mesh, link->cell), link_side(mesh, link->cell, link->corners))->shape);
}

/** The bisections of one cell. A tree with room for `size` of them has a bit that is set if its cell is
 *  bisected, and above it a tree with room for size / 2 for each child. */
typedef uint64_t bisection_tree;

enum {
    TREE_SIZE = 63
};

/** Where a child's tree starts. */
static inline int tree_child(int size, int child)
{
    return 1 + child * (size / 2);
}

/** What becomes of each cell. */
typedef struct {
    int8_t *marks; /* borrowed */
    bool uniform;  /* every cell of the whole mesh gets a red split */
    /* Both are owned, and NULL unless cells are bisected. */
    cell_split *splits;    /* each simplex's next bisection */
    bisection_tree *trees; /* not 0 just where the mark is SUMAC_REFINE */
} adapt_plan;

/** Gives a plan its `splits`, and trees that bisect the marked cells once. `seam` is zeroed if there are no
 *  periodic pairs. */
sumac_status plan_start_bisections(const sumac_mesh *mesh, const periodic_seam *seam, adapt_plan *plan);

/** Grows the trees by as little as leaves no hanging vertex, and marks their cells. Refuses to cut a cell
 *  that is no simplex. */
sumac_status plan_close_bisections(const sumac_mesh *mesh, const periodic_seam *seam, adapt_plan *plan);

/** Raises the negative marks of a conforming mesh by as little as leaves whole families, and no hanging
 *  vertex. */
sumac_status marks_conform(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks);

/** For tensor cells: raises marks by as little as gives a balanced mesh, with SUMAC_COARSEN left on whole
 *  families only. The `seam` of the periodic pairs has its `ends`, or is zeroed. */
sumac_status marks_balance(const sumac_mesh *mesh, const periodic_seam *seam, int8_t *marks);

/** How many new cells of a shape come from an old one. An ancestor comes from the first of its family. */
int plan_count_made(const sumac_mesh *mesh, const adapt_plan *plan, sumac_index cell,
                    const reference_cell *shape);

/** Carries out a plan. Each block lists its cells in the order of those that they come from. The caller
 *  destroys `made` also after a failure. */
sumac_status plan_apply(const sumac_mesh *mesh, const adapt_plan *plan, sumac_mesh **made);
