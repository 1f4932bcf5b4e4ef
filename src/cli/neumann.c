/* What the program adds to the solve of a pure Neumann problem. */
#include <float.h>
#include <math.h>

#include "solve.h"

enum {
    FINER_POINTS = 3 /* beyond the degree, or beyond the rule that is to be judged */
};

/* The integral of the formula, or of 1, times each basis function. */
static outcome integrate_basis(const problem *task, expression *formula, sumac_vector **integrals)
{
    problem finer = *task;
    finer.fixed = NULL;
    finer.settings.quadrature = SUMAC_GAUSS;
    finer.settings.points = task->settings.degree + FINER_POINTS;
    const condition_list source = {1, {{CONDITION_SOURCE, "--exact", NULL, formula}}};
    return conditions_integrate(&source, &finer, integrals);
}

outcome neumann_match_means(const problem *task, sumac_solver *solver, expression *exact)
{
    sumac_vector *weights = NULL, *integrals = NULL;
    outcome result = integrate_basis(task, NULL, &weights);
    if (!result && exact) result = integrate_basis(task, exact, &integrals);
    if (!result) result = check(sumac_solver_set_means(solver, weights, integrals, task->x));
    sumac_vector_destroy(weights);
    sumac_vector_destroy(integrals);
    return result;
}

/* The share by which the loads change under a finer rule. */
static outcome estimate_quadrature_error(const problem *task, const condition_list *conditions, double *share)
{
    problem finer = *task;
    const int points =
        task->settings.points > task->settings.degree ? task->settings.points : task->settings.degree + 1;
    finer.settings.quadrature = SUMAC_GAUSS;
    finer.settings.points =
        points + FINER_POINTS < SUMAC_MAX_POINTS ? points + FINER_POINTS : SUMAC_MAX_POINTS;
    sumac_vector *used = NULL, *change = NULL;
    double size = 0;
    outcome result = conditions_integrate(conditions, task, &used);
    if (!result) result = conditions_integrate(conditions, &finer, &change);
    if (!result) result = check(sumac_vector_update(1, used, -1, change));
    if (!result) result = check(sumac_vector_norm(change, SUMAC_NORM_1, share));
    if (!result) result = check(sumac_vector_norm(used, SUMAC_NORM_1, &size));
    *share /= size;
    sumac_vector_destroy(used);
    sumac_vector_destroy(change);
    return result;
}

outcome neumann_check_quadrature(const problem *task, const condition_list *conditions, double imbalance)
{
    const double rounding = sqrt(task->settings.precision == SUMAC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    if (imbalance <= rounding) return OUTCOME_OK;
    double error = 0;
    const outcome result = estimate_quadrature_error(task, conditions, &error);
    /* Where the data jump, the finer rule errs about as much as the one that it judges. */
    if (result || imbalance <= 4 * error) return result;
    return REFUSE(
        "%s: the sources do not balance. On a body that nothing holds, as in a pure Neumann problem, sources "
        "and fluxes must sum to zero, but %.3g%% of them is left over, and quadrature explains only %.2g%%. "
        "Either the data are wrong, so that there is no solution, or they balance only on a shape that the "
        "mesh approximates: then --imbalance %.2g drops the rest",
        mesh_name, 100 * imbalance, 100 * error, 1.1 * imbalance);
}
