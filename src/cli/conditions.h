/* The data of a boundary-value problem: its source, and its values and fluxes on the boundary. */
#pragma once

#include "problem.h"

extern const option_row condition_options[];

typedef enum {
    CONDITION_SOURCE,
    CONDITION_VALUE,
    CONDITION_FLUX
} condition_kind;

typedef struct {
    condition_kind kind;
    const char *option;
    char *tag; /* owned; NULL for all cells, or the whole boundary */
    expression *formula;
} condition;

typedef struct {
    int count;
    condition items[2 * MAX_REPEATS + 2];
} condition_list;

/** Parses the expressions, and adds the faces with values to those that the problem fixes, so it comes before
 *  problem_set_up(). Call conditions_free() whatever the outcome. */
outcome conditions_parse(problem *task, condition_list *out);
void conditions_free(condition_list *list);

/** Gives the problem's constraints their values. */
outcome conditions_set_values(const condition_list *list, const problem *task);

/** The sum of the source and the fluxes, or NULL if there are none. */
outcome conditions_create_load(const condition_list *list, const problem *task, sumac_operator **load);

/** Makes a vector, and fills it with that sum. Destroy it whatever the outcome. */
outcome conditions_integrate(const condition_list *list, const problem *task, sumac_vector **loads);
