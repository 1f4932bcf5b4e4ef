/* A sparse Cholesky factor on the host, by CHOLMOD. The library is loaded on first use. */
#pragma once

#include "linalg/csr.h"

typedef struct cholesky cholesky;

/** Fails with SUMAC_ERROR_UNSUPPORTED if the build or the machine lacks CHOLMOD. */
sumac_status cholesky_create(cholesky **out);
void cholesky_destroy(cholesky *factor);

/** Factors a symmetric matrix whose diagonal is in (0, 2], from its float64 values and 64-bit indices. Fails
 * with SUMAC_ERROR_LIMIT if that takes more than `most_flops`, and with SUMAC_ERROR_SOLVE if a pivot is below
 *  `least_pivot` times the largest. */
sumac_status cholesky_factor(cholesky *factor, const sumac_csr *matrix, double most_flops,
                             double least_pivot);

/** Replaces the right-hand side by the solution. */
sumac_status cholesky_solve(cholesky *factor, double *values);
