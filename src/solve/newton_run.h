/* What the files of Newton's method share. newton_step.c finds a step, newton_search.c decides how much of it
 * to take, newton_path.c where to start and how to reach the boundary values, and difference_scale.c chooses
 * the step of a Jacobian by differences. All calls are collective. */
#pragma once

#include <sumac/newton.h>

#include "solve/solver.h"

enum {
    MULTIGRID_CHANCES = 3
};

/** It owns or keeps alive all that it points to. */
struct sumac_newton {
    sumac_operator *residual, *jacobian;
    linear_system system; /* of the residual */
    stop_rule stop;
    bool chooses_typical; /* the option `typical` of the differences, which the caller did not give */
    double length;        /* if so, the longest side of the box around the mesh */

    /* The solvers are made in a step, when u holds a state at which the Jacobian exists. */
    sumac_solver_options linear;
    sumac_solver *solver;
    sumac_solver *multigrid; /* comes first if the caller gave no linear options */
    int multigrid_chances;   /* the failures in a row after which it is given up */

    sumac_vector *u, *f, *step;    /* f is F(u), and the next iterate is u - step */
    sumac_vector *trial, *trial_f; /* free between line searches */
    sumac_vector *guess, *saved;   /* u at the start of the solve, and at that of an increment */
    sumac_vector *good_state;      /* the latest u at which Chebyshev or multigrid could be set up */
    /* These are zero at the free unknowns: the caller's values, and those that the free entries of u belong
     * to after a solve. */
    sumac_vector *wanted, *reached;
    bool has_run;
};

/** One solve. */
typedef struct {
    sumac_newton *newton;
    progress state;
    double norm;       /* of f */
    double least_norm; /* since the latest start or increment */
    double travelled;  /* the sum of the norms of all steps */
    bool step_is_good; /* it leaves at most half of the residual of its linear system */
    bool is_monotone;  /* the residual must not rise */
    int rises;         /* the steps that have raised it since it was least */
    bool has_risen;
    bool is_past_jump;     /* a step has spread a jump in the fixed values */
    bool prefers_cut_back; /* if the preconditioner fails, try a smaller increment and not an older state */
} newton_run;

/** Sets f and its norm, and the physics' outputs, from u. */
sumac_status newton_evaluate(newton_run *run);

sumac_status newton_measure_mesh(sumac_newton *newton);

/** Adapts the differences to u. `size` is that of unknowns to come, or 0. It overwrites the step and the
 * trial vectors, and usually takes 2 to 12 applies. */
sumac_status newton_linearize(newton_run *run, double size);

/** Solves F' step = f, to this tolerance unless the caller has chosen one. A failure of the linear solver is
 * SUMAC_ERROR_SOLVE, and sets the reason. */
sumac_status newton_find_step(newton_run *run, double tolerance);

/** Moves u along the step, or sets the reason why it cannot. Either way f belongs to u. */
sumac_status newton_search_line(newton_run *run);

/** Takes steps from an evaluated u, until there is a reason to stop or the norm of f is at most `enough`. */
sumac_status newton_iterate(newton_run *run, double enough);

/** The whole solve. It leaves a reason unless it fails for another cause than the iteration. */
sumac_status newton_follow_path(newton_run *run);
