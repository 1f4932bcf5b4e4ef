#include "neumann.h"

#include <float.h>
#include <math.h>

enum {
    FINER_POINTS = 3 /* beyond the degree, or beyond the rule that is to be judged */
};

/* Makes the vector, and fills it with the result of the load, which it destroys. */
static outcome take_load(const problem *task, outcome result, sumac_operator *load, sumac_vector **vector)
{
    if (!result)
        result = check(sumac_vector_create(task->device, task->unknowns, task->settings.precision, vector));
    if (!result && load) result = check(sumac_operator_apply(load, NULL, *vector));
    sumac_operator_destroy(load);
    return result;
}

/* The integral of the formula, or of 1, times each shape function. */
static outcome integrate_shapes(const problem *task, expression *formula, sumac_vector **integrals)
{
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.points = task->settings.degree + FINER_POINTS, .precision = task->settings.precision);
    sumac_operator *load = NULL;
    outcome result = check_about(
        task->mesh_name, sumac_operator_create(task->device, task->space, sumac_load(), options, &load));
    if (!result && formula) result = parameter_set(load, "f", "--exact", formula);
    return take_load(task, result, load, integrals);
}

outcome neumann_match_means(const problem *task, sumac_solver *solver, expression *exact, sumac_vector *u)
{
    sumac_vector *weights = NULL, *integrals = NULL;
    outcome result = integrate_shapes(task, NULL, &weights);
    if (!result && exact) result = integrate_shapes(task, exact, &integrals);
    if (!result) result = check(sumac_solver_set_means(solver, weights, integrals, u));
    sumac_vector_destroy(weights);
    sumac_vector_destroy(integrals);
    return result;
}

static outcome integrate_loads(const problem *task, const condition_list *conditions, sumac_vector **loads)
{
    sumac_operator *load = NULL;
    const outcome result = conditions_create_load(conditions, task, &load);
    return take_load(task, result, load, loads);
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
    outcome result = integrate_loads(task, conditions, &used);
    if (!result) result = integrate_loads(&finer, conditions, &change);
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
        task->mesh_name, 100 * imbalance, 100 * error, 1.1 * imbalance);
}
