/* A term is a form as it is, transposed or differentiated. It runs as a list of loops. */
#pragma once

#include "operator/border.h"

typedef struct {
    owners owners;
    operator_form *form; /* kept alive */
    term_mode mode;      /* its state is kept alive */
    loop_layouts layouts;
    int n_loops;
    cell_loop *loops;    /* owned: stage by stage, and in each region by region. The last is always late. */
    term_border *border; /* owned; NULL unless the mesh is a rank's part */
    char kernels[128];   /* the names of those of the late loops, for people */
} operator_term;

/** Collective. */
sumac_status term_create(operator_form *form, term_mode mode, operator_term **out);
operator_term *term_retain(operator_term *term);
void term_release(operator_term *term);

/** The layouts of x and of y. */
static inline const vector_layout *term_input(const operator_term *term)
{
    return term->mode.transposed ? &term->form->test : &term->form->trial;
}

static inline const vector_layout *term_output(const operator_term *term)
{
    return term->mode.transposed ? &term->form->trial : &term->form->test;
}

static inline bool term_is_linear(const operator_term *term)
{
    return term->form->source.declaration.linear || term->mode.state;
}

/** The fixed unknowns of y, in the device's memory. */
static inline const int32_t *term_fixed_unknowns(const operator_term *term)
{
    return term->loops[term->n_loops - 1].setup.fixed[0];
}

/** Which entries of x a run reads; the others count as zero. */
typedef enum {
    READ_FREE = 1,
    READ_FIXED = 2,
    READ_ALL = READ_FREE | READ_FIXED
} read_entries;

typedef struct {
    int kind; /* JOB_APPLY, ... */
    const void *x;
    read_entries reads;

    /* An apply or a diagonal sets y = alpha (its result) + beta y in the entries that cells write. */
    double alpha, beta;
    void *y;
    unwritten_entries unwritten; /* only its x and its factors */

    /* The other jobs run each loop through this. `args` has all but the batches and the results. */
    sumac_status (*collect)(cell_loop *loop, cell_arguments *args, void *context);
    void *context;
} term_job;

#define KEEP_UNWRITTEN ((unwritten_entries){.fixed_from_y = 1, .others_from_y = 1})

/** Refuses a false promise, and data for the job that is missing or has changed its length. */
sumac_status term_check(const operator_term *term, const term_job *job);

/** Collective. Runs a checked job on the loops in their order, and exchanges ghosts between the stages. */
sumac_status term_run(operator_term *term, term_job job);
