/* A term on a rank's part is three: two of interior cells, which work on the caller's vectors, and the
 * border, whose cells touch ghosts and whose vectors are halos. So the kernels know nothing of ranks.
 *
 *   ghosts of x   |----------------|
 *   cells          early interior   border   late interior
 *   sums for y                              |--------------|  then added to y
 */
#pragma once

#include "linalg/halo.h"
#include "operator/term.h"

enum {
    CELLS_EARLY,
    CELLS_BORDER,
    CELLS_LATE,
    CELLS_KINDS
};

/** All is owned. The term itself has the late cells. */
struct term_border {
    operator_term early, cells;       /* they borrow its form and mode, and have no setup without cells */
    cell_domain domains[CELLS_KINDS]; /* they borrow the faces */
    vector_layout layouts[SETUP_MAX_LAYOUTS]; /* of the halos; they borrow the spaces */
    sumac_index *entries[SETUP_MAX_LAYOUTS];  /* what each entry of those is among layout_local_length */
    vector_halo reads[SOURCE_COUNT];
    vector_halo sums;
};

/** The term's k-th set of cells, in the order in which they run; NULL past the last. */
static inline operator_term *term_cells(operator_term *term, int k)
{
    if (!term->border) return k ? NULL : term;
    operator_term *const all[] = {&term->border->early, &term->border->cells, term, NULL};
    return all[k];
}

/** Collective. Sets up a planned term as its interior and its border. Free it whatever the status. */
sumac_status border_create(operator_term *term);
void border_free(term_border *border);

/** Collective. What term_write does, on a term that has a border. */
sumac_status border_write(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args,
                          unwritten_entries rest);

/** Collective. Fills the halos that a job reads, and turns its arguments into those for the border's cells.
 */
sumac_status border_fetch(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args);
