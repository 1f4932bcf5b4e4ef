/* The orders in which formats list the nodes of a cell. */
#pragma once

#include "mesh/node_order.h"

typedef enum {
    ORDER_VTK,
    ORDER_GMSH,
    ORDER_LOCAL,  /* that of the geometry's element */
    ORDER_EXODUS, /* up to degree 2 */
    ORDER_MED,    /* up to degree 2 */
    ORDER_PETSC,  /* of a cell that lists its vertices */
    ORDER_XDMF    /* VTK's up to degree 2; above that, writers differ: see tensor_recognize_order */
} node_order;

/** For a cell that lists so many `nodes`, sets local[k] to the local index of node k, or to -1 if the element
 * lacks it. Corners and edges come first, so a serendipity cell uses the start of the table. `local` has room
 * for `nodes`, and for all of the element's. */
void node_order_list(node_order order, const element *geometry, int nodes, int *local);

/** Of VTK's, Gmsh's and the local order, the one that puts neighbouring nodes of this cell closest together.
 *  `nodes` count `points` from `base`. */
node_order tensor_recognize_order(const element *geometry, const int64_t *nodes, int64_t base,
                                  const double *points, int columns);
