/* The slots of a cell: one for each node, in tensor order. */
#pragma once

#include "mesh/mesh.h"

enum {
    CELL_NODES_MAX = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1),
    FACE_SLOTS_MAX = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1)
};

/** Lists the slots of an edge or face of dimension `dim`, in the tensor order that its `corners` give, and
 *  returns their number. Two cells' lists for corners that stand for each other name the same nodes in turn.
 */
int slots_between(int degree, int dim, const uint8_t *corners, int *slots);

/** The same for a whole side of a cell of dimension `dim`. */
int slots_of_side(int degree, int dim, int side, int *slots);

/** Whether a slot lies in a hanging face or edge. The corner that the cell shares with its parent does not
 *  count. */
bool local_node_hangs(unsigned mask, int degree, int dim, int slot);
