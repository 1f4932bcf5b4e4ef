/* The checks of an application's map against its mesh. Each takes a space whose map and masks are in range,
 * and in the mesh's axes. Each relies on those before it. */
#pragma once

#include "mesh/tensor/corners.h"
#include "space/numbering.h"

#define TENSOR_ORDER_ADVICE "the map must list a cell's nodes in tensor order, along the axes of its corners"

/** The nodes of each cell. */
static inline int application_nodes(const sumac_space *space)
{
    return space->blocks[0].element->n_dofs;
}

/** Cells that share a vertex, an edge or a face of the mesh have the same unknowns there, and the masks show
 * what hangs in the mesh. With `plain`, the hanging faces and edges are given the coarse unknowns instead. */
sumac_status application_match_topology(sumac_space *space, bool plain);

/** An unknown belongs to one component, and lies in the same place between the same corner unknowns in all
 * cells. That needs no coordinates, and leaves only the corners to be compared by position. */
sumac_status application_check_nodes(const sumac_space *space);

/** An unknown at a corner has one position, or several on periodic sides. */
sumac_status application_check_corners(const sumac_space *space);

/** An unknown at a corner of a cell. One in a hanging face or edge stands for the corner of the cell's
 * parent. */
typedef struct {
    sumac_index unknown;
    sumac_index cell;
    int component;
    int corner;
    bool hangs;
    vec3 position;
    double tolerance;
} corner_use;

static inline bool corner_uses_coincide(const corner_use *a, const corner_use *b)
{
    return vec3_distance(a->position, b->position) <= a->tolerance + b->tolerance;
}

/** For all uses of the unknowns that have several positions. Those of one unknown are consecutive, with the
 * hanging ones last. */
sumac_status application_check_periodic(const sumac_space *space, const corner_use *uses, int64_t count);
