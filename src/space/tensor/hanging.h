/* The masks of a space on quadrilaterals or hexahedra. docs/constraints.md describes them. */
#pragma once

#include "mesh/mesh.h"

/** The corner that a masked cell shares with its parent. */
static inline int parent_corner_of(unsigned mask)
{
    return (int)(mask & (SUMAC_MASK_UPPER(0) | SUMAC_MASK_UPPER(1) | SUMAC_MASK_UPPER(2)));
}

/** Whether a node lies in a hanging face or edge. The corner that the cell shares with its parent does not
 *  count. */
bool local_node_hangs(unsigned mask, int degree, int dim, int local);

/** Replaces the coarse values that a cell's hanging faces and edges hold by those at the cell's own nodes. */
void hanging_resolve(const element *e, unsigned mask, double *values);

/** The tables that take a masked cell's geometry to the nodes that `e` has in the cell's parent. */
void hanging_parent_tables(const element *geometry, const element *e, unsigned mask, element_tables *out);
