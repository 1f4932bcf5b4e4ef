/* The motions of one family that the fixed unknowns leave to each body. The operator may still resist them.
 */
#pragma once

#include "precondition/null_space/motions.h"

/** Starts zeroed, but for the first three, which are borrowed. The rest is owned. */
typedef struct {
    const linear_system *system;
    const labeling *bodies;
    motion_family family;

    int8_t
        *components; /* [length]: within the family; -1 for an unknown that is fixed, or not of the family */
    double
        *positions; /* [length][3], from the body's centre and in units of its size; NULL without rotations */
    bool has_fixed; /* the family has, on any body */
    double *sizes;  /* [bodies]: how many free unknowns it has in the family */
    int *counts;    /* [bodies]: of its candidates */
    /* [bodies][motions][motions]: a row for each candidate, and then zeros. A body's candidates are
     * orthogonal, and the squares of each one's entries sum to the body's size. */
    double *combinations;
} candidates;

/** Collective. Free them also after a failure. */
sumac_status candidates_create(candidates *out);
void candidates_free(candidates *set);

/** The most that any body has. */
int candidates_most(const candidates *set);

static inline double *candidate_row(const candidates *set, sumac_index body, int k)
{
    return set->combinations + ((int64_t)body * set->family.motions + k) * set->family.motions;
}

/** The entry of its body's candidate k at an unknown; 0 if there is none. */
double candidate_entry(const candidates *set, int64_t unknown, int k);

/** How many of a body's candidates are left if those that only shift it are taken out. */
int candidates_count_rotations(const candidates *set, sumac_index body);

/** Collective. For each body's candidate k, the global number of an unknown goes to pins[body * motions + k].
 * Fixing them all would leave no candidate. The candidates are used up. */
sumac_status candidates_choose_pins(candidates *set, double *pins);
