/* Pyramids above degree 1 in VTK's files. VTK has no Lagrange pyramid, and its quadratic ones have other
 * spaces than ours. But the map (u, v, w) -> (u (1 - w), v (1 - w), w) turns a pyramid's functions of degree
 * p into polynomials of degree p in each of u, v and w. So a hexahedron of that degree, whose top face is
 * collapsed into the apex, holds the cell and its fields exactly. */
#pragma once

#include "formats/writers.h"

/** Our own dataset: for each such hexahedron in turn, the points of the pyramid's own nodes. */
#define PYRAMIDS_DATASET "/sumac/pyramids"

/** Replaces such pyramids by hexahedra, in a grid of one piece whose arrays on the points hold doubles. */
sumac_status grid_collapse_pyramids(output_grid *grid);

/** If a cell is such a hexahedron, points `kind` and `nodes` at its pyramid, which is the one in `pyramids`
 * after the first `taken` entries, and moves that count on. */
sumac_status vtk_restore_pyramid(const number_array *pyramids, int64_t *taken, entity_kind *kind,
                                 const int64_t **nodes);
