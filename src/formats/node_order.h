/* The orders in which formats list the nodes of a quadrilateral or hexahedron. */
#pragma once

#include "mesh/mesh.h"

typedef enum {
    ORDER_VTK,
    ORDER_GMSH,
    ORDER_TENSOR,
    ORDER_EXODUS, /* up to degree 2 */
    ORDER_MED,    /* up to degree 2 */
    ORDER_XDMF    /* VTK's up to degree 2; above that, writers differ: see node_order_recognize */
} node_order;

/** For each node its place in tensor order: `places` is [(degree + 1)^dim]. But for ORDER_TENSOR, corners and
 *  edges come first, so a serendipity cell uses the start of the table. */
void node_order_places(node_order order, int dim, int degree, int *places);

/** Of VTK's, Gmsh's and the tensor order, the one that puts neighbouring nodes of this cell closest together.
 *  `points` has `columns` coordinates. */
node_order node_order_recognize(int dim, int degree, const int64_t *nodes, const double *points, int columns);
