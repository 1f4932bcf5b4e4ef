#include "expression.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_SHARE = 1 << 14, /* of points, for a thread to be worth a parser */
    MOST_SHARES = 64
};

const char *expression_find_assignment(const char *text)
{
    for (const char *sign = strchr(text, '='); sign; sign = strchr(sign + 1, '='))
        if (sign[1] != '=' && (sign == text || !strchr("<>!=", sign[-1]))) return sign;
    return NULL;
}

/* Passes over the text up to the bracket that closes its level, and notes the first comparison whose left
 * side is another one. It recurses only on a text that muparser has accepted. */
static const char *find_chain(const char *text, const char **chained)
{
    bool compared = false;
    for (; *text && *text != ')'; text++) {
        if (*text == '(') text = find_chain(text + 1, chained);
        if (!*text) break;
        if (strchr("&|?:,", *text)) compared = false;
        if (!strchr("<>!=", *text)) continue;
        if (compared && !*chained) *chained = text;
        compared = true;
        text += text[1] == '=';
    }
    return text;
}

static outcome parse(expression *formula, const char *text)
{
    /* muparser would take "x=0", a slip for "x==0", as an assignment. */
    const char *sign = expression_find_assignment(text), *chained = NULL;
    if (sign)
        return REFUSE("%s: '=' at position %td would assign; to compare, write '=='", formula->option,
                      sign - text);

    int found = 0;
    mupSetExpr(formula->parser, text);
    bool is_bad = mupError(formula->parser);
    if (!is_bad) mupEvalMulti(formula->parser, &found);
    if (is_bad || mupError(formula->parser))
        return REFUSE("%s: bad expression: %.200s", formula->option, mupGetErrorMsg(formula->parser));
    if (formula->count == EXPRESSION_ANY_COUNT) formula->count = found;
    if (found != formula->count)
        return REFUSE(
            "%s: expected %d expression%s, one for each component and separated by commas, but found %d",
            formula->option, formula->count, formula->count == 1 ? "" : "s", found);

    /* It would take "a<x<b" as "(a<x)<b", which compares 0 or 1 with b. */
    find_chain(text, &chained);
    if (!chained) return OUTCOME_OK;
    return REFUSE(
        "%s: the comparison at position %td follows another; for a range write 'a<x && x<b', and to "
        "compare the first one's 0 or 1 write '(a<x)<b'",
        formula->option, chained - text);
}

static outcome inspect_variables(expression *formula)
{
    const int used = mupGetExprVarNum(formula->parser);
    formula->is_constant = used == 0;
    for (int i = 0; i < used; i++) {
        const char *name = NULL;
        double *variable = NULL;
        mupGetExprVar(formula->parser, (unsigned)i, &name, &variable);
        if (formula->dim == 2 && variable == &formula->position[2])
            return REFUSE("%s: the mesh is 2D, so there is no z", formula->option);
    }
    return OUTCOME_OK;
}

outcome expression_create(const char *option, const char *text, int dim, int count, expression **out)
{
    static const char *const axes[] = {"x", "y", "z"};
    expression *formula = *out = malloc(sizeof *formula);
    if (!formula) return REFUSE("%s: too little memory", option);
    *formula = (expression){mupCreate(muBASETYPE_FLOAT), option, text, dim, count, .failed = false};
    for (int i = 0; i < 3; i++) mupDefineVar(formula->parser, axes[i], &formula->position[i]);
    mupDefineConst(formula->parser, "pi", M_PI);
    mupDefineConst(formula->parser, "_pi", M_PI); /* muparser's own has only 13 digits in some builds */
    const outcome result = parse(formula, text);
    return result ? result : inspect_variables(formula);
}

void expression_destroy(expression *formula)
{
    if (!formula) return;
    mupRelease(formula->parser);
    free(formula);
}

/* At the formula's position. The values stand `step` apart. */
static void evaluate(expression *formula, double *values, int64_t step)
{
    int found = 0;
    const double *results = mupEvalMulti(formula->parser, &found);
    for (int i = 0; i < formula->count; i++) {
        values[i * step] = results ? results[i] : NAN;
        if (!isfinite(values[i * step])) formula->failed = true;
    }
}

void expression_evaluate(const double *x, double *values, void *context)
{
    expression *formula = context;
    if (!formula->failed) {
        memcpy(formula->position, x, sizeof formula->position);
        evaluate(formula, values, 1);
    }
    if (formula->failed) memset(values, 0, formula->count * sizeof *values);
}

int expression_threads(int64_t n_points)
{
    return (int)fmin(fmin(omp_get_max_threads(), MOST_SHARES), (double)n_points / LEAST_SHARE + 1);
}

static int64_t first_point(const point_rows *points, int64_t row)
{
    return points->offsets ? points->offsets[row] : row;
}

static void evaluate_row(expression *formula, const point_rows *points, int64_t row, double *values)
{
    const int64_t first = first_point(points, row), n = first_point(points, row + 1) - first;
    for (int64_t q = 0; q < n && !formula->failed; q++) {
        const double *x = points->positions + (first + q) * points->stride;
        for (int i = 0; i < 3; i++) formula->position[i] = i < formula->dim ? x[i] : 0;
        evaluate(formula, values + first * formula->count + q, n);
    }
}

/* A parser serves one thread at a time, so each share of the rows gets its own. */
outcome expression_evaluate_all(expression *formula, point_rows points, double *values)
{
    const int shares = expression_threads(first_point(&points, points.n_rows));
    expression *copies[MOST_SHARES] = {0};
    outcome result = OUTCOME_OK;
    for (int k = 0; k < shares && !result; k++)
        result = expression_create(formula->option, formula->text, formula->dim, formula->count, &copies[k]);
    const int64_t n = result ? 0 : points.n_rows;
#pragma omp parallel for num_threads(shares)
    for (int k = 0; k < shares; k++)
        for (int64_t row = n * k / shares; row < n * (k + 1) / shares; row++)
            evaluate_row(copies[k], &points, row, values);
    for (int k = 0; k < shares; k++) {
        if (!result && !formula->failed) {
            formula->failed = copies[k]->failed;
            memcpy(formula->position, copies[k]->position, sizeof formula->position);
        }
        expression_destroy(copies[k]);
    }
    return result;
}

outcome expression_check(const expression *formula)
{
    const double *x = formula->position;
    if (!formula->failed) return OUTCOME_OK;
    if (formula->is_constant) return REFUSE("%s: the value is not finite", formula->option);
    if (formula->dim == 2)
        return REFUSE("%s: the value at (%g, %g) is not finite", formula->option, x[0], x[1]);
    return REFUSE("%s: the value at (%g, %g, %g) is not finite", formula->option, x[0], x[1], x[2]);
}
