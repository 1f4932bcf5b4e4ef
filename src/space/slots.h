/* The slots of a cell: one for each node, in tensor order. */
#pragma once

#include "mesh/mesh.h"

enum {
    SLOTS_MAX = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1),
    FACE_SLOTS_MAX = (SUMAC_MAX_DEGREE + 1) * (SUMAC_MAX_DEGREE + 1)
};

/** Lists the slots of a vertex, edge or face of dimension `dim`, in the tensor order that its `corners` give,
 *  and returns their number. With `inner`, leaves out those of its own boundary. Two cells' lists for corners
 *  that stand for each other name the same nodes in turn. */
int slots_between(int degree, int dim, const uint8_t *corners, bool inner, int *slots);

/** The same for a whole side of a cell of dimension `dim`. */
int slots_of_side(int degree, int dim, int side, int *slots);

/** Whether a slot lies in a hanging face or edge. The corner that the cell shares with its parent does not
 *  count. */
bool slot_hangs(unsigned mask, int degree, int dim, int slot);

/** The corner of `neighbour` that is the same vertex as `corner` of `cell`. There must be one. */
static inline int corner_in_neighbour(const sumac_mesh *mesh, sumac_index cell, int corner,
                                      sumac_index neighbour)
{
    const sumac_index vertex = mesh->cell_vertices[((int64_t)cell << mesh->dim) + corner];
    const sumac_index *theirs = mesh->cell_vertices + ((int64_t)neighbour << mesh->dim);
    int k = 0;
    while (theirs[k] != vertex) k++;
    return k;
}
