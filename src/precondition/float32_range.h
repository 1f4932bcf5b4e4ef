/* Whether float32 has the range for a float64 operator's levels of multigrid. */
#pragma once

#include "precondition/system.h"

/** Collective. `level` is `exact` in float32, with its data carried over. Fails with SUMAC_ERROR_SOLVE if a
 * cycle could overflow or underflow on it, or if it does not give the results of `exact`.
 *
 * Otherwise it sets `diagonal`, a vector of the level, and `scale`: the power of two that brings residuals
 * with a norm of 1 or less, and their corrections, to the middle of float32's range. */
sumac_status float32_check_range(const linear_system *exact, const linear_system *level,
                                 sumac_vector *diagonal, double *scale);
