/* The ends of the spectrum of M A, from the coefficients of CG on a random right-hand side. */
#include <math.h>

#include "solve/krylov.h"

/* Lanczos' matrix is L D L^T, with D = 1 / alpha and the roots of beta under L's diagonal. */
static double diagonal_entry(const cg_step *steps, int k)
{
    return 1 / steps[k].alpha + (k ? steps[k].square / steps[k - 1].square / steps[k - 1].alpha : 0);
}

/* By Sylvester's law of inertia, as many as the shifted matrix has negative pivots. */
static int count_eigenvalues_below(const cg_step *steps, int n, double shift)
{
    int count = 0;
    double pivot = 1;
    for (int k = 0; k < n; k++) {
        const double coupling = k ? steps[k].square / steps[k - 1].square / pow(steps[k - 1].alpha, 2) : 0;
        pivot = diagonal_entry(steps, k) - shift - coupling / pivot;
        count += pivot < 0;
    }
    return count;
}

static double bisect_eigenvalue(const cg_step *steps, int n, int place)
{
    interval around = {0, 0};
    for (int k = 0; k < n; k++) around.upper += diagonal_entry(steps, k);
    for (int round = 0; round < 60; round++) {
        const double middle = (around.lower + around.upper) / 2;
        *(count_eigenvalues_below(steps, n, middle) > place ? &around.upper : &around.lower) = middle;
    }
    return around.upper;
}

sumac_status spectrum_estimate(const preconditioner *m, const null_space *modes, int steps, sumac_vector *b,
                               sumac_vector *x, interval *out)
{
    krylov_space space = {0};
    krylov_task task = {&m->system, &space, .preconditioner = m};
    progress state = {.rule = {.tolerance = 1e-4, .max_iterations = steps}};
    sumac_status status = ALLOCATE(task.history, steps);
    if (!status) status = system_noise(&m->system, 0, x);
    /* Without the smallest eigenvalues, a right-hand side in the range serves a singular operator too. */
    if (!status && !modes) status = system_apply(&m->system, x, b);
    if (!status && modes) status = sumac_vector_copy_async(x, b);
    if (!status && modes) status = null_space_remove(modes, b);
    if (!status) status = cg_run(&task, b, x, &state);
    if (!status && state.result.reason == SUMAC_NOT_POSITIVE)
        status =
            FAIL(SUMAC_ERROR_SOLVE, "the operator is not positive definite, as Chebyshev and multigrid need");
    if (!status && state.result.reason == SUMAC_NOT_FINITE)
        status = FAIL(SUMAC_ERROR_SOLVE, "the operator gives a NaN or an infinity in %s",
                      precision_name(m->system.precision));
    const int n = state.result.iterations;
    *out = !status && n
               ? (interval){bisect_eigenvalue(task.history, n, 0), bisect_eigenvalue(task.history, n, n - 1)}
               : (interval){1, 1};
    free(task.history);
    krylov_space_free(&space);
    return status;
}
