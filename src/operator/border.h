/* On a rank's part of a mesh, a term runs in three stages. The border has the cells that touch ghosts, and
 * works on halos. The other cells work on the caller's vectors while the messages are under way. So the
 * kernels know nothing of ranks.
 *
 *   ghosts of x   |---------|
 *   cells          early      border   late
 *   sums for y                        |---------|  then added to y
 */
#pragma once

#include "linalg/halo.h"
#include "operator/loop.h"

/** It owns its arrays and halos. */
typedef struct {
    int n_regions;
    cell_domain (*domains)[STAGE_COUNT]; /* [region]; they borrow all but `active` from the region's */

    loop_layouts layouts;                     /* it lists `compact` */
    vector_layout compact[SETUP_MAX_LAYOUTS]; /* the term's layouts, cut down to the entries of the halos */
    sumac_index *entries[SETUP_MAX_LAYOUTS];  /* for each of those, its place among layout_local_length */
    space_excerpt (*excerpts)[LAYOUT_MAX_FIELDS]; /* [layout]: the spaces of `compact` */

    vector_halo reads[SOURCE_COUNT];
    vector_halo sums;
} term_border;

/** Collective. Sorts the form's cells into stages, and makes the halos. Free it whatever the status. */
sumac_status border_create(const operator_form *form, const loop_layouts *layouts, term_border **out);
/** Frees the spaces of the compact layouts, which only the setup of the border's loops reads. */
void border_drop_excerpts(term_border *border);
void border_free(term_border *border);
