/* Other orders of the nodes of a cell's geometry. Each function sets local[k] to the element's local index
 * for node k of that order, and `local` is [geometry->n_dofs]. */
#pragma once

#include "mesh/mesh.h"

/** Entity by entity. Each of the `words` names an entity by its first corner, and then by the corner at the
 * end of each of its axes. The nodes inside it follow with the first axis fastest or, if `nested`, as those
 * of a smaller cell of its shape, where a face's edges run in a ring. A '-' stands for a node that the
 * element lacks, whose local index is -1. Returns the number of nodes that the words cover. */
int node_order_listed(const element *geometry, const char *words, bool nested, int *local);

/** VTK's Lagrange cells. At degrees 1 and 2 they agree with its linear and complete quadratic cells. A
 * quadratic pyramid has VTK's 13 nodes and then the middle of its base, and higher ones are refused. */
sumac_status node_order_vtk(const element *geometry, int *local);

/** By position: x fastest, then y, then z. */
void node_order_lexicographic(const element *geometry, int *local);

/** The element's own order after swapping x and y, which is how an inside-out cell is mended. */
void node_order_mirrored(const element *geometry, int *local);

/** Where that swap takes an entity. A second swap takes it back. */
cell_entity entity_mirrored(const reference_cell *shape, cell_entity entity);

static inline int side_mirrored(const reference_cell *shape, int side)
{
    return entity_mirrored(shape, (cell_entity){shape->dim - 1, side}).index;
}
