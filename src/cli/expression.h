/* Functions of position that users write as text, in muparser's syntax. */
#pragma once

#include <muParserDLL.h>
#include <stdbool.h>

#include "outcome.h"

typedef struct {
    muParserHandle_t parser;
    const char *option; /* such as "--field", borrowed; it starts the messages */
    const char *text;   /* borrowed */
    int dim, count;
    bool is_constant;
    bool failed;        /* a value was not finite; `position` stays there */
    double position[3]; /* the parser's variables */
} expression;

enum {
    EXPRESSION_ANY_COUNT = 0
};

/** Parses `count` expressions in x, y and, in 3D, z, separated by commas. Destroy the result whatever
 * the outcome. */
outcome expression_create(const char *option, const char *text, int dim, int count, expression **out);
void expression_destroy(expression *formula);

/** The first '=' that is no part of a comparison, or NULL. No expression has one. */
const char *expression_find_assignment(const char *text);

/** A sumac_function whose context is an expression. It cannot fail, so call expression_check() after the
 *  last point. From the first value that is not finite on, it gives zeros. */
void expression_evaluate(const double *x, double *values, void *context);

/** Evaluates on all threads at n points, whose positions are `stride` apart. `values` is [n][count]. It fails
 * as expression_check() does, for the first such point. */
outcome expression_evaluate_all(const expression *formula, int64_t n, const double *positions, int64_t stride,
                                double *values);

/** Fails, naming the place, if a value so far was not finite. */
outcome expression_check(const expression *formula);
