/** @file
 * Solving A x = b by CG or GMRES. The vectors stay on their device, and a solve repeats bit for bit.
 *
 * At the fixed unknowns of an operator x gets the entries of b. They count in no norm.
 *
 * A solve has converged when the true residual, b - A x, meets the tolerance. If rounding keeps it above, the
 * solve stops there. The default tolerance then gives way up to 1e-4, or up to 1 in float32. One that the
 * caller chose does so only with `accept_rounding`. In float32 a second solve then measures the error, which
 * must be under 1e-3 of the largest entry. Meeting a tolerance that the caller chose spares that solve.
 *
 * Any other ending fails with SUMAC_ERROR_SOLVE. Unlike other failures, that one fills the
 * result and leaves the last iterate in x. A solver serves one call at a time.
 *
 * All calls that create, update, solve or precondition are collective. The ranks pass the same options, and a
 * function in them is called on all.
 */
#ifndef SUMAC_SOLVER_H
#define SUMAC_SOLVER_H

#include <sumac/base.h>
#include <sumac/operator.h>

SUMAC_BEGIN_C

/** Holds a preconditioner and the work vectors. */
typedef struct sumac_solver sumac_solver;

/** Sets y from x. A status other than SUMAC_OK ends the solve, which returns it. */
typedef sumac_status sumac_apply_function(const sumac_vector *x, sumac_vector *y, void *context);

/** Sees the relative residual of each iterate, as the method updates it, from iteration 0 on. A result other
 * than 0 stops the solve. */
typedef int sumac_monitor(int iteration, double residual, void *context);

/** Receives multigrid's coarsest matrix, on the device and in the levels' precision. It is lent until the
 * next such call, or the solver's end. */
typedef sumac_status sumac_coarse_function(sumac_matrix *matrix, void *context);

/** The Krylov method. */
typedef enum {
    SUMAC_METHOD_DEFAULT = 0, /**< CG; within Newton's method or around an inner solver, GMRES */
    SUMAC_CG = 1,             /**< for a symmetric, positive definite operator and preconditioner */
    SUMAC_GMRES = 2           /**< restarted and flexible, so the preconditioner may vary */
} sumac_method;

/** The built-in preconditioners. */
typedef enum {
    SUMAC_NO_PRECONDITIONER = 0,
    SUMAC_JACOBI = 1,
    SUMAC_CHEBYSHEV = 2, /**< a polynomial in the operator over its diagonal */
    SUMAC_MULTIGRID = 3  /**< a V-cycle over degrees, then over mesh levels; needs an operator of one field */
} sumac_preconditioner;

/** How multigrid solves on its last level. */
typedef enum {
    SUMAC_COARSE_AUTO = 0,
    SUMAC_COARSE_CHOLESKY = 1, /**< by CHOLMOD, on the host */
    SUMAC_COARSE_ITERATIVE = 2 /**< Chebyshev's iteration on the device, or GMRES without symmetry */
} sumac_coarse_method;

/** For all calls that create a solver. */
typedef struct {
    size_t size;
    sumac_method method;
    sumac_preconditioner preconditioner;
    double tolerance;          /**< of |b - A x| / |b|; default 1e-10, and 1e-5 in float32 */
    double absolute_tolerance; /**< of |b - A x|; meeting either is enough */
    int max_iterations;        /**< default 10000 */
    int restart;               /**< of GMRES, up to 1000; default 30 */
    int initial_guess;         /**< nonzero: start from what x holds, and not from zero */
    /** Nonzero: bodies that nothing holds are solved up to their constants and rigid motions, to which x is
     * then orthogonal. Without it only a pure Neumann problem is, in a field of which nothing is fixed. */
    int up_to_constant;
    sumac_monitor *monitor;             /**< with one, the host waits for the device in every iteration */
    sumac_apply_function *precondition; /**< the caller's own, in place of `preconditioner` */
    void *context;                      /**< for all functions in this struct */
    const sumac_vector *diagonal;       /**< of a callback, for Jacobi and Chebyshev; it is kept alive */

    /** Of Chebyshev's polynomial and of multigrid's smoother, up to 100; default 4. On other shapes than
     * quadrilaterals and hexahedra, a smoother takes a multiple of it where the spectrum is wide. */
    int degree;
    int float64_levels; /**< nonzero: multigrid's levels are float64 even where float32 would suffice */
    int coarse_size;    /**< a mesh with no more unknowns than this is not coarsened; default 1000 */
    sumac_coarse_method coarse_method;
    sumac_apply_function *coarse_solve;  /**< the caller's own, in place of `coarse_method` */
    sumac_coarse_function *coarse_setup; /**< optional with it; called on creation and on each update */

    /** On a body that nothing holds the entries of b must sum to zero, within this share of the sum of their
     * magnitudes. That rest is dropped. Default: 0.01 with up_to_constant, and otherwise what rounding
     * leaves. */
    double imbalance;
    /** Nonzero: `tolerance` gives way to rounding as the default does, for a caller who reads the result. */
    int64_t accept_rounding;
    /** Another solver as the preconditioner, in place of `preconditioner`; it is kept alive. It may have
     * another system, with the same device, precision and length. M r is its solve from zero, up to its
     * `tolerance` or its max_iterations. The default method is then GMRES, and CG takes only an inner CG. An
     * update updates it too. */
    sumac_solver *inner_solver;
} sumac_solver_options;
#define SUMAC_SOLVER(...) SUMAC_OPTIONS(sumac_solver_options, __VA_ARGS__)

