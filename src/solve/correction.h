/* A Krylov solve that ends on the true residual, b - A x, and not on the one that the method updates. */
#pragma once

#include "solve/krylov.h"

/** Starts zeroed, but for the method. The vectors are owned, and made by the first solve that needs them. */
typedef struct {
    krylov_method *run;
    sumac_vector *residual, *correction;
} refinement;

/** Runs the method, and then corrects x for as long as its true residual misses the target and falls. If that
 * no longer falls, the reason is SUMAC_ROUNDING_LIMIT. Like the method, it succeeds whenever it has a reason.
 */
sumac_status refinement_solve(refinement *method, const krylov_task *task, const sumac_vector *b,
                              sumac_vector *x, progress *state);

/** Makes sure of the vectors. */
sumac_status refinement_reserve(refinement *method, const linear_system *system);
void refinement_free(refinement *method);
