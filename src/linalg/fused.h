/* Fused passes over vectors, whose scalars can stay in device memory. passes/list.h has the list.
 *
 * Keep the scalars in a float64 vector, and read it when the host must know. With rr, pq and so on pointing
 * into one, iteration k of CG moves 10 numbers an unknown beside the apply, and never waits:
 *
 *   q = A p
 *   PASS_DOT         {p, q}     gate {rr + k, tolerance^2}                   sums pq + k
 *   PASS_ADD_SQUARE  {r, q}     gate {pq + k, 0}  {-1, rr + k, pq + k}       sums rr + k + 1
 *   PASS_DIRECTION   {x, p, r}  gate {pq + k, 0}  {1, rr + k, pq + k}, {1, rr + k + 1, rr + k}
 *
 * After convergence, a NaN or a curvature that is not positive, all later gates are closed. So the host may
 * look only every few iterations, and still finds the iterate at which CG stopped, and why.
 *
 * On a device that spans ranks a pass with sums is collective. It waits, since the sums meet on the host.
 */
#pragma once

#include "linalg/kernels/list.h"
#include "linalg/vector.h"

typedef struct {
    const sumac_vector *vectors[PASS_VECTORS]; /* in the order of the pass's letters; some are written */
    pass_coefficient coefficients[PASS_COEFFICIENTS];
    pass_gate gate;
    double *sums; /* device memory for the pass's sums, side by side; it may hold a coefficient or the gate */
} pass_call;

/** Checks the vectors, and enqueues the pass on the first one's device. An output may also be given as an
 * input, which then has the old values. */
sumac_status pass_run(pass_kind kind, const pass_call *call);

/** The same, but waits, and puts the sums in host memory in place of `call->sums`. */
sumac_status pass_run_to_host(pass_kind kind, const pass_call *call, double *sums);

/** Enqueues a check of x; `check.counts` is set here. */
sumac_status pass_run_check(const sumac_vector *x, answer_arguments check);