/** Why an iteration ended. */
typedef enum {
    SUMAC_NOT_RUN = 0, /**< the call failed for another cause than the iteration */
    SUMAC_CONVERGED = 1,
    SUMAC_OUT_OF_ITERATIONS = 2,
    SUMAC_NOT_FINITE = 3,
    SUMAC_NOT_POSITIVE = 4,   /**< the operator, or the preconditioner, is not positive definite */
    SUMAC_BREAKDOWN = 5,      /**< GMRES met a singular operator or preconditioner */
    SUMAC_INCOMPATIBLE = 6,   /**< the loads on a body that nothing holds do not balance */
    SUMAC_STOPPED = 7,        /**< by the monitor */
    SUMAC_NO_DESCENT = 8,     /**< Newton's line search found no smaller residual */
    SUMAC_ROUNDING_LIMIT = 9, /**< a success: the tolerance has given way to rounding */
    SUMAC_OUT_OF_REACH = 10,  /**< rounding leaves too large a residual, or in float32 error */
    SUMAC_NOT_HELD = 11,      /**< a body is free to shift or rotate; see up_to_constant */
    SUMAC_STAGNATION = 12     /**< the restarts of GMRES gain next to nothing */
} sumac_stop_reason;

/** A few words, such as "converged". */
SUMAC_API const char *sumac_stop_reason_name(sumac_stop_reason reason);

/** What a solve fills, whether or not it converges. */
typedef struct {
    size_t size;
    sumac_stop_reason reason;
    int iterations;
    double residual;       /**< relative, and computed afresh from x */
    int linear_iterations; /**< of all steps of Newton's method; otherwise the same as `iterations` */
    /** The largest share of b that did not balance on a body. The residual is that of the rest. */
    double imbalance;
    double tolerance; /**< the relative one that was aimed at: the caller's, or the default */
} sumac_solve_result;

/** Sets up the preconditioner for a square, linear operator with the parameters that it has now. It fails
 * with SUMAC_ERROR_SOLVE if multigrid finds a body that nothing holds, or if it or Chebyshev finds that
 * the operator is not positive definite. */
SUMAC_API sumac_status sumac_solver_create(sumac_operator *op, const sumac_solver_options *options,
                                           sumac_solver **solver);

/** The same for a square matrix, with any preconditioner but multigrid. */
SUMAC_API sumac_status sumac_solver_create_for_matrix(sumac_matrix *matrix,
                                                      const sumac_solver_options *options,
                                                      sumac_solver **solver);

/** For the caller's y = A x, on vectors with the device, precision and length of `like`. */
SUMAC_API sumac_status sumac_solver_create_for_callback(sumac_apply_function *apply, void *context,
                                                        const sumac_vector *like,
                                                        const sumac_solver_options *options,
                                                        sumac_solver **solver);

/** Also lets go of the operator or matrix. */
SUMAC_API void sumac_solver_destroy(sumac_solver *solver);

/** Brings the preconditioner up to date with the operator's parameters, data and state, or the matrix's
 * values. Without this a solve is still right, but may be slower. After a failure only an update can follow.
 */
SUMAC_API sumac_status sumac_solver_update(sumac_solver *solver);

/** Solves A x = b. The two must not overlap. `result` may be NULL. It waits for the device. */
SUMAC_API sumac_status sumac_solver_solve(sumac_solver *solver, const sumac_vector *b, sumac_vector *x,
                                          sumac_solve_result *result);

/** z = M r, the preconditioner alone, for an application's own Krylov method. */
SUMAC_API sumac_status sumac_solver_precondition(sumac_solver *solver, const sumac_vector *r,
                                                 sumac_vector *z);

/** Chooses the free constants of a solution: on each body, each component's sum of `weights` times x becomes
 * that of `integrals`, or with NULL zero. With the result of a load of 1 as the weights, that sets the means.
 */
SUMAC_API sumac_status sumac_solver_set_means(sumac_solver *solver, const sumac_vector *weights,
                                              const sumac_vector *integrals, sumac_vector *x);

/** What sumac_solver_get_info fills. */
typedef struct {
    size_t size;
    int levels;                /**< of multigrid; the next two are 0 and empty without it */
    int64_t coarse_unknowns;   /**< of its last level */
    const char *coarse;        /**< a constant: "cholesky", "chebyshev", "gmres" or "callback" */
    sumac_precision precision; /**< of the levels; an update may raise it to float64 */
    int64_t free_modes;        /**< the constants and rigid motions, of all bodies, up to which it solves */
} sumac_solver_info;

/** The levels that multigrid has built, and the modes that the operator leaves free. */
SUMAC_API sumac_status sumac_solver_get_info(const sumac_solver *solver, sumac_solver_info *info);

/** One whole solve: makes the vector `u` that has the values of `fixed`, and for which op(u) = load in the
 * other rows. `load` has no trial field, and may be NULL for zero. `fixed` is what `op` was created with, or
 * NULL if nothing is fixed. After any failure `u` is NULL. */
SUMAC_API sumac_status sumac_solve(sumac_operator *op, sumac_operator *load, sumac_constraints *fixed,
                                   const sumac_solver_options *options, sumac_vector **u);

/** The same for an operator of several fields. `fixed` and `fields` are those of its options, and give the
 * values. The load may have the test spaces of the operator, or the one space of just one of its fields.
 * `result` may be NULL. */
SUMAC_API sumac_status sumac_solve_fields(sumac_operator *op, sumac_operator *load, sumac_constraints *fixed,
                                          const sumac_field *fields, int64_t n_fields,
                                          const sumac_solver_options *options, sumac_solve_result *result,
                                          sumac_vector **u);

SUMAC_END_C

#endif
