/* The ends of the spectrum of D^-1 A, from the coefficients of CG on a random right-hand side. */
#pragma once

#include "precondition/null_space/null_space.h"

typedef struct {
    double lower, upper;
} interval;

typedef struct {
    const linear_system *system;
    const sumac_vector *inverse_diagonal;
    const null_space *modes; /* what the lower end leaves out; NULL if that end matters little */
    int most_steps;
} spectrum_request;

/** Both ends lie inside the spectrum. The upper one is close after some 20 steps, and the lower one only if
 * the steps let CG converge. Refuses an operator that proves not to be positive definite. Overwrites b and x.
 */
sumac_status spectrum_estimate(const spectrum_request *request, sumac_vector *b, sumac_vector *x,
                               interval *out);
