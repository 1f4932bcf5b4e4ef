/* One cell loop: a form as it is, transposed or differentiated, with its setup and its kernels. */
#pragma once

#include "kernels/kernels.h"
#include "operator/form.h"

typedef struct {
    bool transposed;
    const sumac_vector *state; /* where a residual is differentiated; NULL if it is not */
    double typical;
    double typical_gradient; /* 0 if `typical` goes for gradients too */
} term_mode;

typedef struct term_border term_border;

typedef struct {
    owners owners;
    operator_form *form; /* kept alive */
    term_mode mode;      /* its state is kept alive */
    int n_layouts;
    const vector_layout *layouts[SETUP_MAX_LAYOUTS]; /* in the map; the first is that of y */
    int source_layouts[SOURCE_COUNT];                /* which of them each source has */
    cell_setup setup;
    cell_kernels kernels;
    term_border *border; /* on a rank's part, the cells that `setup` then leaves out */
} operator_term;

/** Collective. */
sumac_status term_create(operator_form *form, term_mode mode, operator_term **out);
operator_term *term_retain(operator_term *term);
void term_release(operator_term *term);

/** The steps of term_create, for a term that has its form and its mode. */
sumac_status term_plan(operator_term *term);
sumac_status term_set_up(operator_term *term, const cell_domain *domain, setup_sequence sequence);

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

/** Which entries of x a run reads; the others count as zero. */
typedef enum {
    READ_FREE = 1,
    READ_FIXED = 2,
    READ_ALL = READ_FREE | READ_FIXED
} read_entries;

cell_source term_source(const operator_term *term, int source, const void *data, read_entries reads);

/** Sets up a job: all but its y, factors and results. Refuses data that is missing or has changed its length.
 */
sumac_status term_arguments(const operator_term *term, int job, const void *x, read_entries reads,
                            cell_arguments *args);

/** Collective. Runs a job that writes y. `rest` needs only its x and its factors. */
sumac_status term_write(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args,
                        unwritten_entries rest);

/** The same for the cells of `setup` alone. */
sumac_status term_write_cells(operator_term *term, cell_arguments *args, unwritten_entries rest);

/** Runs a job on some batches, and copies its results, `size` numbers for each slot, to `results` in host
 * memory. They stay in the operator's precision. */
sumac_status term_collect(operator_term *term, cell_arguments *args, int64_t size, void *results);
