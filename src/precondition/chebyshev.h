/* Chebyshev's iteration on D^-1 A: a preconditioner, a smoother and a coarse solver. It has no inner
 * products. */
#pragma once

#include "solve/spectrum.h"

/** Starts zeroed, but for the system and the degree. It owns the vectors that it writes. */
typedef struct {
    linear_system system;
    int degree;                   /* the number of steps */
    interval range;               /* in which it damps the error */
    const sumac_vector *diagonal; /* optional, borrowed: an update reads it, and does not compute it again */
    sumac_vector *inverse_diagonal;
    sumac_vector *product, *spare; /* free for others between runs */
} chebyshev;

enum {
    CHEBYSHEV_QUICK_STEPS = 20
};

/** Takes the diagonal, and sets the range to cover the spectrum as far as `steps` of CG find it. For
 *  `modes`, see spectrum_request. */
sumac_status chebyshev_update(chebyshev *method, int steps, const null_space *modes);
void chebyshev_free(chebyshev *method);

/** Improves x as a solution of A x = f. With `from_zero`, x is not read and one apply is saved. */
sumac_status chebyshev_run(const chebyshev *method, const sumac_vector *f, bool from_zero, sumac_vector *x);

/** From zero, as a sumac_apply_function. */
sumac_status chebyshev_apply(const sumac_vector *f, sumac_vector *x, void *method);
