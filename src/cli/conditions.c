#include "conditions.h"

#include <stdlib.h>
#include <string.h>

#include "progress.h"
#include "tag_options.h"

static struct {
    const char *rhs, *dirichlet;
    text_list dirichlet_on, neumann_on; /* TAG=EXPR[,EXPR...] */
} given;

const option_row condition_options[] = {
    {"Data, with one EXPR for each component", .kind = OPTION_HEADING},
    {"rhs", OPTION_TEXT, &given.rhs, "EXPR", .help = "the source (default: 0, or 1 if no data is given)"},
    {"dirichlet", OPTION_TEXT, &given.dirichlet, "EXPR",
     "the values on the whole boundary (default: 0, if no tag is given)", .excludes = "fix|neumann-on"},
    {"dirichlet-on", OPTION_LIST, &given.dirichlet_on, "TAG=EXPR",
     .help = "the values on these faces or nodes"},
    {"neumann-on", OPTION_LIST, &given.neumann_on, "TAG=EXPR",
     .help = "the flux or traction on these faces, or on 'all'; it is 0 on the others"},
    {0}};

static outcome add(condition_list *list, const problem *task, condition item, const char *text)
{
    condition *own = &list->items[list->count++];
    *own = item;
    return expression_create(item.option, text, task->mesh_info.dim, task->settings.components,
                             &own->formula);
}

static outcome add_tagged(condition_list *list, const problem *task, condition item, const char *assignment)
{
    const char *end = tag_find_end(task->mesh, assignment), *tag = NULL;
    if (!end || end == assignment)
        return MISUSE("%s takes TAG=EXPR[,EXPR...], not '%s'", item.option, assignment);
    char *text = strndup(assignment, (size_t)(end - assignment));
    if (!text) return REFUSE("%s: too little memory", item.option);
    const outcome result = tag_resolve(task->mesh, text, item.kind == CONDITION_VALUE, &tag);
    if (!result && tag)
        item.tag = text;
    else
        free(text);
    return result ? result : add(list, task, item, end + 1);
}

static outcome fix_faces(const char *tag, text_list *fixed)
{
    if (fixed->count == MAX_REPEATS) return MISUSE("at most %d tags can be fixed", MAX_REPEATS);
    fixed->items[fixed->count++] = tag ? tag : WHOLE_BOUNDARY;
    return OUTCOME_OK;
}

/* A flux on fixed faces would have no effect. */
static outcome check_flux_is_free(const condition *flux, const text_list *fixed)
{
    for (int i = 0; i < fixed->count; i++)
        if (tag_is_whole_boundary(fixed->items[i]) || (flux->tag && !strcmp(fixed->items[i], flux->tag)))
            return MISUSE("%s: the faces of '%s' are also fixed", flux->option,
                          flux->tag ? flux->tag : "all");
    return OUTCOME_OK;
}

outcome conditions_parse(problem *task, condition_list *out)
{
    text_list *fixed = &task->settings.fix;
    outcome result = OUTCOME_OK;
    out->count = 0;
    if (given.rhs) result = add(out, task, (condition){CONDITION_SOURCE, .option = "--rhs"}, given.rhs);
    if (!result && given.dirichlet)
        result = add(out, task, (condition){CONDITION_VALUE, .option = "--dirichlet"}, given.dirichlet);
    for (int i = 0; i < given.dirichlet_on.count && !result; i++)
        result = add_tagged(out, task, (condition){CONDITION_VALUE, .option = "--dirichlet-on"},
                            given.dirichlet_on.items[i]);
    for (int i = 0; i < out->count && !result; i++)
        if (out->items[i].kind == CONDITION_VALUE) result = fix_faces(out->items[i].tag, fixed);
    for (int i = 0; i < given.neumann_on.count && !result; i++) {
        result = add_tagged(out, task, (condition){CONDITION_FLUX, .option = "--neumann-on"},
                            given.neumann_on.items[i]);
        if (!result) result = check_flux_is_free(&out->items[out->count - 1], fixed);
    }
    if (!result && !fixed->count && !given.neumann_on.count) result = fix_faces(NULL, fixed);
    /* Without a formula, a load is 1. */
    if (!out->count) out->items[out->count++] = (condition){CONDITION_SOURCE, .option = "--rhs"};
    return result;
}

void conditions_free(condition_list *list)
{
    for (int i = 0; i < list->count; i++) {
        expression_destroy(list->items[i].formula);
        free(list->items[i].tag);
    }
}

outcome conditions_set_values(const condition_list *list, const problem *task)
{
    outcome result = OUTCOME_OK;
    for (const condition *item = list->items; item < list->items + list->count && !result; item++) {
        if (item->kind != CONDITION_VALUE) continue;
        progress_stage("evaluating the boundary values");
        result = check_about(
            item->option,
            sumac_constraints_fix(task->fixed, SUMAC_FIX(.tag = item->tag, .function = expression_evaluate,
                                                         .context = item->formula)));
        if (!result) result = expression_check(item->formula);
    }
    return result;
}

static outcome create_term(const condition *item, const problem *task, sumac_operator **term)
{
    const operator_settings *settings = &task->settings;
    const sumac_operator_options *options =
        SUMAC_OPERATOR(.constraints = task->fixed, .quadrature = settings->quadrature,
                       .points = settings->points, .precision = settings->precision,
                       .domain = item->kind == CONDITION_FLUX ? SUMAC_ON_FACES : SUMAC_ON_CELLS,
                       .tag = item->tag);
    progress_stage("setting up the right-hand side");
    const outcome result =
        check_about(mesh_name, sumac_operator_create(task->device, task->space, sumac_load(), options, term));
    return result || !item->formula ? result : parameter_set(*term, "f", item->formula);
}

outcome conditions_create_load(const condition_list *list, const problem *task, sumac_operator **load)
{
    sumac_operator *terms[MAX_REPEATS + 1] = {0};
    int count = 0;
    outcome result = OUTCOME_OK;
    for (const condition *item = list->items; item < list->items + list->count && !result; item++)
        if (item->kind != CONDITION_VALUE) result = create_term(item, task, &terms[count++]);
    if (!result && count) result = check(sumac_operator_create_sum(count, terms, NULL, load));
    for (int i = 0; i < count; i++) sumac_operator_destroy(terms[i]);
    return result;
}

outcome conditions_integrate(const condition_list *list, const problem *task, sumac_vector **loads)
{
    sumac_operator *load = NULL;
    outcome result = conditions_create_load(list, task, &load);
    if (!result)
        result = check(sumac_vector_create(task->device, task->unknowns, task->settings.precision, loads));
    if (!result && load) result = check(sumac_operator_apply(load, NULL, *loads));
    sumac_operator_destroy(load);
    return result;
}
