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
