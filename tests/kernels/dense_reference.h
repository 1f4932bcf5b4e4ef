/* The matrix of an operator on triangles, summed over every point and pair of shape functions. From the
 * library it takes the numbering, the nodes and the quadrature rule. Its shape functions and geometry are its
 * own. */
#pragma once

#include "operator/reference.h"

/** Returns [row][column], for free(). The integrand's `trial` has the jets of the trial function's
 * components, followed by those of `state`. Fixed unknowns have the rows and columns of the identity. */
double *dense_reference_matrix(const sumac_space *space, const sumac_constraints *fixed, int points,
                               const double *state, reference_integrand *integrand, void *context);
