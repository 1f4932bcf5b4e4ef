/* What only simplices need in a mesh. */
#pragma once

#include "mesh/cell.h"

/** See node_order_vtk. */
void triangle_vtk_order(const element *geometry, int *local);
