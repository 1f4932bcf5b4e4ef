/* The points at which a form's promises are probed, with all but the fields that its physics reads there. */
#pragma once

#include "operator/form.h"

/** Starts zeroed, and owns its arrays. */
typedef struct {
    int64_t count;
    int width;       /* numbers of a sample */
    double *numbers; /* [count][width]: position, normal and parameters, as in a point's row */
    int32_t *tags;   /* [count] */
    int starts[PHYSICS_MAX_PARAMETERS]; /* of the parameters among those numbers */
    const char *unfilled; /* a parameter whose vector holds only zeros so far; it is sampled at random */
} sample_set;

/** In each region: random points, one for each tag, and those at which an entry of the cell data is least and
 *  largest. `thorough` does the same for point data, all of which it must read. Free the set whatever the
 *  status. */
sumac_status samples_create(const operator_form *form, bool thorough, sample_set *set);
void samples_free(sample_set *set);

/** Gives a parameter other values in each sample. They are positive and moderate, since a physics may use
 * them as an index or as the bound of a loop. */
void samples_scramble(const operator_form *form, int parameter, sample_set *set);
