/* Cells of one body that touch but do not fit, as at a T-junction. Left alone, each would be a crack. */
#pragma once

#include "mesh/tensor/hanging.h"

/** Refuses a vertex that lies in a boundary face of its own body, unless it is at a corner, hangs on an edge,
 *  or belongs to the other side of a crack. `bodies` has the body of each vertex. `table` has the hanging
 *  vertices, and is NULL if the mesh has shapes on which none can hang. */
sumac_status mesh_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table,
                                 const sumac_index *bodies);
