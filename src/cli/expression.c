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

void expression_evaluate(const double *x, double *values, void *context)
{
    expression *formula = context;
    if (!formula->failed) {
        int found = 0;
        memcpy(formula->position, x, sizeof formula->position);
        const double *results = mupEvalMulti(formula->parser, &found);
        for (int i = 0; i < formula->count; i++) {
            values[i] = results ? results[i] : NAN;
            if (!isfinite(values[i])) formula->failed = true;
        }
    }
    if (formula->failed) memset(values, 0, formula->count * sizeof *values);
}

/* A parser serves one thread at a time, so each share of the points gets its own. */
outcome expression_evaluate_all(const expression *formula, int64_t n, const double *positions, int64_t stride,
                                double *values)
{
    const int shares = (int)fmin(fmin(omp_get_max_threads(), MOST_SHARES), (double)n / LEAST_SHARE + 1);
    expression *copies[MOST_SHARES] = {0};
    outcome result = OUTCOME_OK;
    for (int k = 0; k < shares && !result; k++)
        result = expression_create(formula->option, formula->text, formula->dim, formula->count, &copies[k]);
    if (result) n = 0;
#pragma omp parallel for num_threads(shares)
    for (int k = 0; k < shares; k++)
        for (int64_t i = n * k / shares; i < n * (k + 1) / shares; i++) {
            double x[3] = {0};
            memcpy(x, positions + i * stride, formula->dim * sizeof *x);
            expression_evaluate(x, values + i * formula->count, copies[k]);
        }
    for (int k = 0; k < shares; k++) {
        if (!result) result = expression_check(copies[k]);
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
