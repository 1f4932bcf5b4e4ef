/* Solving on multigrid's coarsest level. */
#pragma once

#include "precondition/chebyshev.h"
#include "precondition/direct.h"
#include "solve/krylov.h"

/** Starts zeroed, and must not move. */
typedef struct {
    linear_map solve; /* the chosen method */
    const char *name;
    /* Set by the owner if it has a higher precision to fall back on. An update then fails with
     * SUMAC_ERROR_SOLVE if it finds an eigenvalue of D^-1 A below this. */
    double least_eigenvalue;

    chebyshev polynomial;
    direct_solver direct;
    krylov_space gmres;
    sumac_matrix *matrix; /* owned; for the caller's own method */
} coarse_solver;

/** Chooses a method for the operator, which is borrowed and the same in every call, and sets it up. */
sumac_status coarse_update(coarse_solver *coarse, sumac_operator *op, const sumac_solver_options *options);
void coarse_free(coarse_solver *coarse);
