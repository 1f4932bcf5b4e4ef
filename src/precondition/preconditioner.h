/* A preconditioner is a table of functions and a pointer to their data, so one can be built from others. The
 * smoothers and the coarse solver of multigrid are preconditioners too. All calls but freeing are collective.
 */
#pragma once

#include "precondition/null_space/null_space.h"

typedef struct preconditioner preconditioner;

/** What one file defines for its kind. Only `apply` is required. */
typedef struct {
    const char *name;
    size_t data_size; /* so many zeroed bytes are allocated before the first update */
    /** Follows the system's present values. The first call creates what the others reuse. */
    sumac_status (*update)(preconditioner *self);
    /** z = M r. The norm of r is about 1, or as far below as a Krylov method takes it. */
    sumac_status (*apply)(const preconditioner *self, const sumac_vector *r, sumac_vector *z);
    /** Frees what the data points to, also after a failed update. */
    void (*destroy)(void *data);

    /** As `apply`, for r of any size. It is needed only if that makes a difference. */
    sumac_status (*apply_any_size)(const preconditioner *self, const sumac_vector *r, sumac_vector *z);
    /** For a smoother: improves the given x as a solution of A x = f. */
    sumac_status (*smooth)(const preconditioner *self, const sumac_vector *f, sumac_vector *x);
    void (*describe)(const preconditioner *self, sumac_solver_info *info);
    bool needs_positive_definite;
    bool is_costly; /* an update is long, and a solve takes few iterations, whatever its right-hand side */
} preconditioner_ops;

/* The registry. A row has the constant that a file defines, and the value of sumac_preconditioner that
 * selects it. */
#define PRECONDITIONER_TABLE(ROW)                                                                            \
    ROW(identity_ops, SUMAC_NO_PRECONDITIONER)                                                               \
    ROW(jacobi_ops, SUMAC_JACOBI)                                                                            \
    ROW(chebyshev_ops, SUMAC_CHEBYSHEV)                                                                      \
    ROW(multigrid_ops, SUMAC_MULTIGRID)

#define PRECONDITIONER_DECLARE(ops, option) extern const preconditioner_ops ops;
PRECONDITIONER_TABLE(PRECONDITIONER_DECLARE)

/** The caller's function selects the first, and multigrid takes the second for its last level. */
extern const preconditioner_ops callback_ops, direct_ops;

typedef struct {
    double lower, upper;
} interval;

/** What preconditioners need of the Krylov methods, which lie above them. The solver hands it down. */
typedef struct {
    /** The ends of the spectrum of M A, from up to `steps` of CG. Both lie inside the spectrum. The upper one
     * is close after some 20 steps. The lower one is close only if CG converges, and `modes` has the null
     * space; with NULL it means little. Refuses an operator that is not positive definite. Overwrites b and
     * x. */
    sumac_status (*estimate_spectrum)(const preconditioner *m, const null_space *modes, int steps,
                                      sumac_vector *b, sumac_vector *x, interval *out);
    const preconditioner_ops *coarse_gmres;
} krylov_services;

/** The caller sets the members up to `least_eigenvalue`, whose pointers are borrowed, and zeroes the rest. */
struct preconditioner {
    const preconditioner_ops *ops;
    linear_system system;
    const sumac_solver_options *options; /* with the defaults filled in */
    const krylov_services *krylov;
    const null_space *modes; /* of the system; a smoother has none */
    enum {
        AS_PRECONDITIONER,
        AS_SMOOTHER,
        AS_COARSE_SOLVER
    } role;
    /* The update of a coarse solver fails with SUMAC_ERROR_LIMIT if the method would cost more than this, and
     * with SUMAC_ERROR_SOLVE if it finds that D^-1 A has an eigenvalue below the least. */
    enum {
        EFFORT_ANY,
        EFFORT_LOW,
        EFFORT_HIGH
    } effort;
    double least_eigenvalue;

    void *data;
    sumac_vector *diagonal; /* owned; set if M is this diagonal matrix, which CG fuses into its own kernels */
    sumac_vector *work;     /* owned; made on demand, and free for the caller between calls */
};

sumac_status preconditioner_update(preconditioner *self);
/** Frees what it owns. Another update may follow. */
void preconditioner_free(preconditioner *self);

static inline sumac_status preconditioner_apply(const preconditioner *self, const sumac_vector *r,
                                                sumac_vector *z)
{
    return self->ops->apply(self, r, z);
}

/** What an iterative coarse solver leaves of the error. The smoothers leave more. With dense cells the last
 * level takes most of a cycle's time, and half as many steps there cost only an iteration or two. */
static inline double coarse_reduction(const preconditioner *coarse)
{
    return system_has_dense_cells(&coarse->system) ? 0.1 : 0.01;
}

/** Chooses the kind of a coarse solver, and updates it. It finds the null space if the system `is_singular`.
 */
sumac_status coarse_solver_update(preconditioner *coarse, bool is_singular);

/** Creates the matrix unless it exists, and fills it from the system's operator. */
sumac_status coarse_solver_assemble(const preconditioner *coarse, sumac_matrix **matrix);

/** The system that an iterative coarse solver applies. It has `*matrix` if that is faster. */
sumac_status coarse_solver_choose_system(const preconditioner *coarse, sumac_matrix **matrix,
                                         linear_system *system);

/** Fails if `lowest` is below the solver's least eigenvalue, or below `also`. */
sumac_status coarse_solver_check_eigenvalue(const preconditioner *coarse, double lowest, double also);
