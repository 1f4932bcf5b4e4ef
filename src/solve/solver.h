/* A solver joins a system, a preconditioner and a Krylov method. */
#pragma once

#include "solve/correction.h"

/** It keeps alive all that the system and the options point to. An inner solver is older than the outer one
 * and never changes, so solvers cannot keep each other alive. */
struct sumac_solver {
    owners owners;
    linear_system system;
    sumac_solver_options options;
    bool is_ready;   /* the latest update succeeded */
    bool is_solving; /* a callback must not start another solve or an update */
    null_space modes;
    preconditioner preconditioner;
    krylov_task task;
    krylov_space space;
    /* b without its fixed entries and its projection on the modes; NULL if there are neither. */
    sumac_vector *rhs;
};

extern const preconditioner_ops inner_solver_ops;

static inline sumac_comm *solver_comm(const sumac_solver *solver)
{
    return solver ? system_comm(&solver->system) : NULL;
}

/** Collective. Checks a caller's options, which all ranks must share, and fills in the defaults but for the
 * tolerance. `usual` is the default method. Destroy the inner solver of `ours`, also after a failure. */
sumac_status solver_read_options(sumac_comm *comm, const sumac_solver_options *theirs, sumac_method usual,
                                 sumac_solver_options *ours);
const preconditioner_ops *solver_preconditioner_kind(const sumac_solver_options *options);

/** Finds the null space again if it no longer holds, since parameters can change it. */
sumac_status solver_review_modes(sumac_solver *solver);

/** Refuses a solver that is in the middle of a solve. */
sumac_status solver_check_idle(const sumac_solver *solver);

typedef enum {
    SOLVE_FOR_CALLER,
    SOLVE_NEWTON_STEP,      /* accepts whatever residual rounding leaves */
    SOLVE_AS_PRECONDITIONER /* starts from zero, trusts its residual, and may miss the tolerance */
} solve_purpose;

/** A solve on vectors that are known to fit. `state` starts zeroed, but for a tolerance that is to replace
 * the solver's own. */
sumac_status solver_run(sumac_solver *solver, solve_purpose purpose, const sumac_vector *b, sumac_vector *x,
                        progress *state);

/* Collective. These refuse a problem that has no solution, or more than one, with a message that names the
 * body. */

/** Refuses modes beyond the constants of a pure Neumann problem, unless `up_to_constant` allows them. */
sumac_status ill_posed_check_modes(const linear_system *system, const null_space *modes, bool up_to_constant);

/** Refuses a right-hand side whose imbalance is above the `allowed` share. An imbalance that is no more than
 * rounding leaves, or that is small beside the relative `tolerance`, does not count. Sets `share` in either
 * case. */
sumac_status ill_posed_check_balance(const linear_system *system, const null_space *modes,
                                     const sumac_vector *b, double tolerance, double allowed, double *share);
