/** @file
 * Solving F(u) = 0 by Newton's method with a line search.
 */
#ifndef SUMAC_NEWTON_H
#define SUMAC_NEWTON_H

#include <sumac/solver.h>

SUMAC_BEGIN_C

/** Holds the Jacobian, its solver and the work vectors. */
typedef struct sumac_newton sumac_newton;

/** For sumac_newton_create. */
typedef struct {
    size_t size;
    /** F', which must read u as a field or as its state; default: by differences, see sumac/difference.h. */
    sumac_operator *jacobian;
    double typical; /**< for those differences; default: chosen in each step from the problem */
    /** For each step. Without a tolerance, a step is solved only as far as the convergence so far warrants.
     * With NULL it is solved by GMRES, with multigrid wherever that works. */
    const sumac_solver_options *linear;
    /** Of |F| over its first value; default 1e-10, and 1e-4 in float32. Where rounding bars it, the solve
     * ends as a linear one does. */
    double tolerance;
    double absolute_tolerance; /**< of |F|; meeting either is enough */
    int max_iterations;        /**< of all steps, those of failed attempts too; default 100 */
    sumac_monitor *monitor;
    void *context;
    int64_t accept_rounding; /**< nonzero: `tolerance` gives way to rounding as the default does */
} sumac_newton_options;
#define SUMAC_NEWTON(...) SUMAC_OPTIONS(sumac_newton_options, __VA_ARGS__)

/** Collective. `residual` is F, with loads as terms of a sum. It must not be linear, since a linear operator
 * reads fixed unknowns as zero. `u` is kept alive. */
SUMAC_API sumac_status sumac_newton_create(sumac_operator *residual, sumac_vector *u,
                                           const sumac_newton_options *options, sumac_newton **newton);
SUMAC_API void sumac_newton_destroy(sumac_newton *newton);

/** Collective. Starts from what u holds, and keeps its fixed entries. If those have jumped since the solve
 * before, or from zero, the first step spreads the jump through the body. It can be called again after the
 * parameters or u have changed. SUMAC_ERROR_SOLVE leaves the last accepted iterate in u, and fills `result`,
 * which may be NULL. */
SUMAC_API sumac_status sumac_newton_solve(sumac_newton *newton, sumac_solve_result *result);

SUMAC_END_C

#endif
