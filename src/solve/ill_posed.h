/* Refusing a problem that has no solution, or more than one, with a message that names the body. Collective.
 */
#pragma once

#include "precondition/null_space/null_space.h"

/** Refuses modes beyond the constants of a pure Neumann problem, unless `up_to_constant` allows them. */
sumac_status ill_posed_check_modes(const linear_system *system, const null_space *modes, bool up_to_constant);

/** Refuses a right-hand side whose imbalance is above the `allowed` share. An imbalance that is no more than
 * rounding leaves, or that is small beside the relative `tolerance`, does not count. Sets `share` in either
 * case. */
sumac_status ill_posed_check_balance(const linear_system *system, const null_space *modes,
                                     const sumac_vector *b, double tolerance, double allowed, double *share);
