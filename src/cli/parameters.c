#include "parameters.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "progress.h"

static outcome add(parameter_list *list, const char *name, const char *option, const char *text, int dim,
                   int count)
{
    const int place = list->count++;
    list->items[place].name = name;
    for (int other = 0; other < place; other++)
        if (strcmp(list->items[other].name, name) == 0)
            return MISUSE("%s and %s set the same parameter", list->items[other].formula->option, option);
    return expression_create(option, text, dim, count, &list->items[place].formula);
}

static outcome add_named(parameter_list *list, const char *assignment, int dim)
{
    const int length = (int)strcspn(assignment, "=");
    if (length == 0 || !assignment[length])
        return MISUSE("--parameter takes NAME=EXPR[,EXPR...], not '%s'", assignment);
    char *option = NULL;
    if (asprintf(&option, "--parameter %.*s", length, assignment) < 0)
        return REFUSE("too little memory for the parameters");
    list->items[list->count].option = option;
    return add(list, strchr(option, ' ') + 1, option, assignment + length + 1, dim, EXPRESSION_ANY_COUNT);
}

outcome parameters_parse(const parameter_settings *settings, const sumac_physics *physics, int dim,
                         parameter_list *out)
{
    const struct {
        const char *name, *option, *text;
    } scalars[] = {{"c", "--coefficient", settings->coefficient},
                   {"lambda", "--lambda", settings->lambda},
                   {"mu", "--mu", settings->mu}};
    *out = (parameter_list){0};
    outcome result = OUTCOME_OK;
    for (int i = 0; i < 3 && !result; i++)
        if (scalars[i].text) result = add(out, scalars[i].name, scalars[i].option, scalars[i].text, dim, 1);
    for (int i = 0; i < settings->named.count && !result; i++)
        result = add_named(out, settings->named.items[i], dim);
    for (int i = 0, entries = 0; i < out->count && !result; i++)
        result = check_about(out->items[i].formula->option,
                             sumac_physics_get_components(physics, out->items[i].name, dim, &entries));
    return result;
}

static bool underflows(const sumac_operator *op, const double *values, int count)
{
    sumac_operator_info info = {.size = sizeof info};
    double largest = 0;
    for (int k = 0; k < count; k++) largest = fmax(largest, fabs(values[k]));
    return largest > 0 && largest < FLT_MIN && !sumac_operator_get_info(op, &info) &&
           info.precision == SUMAC_FLOAT32;
}

/* Returns the formula's values at the operator's points, or NULL if they are too few to share among threads,
 * one is not finite, or memory is short. */
static double *sample_on_threads(const sumac_operator *op, expression formula, int64_t n_rows,
                                 int64_t *length)
{
    int64_t *offsets = malloc((size_t)(n_rows + 1) * sizeof *offsets);
    const int64_t n =
        offsets && !sumac_operator_get_row_offsets(op, offsets, n_rows + 1) ? offsets[n_rows] : 0;
    *length = n * formula.count;
    double *positions =
        *length && expression_threads(n) > 1 ? malloc((size_t)(n * formula.dim) * sizeof *positions) : NULL;
    double *values = positions ? malloc((size_t)*length * sizeof *values) : NULL;
    if (values &&
        (sumac_operator_get_points(op, positions, n * formula.dim) ||
         expression_evaluate_all(&formula, (point_rows){n_rows, offsets, positions, formula.dim}, values) ||
         formula.failed)) {
        free(values);
        values = NULL;
    }
    free(offsets);
    free(positions);
    return values;
}

/* sumac_operator_set_function evaluates on one thread, which can take longer than a solve. This does the same
 * on all, and leaves to that call whatever goes wrong, so that the messages are the same. It also leaves data
 * that is all zeros, in which the check of a physics' promises would see a vector that is yet to be filled.
 */
static bool try_on_threads(sumac_operator *op, const char *name, const expression *formula)
{
    sumac_operator_info info = {.size = sizeof info};
    sumac_vector *data = NULL;
    int64_t length = 0, zeros = 0;
    double *values =
        sumac_operator_get_info(op, &info) ? NULL : sample_on_threads(op, *formula, info.data_rows, &length);
    while (values && zeros < length && values[zeros] == 0) zeros++;
    const bool is_set =
        values && zeros < length && !sumac_vector_create(info.device, length, info.precision, &data) &&
        !sumac_vector_set_values(data, values, length) && !sumac_operator_set_point_data(op, name, data);
    sumac_vector_destroy(data);
    free(values);
    return is_set;
}

/* A formula without x, y and z is set as a constant, which costs the kernel no memory traffic. */
outcome parameter_set(sumac_operator *op, const char *name, expression *formula)
{
    const char *option = formula->option;
    const int count = formula->count;
    double *values = calloc(count, sizeof *values);
    if (!values) return REFUSE("%s: too little memory", option);
    sumac_status status = SUMAC_OK;
    if (formula->is_constant) {
        expression_evaluate((const double[3]){0}, values, formula);
        status = sumac_operator_set_parameter(op, name, values, count);
    } else {
        progress_stage("evaluating a parameter");
        if (!try_on_threads(op, name, formula))
            status = sumac_operator_set_function(op, name, expression_evaluate, formula, count);
    }
    const bool is_lost = underflows(op, values, count);
    free(values);
    if (is_lost)
        return REFUSE("%s is too small for float32: use --precision float64, or other units", option);
    return status ? check_about(option, status) : expression_check(formula);
}

void parameters_free(parameter_list *list)
{
    for (int i = 0; i < list->count; i++) {
        expression_destroy(list->items[i].formula);
        free(list->items[i].option);
    }
}
