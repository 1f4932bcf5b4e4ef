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
        char *option; /* owned, for a --parameter; `name` is then its end */
        const char *name;
        expression *formula;
    } items[MAX_REPEATS + 3];
} parameter_list;

/** Checks the names and parses the expressions. Call parameters_free() whatever the outcome. */
outcome parameters_parse(const parameter_settings *settings, const sumac_physics *physics, int dim,
                         parameter_list *out);
void parameters_free(parameter_list *list);

outcome parameter_set(sumac_operator *op, const char *name, expression *formula);
