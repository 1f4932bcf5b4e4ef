/* The values that the command line gives to the parameters of a physics. */
#pragma once

#include <sumac/sumac.h>

#include "expression.h"
#include "options.h"

/** The first three stand for a --parameter of the built-in operators. */
typedef struct {
    const char *coefficient, *lambda, *mu;
    text_list named; /* NAME=EXPR[,EXPR...] */
} parameter_settings;

typedef struct {
    int count;
    struct {
        char *name;
        char *option; /* starts its messages */
        expression *formula;
    } items[MAX_REPEATS + 3];
} parameter_list;

/** Checks the names and parses the expressions. Call parameters_free() whatever the outcome. */
outcome parameters_parse(const parameter_settings *settings, const sumac_physics *physics, int dim,
                         parameter_list *out);
outcome parameters_set(const parameter_list *list, sumac_operator *op);
void parameters_free(parameter_list *list);

/** Sets one parameter. Messages start with `option`. */
outcome parameter_set(sumac_operator *op, const char *name, const char *option, expression *formula);
