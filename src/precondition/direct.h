/* Solving with an operator by assembling it and factoring it on the host. */
#pragma once

#include "precondition/cholesky.h"
#include "precondition/null_space/null_space.h"

/** Starts zeroed, and owns what it points to. */
typedef struct {
    cholesky *factor;
    double *scales;        /* of the rows and columns, to a diagonal of 1 */
    double *values;        /* a vector on its way through the host */
    int64_t first, length; /* this rank's first unknown, and those of all */
} direct_solver;

/** Fails as cholesky_create and cholesky_factor do. */
sumac_status direct_update(direct_solver *direct, sumac_operator *op, const null_space *modes,
                           double most_flops);
void direct_free(direct_solver *direct);

/** An estimate from above for D^-1 A, at the cost of two solves. All ranks get the same. */
sumac_status direct_lowest_eigenvalue(direct_solver *direct, double *lowest);

/** A sumac_apply_function. It waits for the device. */
sumac_status direct_apply(const sumac_vector *b, sumac_vector *x, void *direct);
