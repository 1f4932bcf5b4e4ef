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

/** Points that stand in rows, as the quadrature points of cells do. The arrays are borrowed. */
typedef struct {
    int64_t n_rows;
    const int64_t *offsets;  /* [n_rows + 1]: each row's first point; NULL if each row has one */
    const double *positions; /* of the points, `stride` apart */
    int64_t stride;
} point_rows;

/** How many threads would share so many points. */
int expression_threads(int64_t n_points);

/** Evaluates on all threads. `values` is [row][count][point], and is incomplete if expression_check() then
 * fails, which names the first point whose value is not finite. */
outcome expression_evaluate_all(expression *formula, point_rows points, double *values);

/** Fails, naming the place, if a value so far was not finite. */
outcome expression_check(const expression *formula);
