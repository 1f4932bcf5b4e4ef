/* Fused vector kernels: each does a few operations in one loop over the entries, and its scalars can stay in
 * device memory. kernels/list.h lists them.
 *
 * Keep the scalars in a float64 vector, and read it when the host must know. With rr, pq and so on pointing
 * into one, iteration k of CG moves 10 numbers an unknown beside the apply, and never waits:
 *
 *   q = A p           vectors     runs if                  coefficients                          sum
 *   FUSED_DOT         {p, q}      rr[k] > tolerance^2                                            pq[k]
 *   FUSED_ADD_SQUARE  {r, q}      pq[k] > 0                -rr[k] / pq[k]                        rr[k + 1]
 *   FUSED_DIRECTION   {x, p, r}   pq[k] > 0                rr[k] / pq[k], rr[k + 1] / rr[k]
 *
 * After convergence, a NaN or a curvature that is not positive, all later predicates are false. So the host
 * may read the scalars only every few iterations, and still finds the iterate at which CG stopped, and why.
 *
 * On a device that spans ranks a kernel with sums is collective. It waits, since the sums meet on the host.
 */
#pragma once

#include "linalg/kernels/list.h"
#include "linalg/vector.h"

typedef struct {
    const sumac_vector *vectors[FUSED_VECTORS]; /* in the order of the letters in the list */
    fused_coefficient coefficients[FUSED_COEFFICIENTS];
    fused_predicate predicate;
    double *sums; /* device memory for the sums, side by side; a coefficient or the predicate may read it */
} fused_call;

/** Checks the vectors, and enqueues the kernel on the first one's device. An output may also be given as an
 * input, which then has the old values. */
sumac_status fused_run(fused_kind kind, const fused_call *call);

/** The same, but waits, and puts the sums in host memory in place of `call->sums`. */
sumac_status fused_run_to_host(fused_kind kind, const fused_call *call, double *sums);

/** Enqueues y = factor x, where one of the two is float32 and the other float64. */
sumac_status vector_convert(double factor, const sumac_vector *x, const sumac_vector *y);

/** Enqueues a search for NaNs and infinities in x. `answer` is memory of x's device. */
sumac_status fused_run_check(const sumac_vector *x, sumac_check check, int *answer);
