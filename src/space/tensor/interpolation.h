/* What the transfers between whole meshes and between parts share. */
#pragma once

#include "space/space.h"
#include "space/tensor/nodes.h"

typedef struct {
    const sumac_space *from;
    const sumac_space *to;
    rule from_nodes;
    rule to_nodes;
    half_tables halves; /* of `from` */
    double buffers[2][CELL_NODES_MAX];
} space_transfer;

/** Sets those of `to_values` that lie in the overlap, from the old cell's [components][nodes_per_cell]. */
void transfer_overlap(space_transfer *work, const mesh_overlap *overlap, const double *cell_values,
                      double *to_values);

/** Collective. */
sumac_status transfer_between_parts(space_transfer *work, const double *from_values, double *to_values);
