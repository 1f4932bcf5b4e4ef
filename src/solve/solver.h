/* A solver joins a system, a preconditioner and a Krylov method. */
#pragma once

#include "precondition/chebyshev.h"
#include "precondition/multigrid.h"
#include "solve/correction.h"

/** It keeps alive all that the system points to. */
struct sumac_solver {
    linear_system system;
    sumac_solver_options options;
    bool is_ready; /* the latest update succeeded */
    /* As the caller chose it. In `options` it says whether there are modes, for multigrid. */
    bool up_to_constant;

    sumac_vector *jacobi;
    chebyshev polynomial;
    multigrid *cycle;
    null_space modes;

    refinement method;
    krylov_task task;
    krylov_space space;
    sumac_vector
        *rhs; /* b without its fixed entries and its part along the modes; NULL if there are neither */
};

static inline sumac_comm *solver_comm(const sumac_solver *solver)
{
    return solver ? system_comm(&solver->system) : NULL;
}

/** Finds the null space again if it no longer holds, since parameters can change it. */
sumac_status solver_review_modes(sumac_solver *solver);

/** Refuses a body that nothing holds. That is left to a solve, since a host may want only the preconditioner
 * of a singular operator. Multigrid does it before its setup too, which would be long or would fail. */
sumac_status solver_check_held(const sumac_solver *solver);

/** A solve with a tolerance of its own, on vectors that are known to fit. `state` starts zeroed. It
 * succeeds with SUMAC_ROUNDING_LIMIT whatever the residual is that rounding leaves. */
sumac_status solver_run(sumac_solver *solver, const sumac_vector *b, sumac_vector *x, double tolerance,
                        progress *state);
