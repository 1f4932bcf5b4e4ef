/* The closure of some bisections is the coarsest conforming mesh that has them. It is found in a plan's
 * halved edges, and no mesh is built. The calls that halve edges refuse to cut a cell that is no simplex. */
#pragma once

#include "refine/adapt.h"

typedef struct bisection_closure bisection_closure;

/** A cell or one of its descendants. The cell has the path 1, and child k of path p has 2 p + k. */
typedef struct {
    sumac_index cell;
    int32_t path;
} cell_descendant;

/** Asks for one bisection of each cell that is marked SUMAC_REFINE. It borrows the mesh, and the plan, which
 *  comes from plan_start_bisections. Destroy it also after a failure. */
sumac_status closure_create(const sumac_mesh *mesh, adapt_plan *plan, bisection_closure **closure);
void closure_destroy(bisection_closure *closure);

/** Asks for a bisection, and for those of the ancestors. */
sumac_status closure_add(bisection_closure *closure, cell_descendant which);

/** Halves as few more edges as leave no hanging vertex, also across the seam. It marks the cells that are
 *  bisected, and counts their bisections. */
sumac_status closure_complete(bisection_closure *closure, const periodic_seam *seam);

/** Whether a complete closure has a bisection. It must have that of the parent. */
bool closure_has(const bisection_closure *closure, cell_descendant which);
