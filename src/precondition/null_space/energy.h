/* Asks an operator or a matrix which of the candidates it, or its transpose, takes to zero. Bodies do not act
 * on each other, so one product tries a candidate of each. */
#pragma once

#include "precondition/null_space/free_motions.h"

/** What rounding can leave of A m, for a mode m that A takes to zero. */
typedef struct {
    double largest; /* entry */
    double energy;  /* |m . A m| */
} rounding_bounds;

typedef struct {
    rounding_bounds bounds; /* for a vector with any one mode of each body */
    bool is_right_null;     /* A m = 0, so a solution can have any multiple of the modes */
    bool is_left_null;      /* m . A x = 0 for all x, so a right-hand side must be orthogonal to them */
} probe_result;

/** Collective. Keeps the candidates that are null within rounding. With `is_expected` the caller
 * knows of such modes, and the test allows for more rounding. Overwrites both vectors. */
sumac_status probe_candidates(candidates *set, bool is_expected, sumac_vector *x, sumac_vector *y,
                              probe_result *out);
