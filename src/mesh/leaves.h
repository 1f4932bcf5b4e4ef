/* Meshes that hold leaf cells only, and do not say which vertices hang. */
#pragma once

#include "mesh/hanging.h"

/** Finds the hanging vertices of a mesh that has its topology, and makes its masks and links. */
sumac_status leaves_connect(sumac_mesh *mesh, const vertex_cells *around);

/** Refuses a vertex of the boundary that lies in a face of the boundary, unless it is at a corner, hangs on
 * an edge, or belongs to the other side of a slit. */
sumac_status leaves_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table);
