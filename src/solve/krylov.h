/* CG and GMRES. They return success whenever they can state why they stopped. */
#pragma once

#include "precondition/preconditioner.h"
#include "solve/progress.h"

enum {
    KRYLOV_MOST_RESTART = 1000
};

/** Starts zeroed. A method creates the vectors that it needs, and keeps them for the next solve. */
typedef struct {
    int64_t count, capacity;
    sumac_vector **vectors;
    sumac_vector *scalars;               /* float64, [KRYLOV_MOST_RESTART + 1] */
    sumac_vector *residual, *correction; /* for correction.h; the methods leave them alone */
} krylov_space;

/** The coefficients of an iteration of CG, which give a row of Lanczos' matrix. */
typedef struct {
    double alpha, square; /* the step length, and r . z before the step */
} cg_step;

typedef struct krylov_task krylov_task;
typedef sumac_status krylov_method(const krylov_task *task, const sumac_vector *b, sumac_vector *x,
                                   progress *state);
krylov_method cg_run, gmres_run;

/** Borrows all that it points to. */
struct krylov_task {
    const linear_system *system;
    krylov_space *space;
    const preconditioner *preconditioner;
    krylov_method *method; /* for correction.h */
    bool initial_guess;
    int restart;
    cg_step *history; /* optional, [max_iterations] */
    /* Stop with SUMAC_ROUNDING_LIMIT once the true residual no longer follows the method's own, and with
     * SUMAC_OUT_OF_REACH if the two are so far apart that no correction can help. */
    bool watches_rounding;
    /* Optional. Rounding gives the residual a component along these that no step removes, and on which CG
     * diverges. */
    const null_space *modes;
};

/** Whether CG needs a vector for M r, which it otherwise forms in its own kernels. */
static inline bool krylov_is_general(const krylov_task *task)
{
    return task->preconditioner->ops != &identity_ops && !task->preconditioner->diagonal;
}

/** Makes sure of the scalars and the first `count` vectors. `space->vectors` may move. */
sumac_status krylov_reserve(const linear_system *system, krylov_space *space, int count);
void krylov_space_free(krylov_space *space);

/** r = b - A x, and its norm. */
sumac_status krylov_measure(const linear_system *system, const sumac_vector *b, const sumac_vector *x,
                            sumac_vector *r, double *norm);

/** r = r / norm, unless that is 0 or not finite. The methods do this to their residuals, so that squares
 * neither overflow nor underflow, whatever the scale of the data. The norm need not be in the range of r's
 * precision. */
sumac_status krylov_normalize(sumac_vector *r, double norm);

/** Sets the first iterate and its normalized residual, and records iteration 0. */
sumac_status krylov_start(const krylov_task *task, const sumac_vector *b, sumac_vector *x, sumac_vector *r,
                          double *norm, progress *state);

/* The members of krylov_services. */
sumac_status spectrum_estimate(const preconditioner *m, const null_space *modes, int steps, sumac_vector *b,
                               sumac_vector *x, interval *out);
extern const preconditioner_ops coarse_gmres_ops;
