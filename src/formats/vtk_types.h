/* VTK's types of cells. */
#pragma once

#include "formats/entities.h"

sumac_status vtk_kind(int64_t type, int64_t nodes, entity_kind *kind);

/** The linear, quadratic or Lagrange type of a cell with this many nodes. VTK locates a point in a quadratic
 * tetrahedron or prism only to a few digits, so one that `has_fields` to be probed gets the Lagrange type. */
uint8_t vtk_type(const reference_cell *shape, int nodes, bool has_fields);
