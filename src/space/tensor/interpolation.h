/* What the interpolations between whole meshes and between parts share. */
#pragma once

#include "space/space.h"

typedef struct {
    const sumac_space *from;
    const sumac_space *to;
    int64_t n_dofs; /* of an old cell */
    element_tables tables;
    double values[ELEMENT_MAX_DOFS], scratch[2 * ELEMENT_MAX_DOFS];
} interpolation;

/** Sets those of `to_values` that lie in the overlap, from the old cell's [components][n_dofs]. */
void interpolate_overlap(interpolation *work, const mesh_overlap *overlap, const double *cell_values,
                         double *to_values);

/** Collective. */
sumac_status interpolate_between_parts(interpolation *work, const double *from_values, double *to_values);
