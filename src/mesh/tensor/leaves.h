/* Meshes that hold leaf cells only, and do not say which vertices hang. */
#pragma once

#include "mesh/tensor/hanging.h"

/** Enters the hanging vertices of a mesh that has its topology in a zeroed table. Refuses misplaced ones. */
sumac_status leaves_find_midpoints(const sumac_mesh *mesh, const vertex_cells *around, midpoint *table,
                                   bool *any_hangs);

/** Refuses a vertex that lies in a boundary face of its own body, unless it is at a corner, hangs on an edge,
 * or belongs to the other side of a crack. `bodies` has the body of each vertex. */
sumac_status leaves_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table,
                                   const sumac_index *bodies);
