/* Two things about a mesh's cells that let setup lay them out well: an order and a parity. */
#pragma once

#include "mesh/mesh.h"

/** Lists the cells so that any run of them is compact, measured in cells: `order` is [n_cells]. */
sumac_status curve_order_cells(const sumac_mesh *mesh, sumac_index *order);

/** Gives each cell one bit for each direction of the lattice around it: `parity` is [n_cells]. Each patch
 *  of cells that share faces starts from its first cell in `order`. */
sumac_status parity_find(const sumac_mesh *mesh, const sumac_index *order, uint8_t *parity);
