/* CG and GMRES. They return success whenever they can state why they stopped. */
#pragma once

#include "precondition/null_space/null_space.h"
#include "solve/progress.h"

/** Starts zeroed. A method creates the vectors that it needs, and keeps them for the next solve. */
typedef struct {
    int64_t count, capacity;
    sumac_vector **vectors;
    sumac_vector *scalars; /* float64 */
} krylov_space;

/** The coefficients of CG's first iterations, which are those of Lanczos' method. */
typedef struct {
    int count;
    double *alphas;  /* [max_iterations], borrowed: the step lengths */
    double *squares; /* as many: r . z before each */
} cg_history;

/** Borrows all that it points to. */
typedef struct {
    const linear_system *system;
    krylov_space *space;
    const sumac_vector *jacobi; /* optional: the preconditioner is this diagonal matrix */
    linear_map preconditioner;  /* or this, if it has a function */
    bool initial_guess;
    int restart;
    cg_history *history; /* optional */
    /* Stop with SUMAC_ROUNDING_LIMIT once the true residual no longer follows the method's own, and with
     * SUMAC_OUT_OF_REACH if the two are so far apart that no correction can help. */
    bool watches_rounding;
    /* Optional. Rounding gives the residual a part along these that no step removes, and on which CG
     * diverges. */
    const null_space *modes;
} krylov_task;

typedef sumac_status krylov_method(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                   progress *state);

sumac_status cg_run(const krylov_task *task, const sumac_vector *b, sumac_vector *x, progress *state);
sumac_status gmres_run(const krylov_task *task, const sumac_vector *b, sumac_vector *x, progress *state);

/** Makes sure of the first `count` vectors. `space->vectors` may move. */
sumac_status krylov_reserve(const linear_system *system, krylov_space *space, int count);
sumac_status krylov_reserve_scalars(const linear_system *system, krylov_space *space, int count);
void krylov_space_free(krylov_space *space);

/** r = b - A x, and its norm. */
sumac_status krylov_measure(const linear_system *system, const sumac_vector *b, const sumac_vector *x,
                            sumac_vector *r, double *norm);

/** r = r / norm, unless that is 0 or not finite. The norm need not be in the range of r's precision. */
sumac_status krylov_normalize(sumac_vector *r, double norm);

/** r = (b - A x) / norm, so that squares neither overflow nor underflow, whatever the scale of the data. */
sumac_status krylov_residual(const linear_system *system, const sumac_vector *b, const sumac_vector *x,
                             sumac_vector *r, double *norm);

/** Sets the first iterate and its residual as above, and records iteration 0. */
sumac_status krylov_start(const krylov_task *task, const sumac_vector *b, sumac_vector *x, sumac_vector *r,
                          double *norm, progress *state);

/** z = M r. */
sumac_status krylov_precondition(const krylov_task *task, const sumac_vector *r, sumac_vector *z);
