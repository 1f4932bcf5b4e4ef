/* Chooses `typical` for a Jacobian by differences, in whatever units the problem has. That of gradients is
 * that of values over the length of the mesh. */
#pragma once

#include <sumac/operator.h>

/** Collective. The longest side of the box around the operator's mesh. */
sumac_status difference_scale_length(const sumac_operator *jacobian, double *length);

/** Collective. Sets `typical` in the terms of the Jacobian, which must be the caller's own, for the state
 * that they read now. `size` is that of the unknowns, or 0 if nothing shows it yet. It overwrites the three
 * vectors, and usually takes 2 to 12 applies. */
sumac_status difference_scale_update(sumac_operator *jacobian, double size, double length,
                                     sumac_vector *const work[3]);
