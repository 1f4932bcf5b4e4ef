/* The constants that a pure Neumann operator takes to zero: one for each component without a fixed unknown.
 */
#pragma once

#include "solve/system.h"

typedef struct {
    sumac_vector *ones; /* owned; 1 at the component's unknowns, and 0 at the others */
    double count;       /* of those */
    int64_t first;      /* one of them, by its global number */
} constant_mode;

/** Starts zeroed. */
typedef struct {
    int count;
    constant_mode *modes; /* owned */
} constant_modes;

/** Free them also after a failure. */
sumac_status constants_create(const linear_system *system, constant_modes *out);
void constants_free(constant_modes *constants);

/** Refuses an operator that does not take them to zero. Overwrites both vectors. */
sumac_status constants_check(const constant_modes *constants, const linear_system *system, sumac_vector *x,
                             sumac_vector *y);

/** The largest share that a component's sum has in the sum of its magnitudes. Overwrites `work`. */
sumac_status constants_imbalance(const constant_modes *constants, const sumac_vector *b, sumac_vector *work,
                                 double *share);

/** Makes each component's entries sum to zero. */
sumac_status constants_remove(const constant_modes *constants, sumac_vector *x);
