/* A face of a tensor-product cell is integrated in a permuted copy of that cell, in which it lies where the
 * last reference coordinate is 0. The axis across the face is swapped with the last one, which is then
 * reversed if the face was at its upper end. One loop and one set of 1D tables thus serve all sides. */
#pragma once

#include <sumac/mask.h>

#include "element/element.h"

/** The face's side number in the permuted cell. */
static inline int permuted_side(int dim)
{
    return 2 * (dim - 1);
}

/** The local index in the original cell of the permuted cell's DoF `local`. */
static inline int permuted_local_index(const element *e, int side, int local)
{
    const int last = e->cell->dim - 1;
    int at[3] = {e->lattice[local][0], e->lattice[local][1], e->lattice[local][2]};
    const int depth = side % 2 ? e->degree - at[last] : at[last];
    at[last] = at[side / 2];
    at[side / 2] = depth;
    return element_node_at(e, at);
}

static inline uint16_t permuted_mask(int dim, int side, unsigned mask)
{
    const int axis = side / 2, last = dim - 1;
    const unsigned of_axis_0 = SUMAC_MASK_UPPER(0) | SUMAC_MASK_FACE(0) | SUMAC_MASK_EDGE(0);
    const unsigned differing = ((mask >> axis) ^ (mask >> last)) & of_axis_0;
    const unsigned swapped = mask ^ (differing << axis) ^ (differing << last);
    return (uint16_t)(side % 2 ? swapped ^ SUMAC_MASK_UPPER(last) : swapped);
}
