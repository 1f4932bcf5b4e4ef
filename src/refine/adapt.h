/* Refining and coarsening a mesh, whole or ghosted.
 *
 * A mesh of quadrilaterals or hexahedra keeps a 2:1 balance. Any other stays conforming: all its cells get a
 * red split, or some of its simplices are bisected.
 *
 * `marks` has one for each cell of the old mesh: SUMAC_REFINE, SUMAC_KEEP, or minus the number of splits to
 * undo. That is one red split, or up to `dim` bisections.
 */
#pragma once

#include "core/key_table.h"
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

/** What becomes of each cell. */
typedef struct {
    int8_t *marks; /* borrowed */
    bool uniform;  /* every cell of the whole mesh gets a red split */

    /* The rest is owned, and zero unless cells are bisected. A cell or a descendant is bisected just if the
     * edge of its next bisection is halved. */
    cell_split *splits;        /* [n_cells]: each simplex's next bisection */
    sumac_index *n_bisections; /* [n_cells]: of a cell and its descendants */
    key_table halved; /* edges by their ends, rising; the middle of edge k is vertex n_vertices + k */
} adapt_plan;

void plan_free(adapt_plan *plan);

/** The number in `halved` of the edge between two vertices, old or new; -1 if it is whole, or no edge. */
static inline int64_t plan_find_halved(const adapt_plan *plan, int64_t a, int64_t b)
{
    return key_table_find(&plan->halved, (int64_t[]){a < b ? a : b, a < b ? b : a});
}

/** Readies a plan for bisections, with no edge halved yet. `seam` is zeroed without periodic pairs. */
sumac_status plan_start_bisections(const sumac_mesh *mesh, const periodic_seam *seam, adapt_plan *plan);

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
