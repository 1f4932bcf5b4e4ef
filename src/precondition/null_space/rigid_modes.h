/* The rigid-body modes of one group of components: on each body, the combinations of the motions that leave
 * its fixed unknowns in place. rigid_modes.c finds them, and energy.c keeps those that the operator does not
 * resist. */
#pragma once

#include "precondition/null_space/motions.h"

/** Starts zeroed, but for the first three, which are borrowed. The rest is owned. */
typedef struct {
    const linear_system *system;
    const labeling *bodies;
    motion_group group;

    int8_t *components; /* [length]: within the group; -1 for an unknown that is fixed, or not in it */
    double *positions;  /* [length][dim], from the body's centre, over its size; NULL without rotations */
    bool has_fixed;     /* some unknown of the group is fixed, on any body */
    double *sizes;      /* [bodies]: how many free unknowns it has in the group */
    int *counts;        /* [bodies]: of its modes */
    /* [bodies][motions][motions]: a row for each mode, and then zeros. A body's modes are
     * orthogonal, and the squares of each one's entries sum to the body's size. */
    double *combinations;
} rigid_modes;

/** Collective. Free them also after a failure. */
sumac_status rigid_modes_create(rigid_modes *out);
void rigid_modes_free(rigid_modes *set);

/** The most that any body has. */
int rigid_modes_most(const rigid_modes *set);

static inline double *rigid_mode_row(const rigid_modes *set, sumac_index body, int k)
{
    return set->combinations + ((int64_t)body * set->group.motions + k) * set->group.motions;
}

/** The entry of its body's mode k at an unknown; 0 if there is none. */
double rigid_mode_entry(const rigid_modes *set, int64_t unknown, int k);

/** How many of a body's modes are left if those that only shift it are taken out. */
int rigid_modes_count_rotations(const rigid_modes *set, sumac_index body);

/** Collective. For each body's mode k, the global number of an unknown goes to pins[body * motions + k].
 * Fixing them all would leave no mode. The modes are used up. */
sumac_status rigid_modes_choose_pins(rigid_modes *set, double *pins);

/** How a system acts on the modes m that it does not resist. The bounds are what rounding can leave of A m,
 * for a vector with any one mode of each body. */
typedef struct {
    double largest_bound; /* on the entries */
    double energy_bound;  /* on |m . A m| */
    bool is_right_null;   /* A m = 0, so a solution can have any multiple of the modes */
    bool is_left_null;    /* m . A x = 0 for all x, so a right-hand side must be orthogonal to them */
} null_verdict;

/** Collective. Keeps the modes that are null within rounding. With `is_expected` the caller knows of such
 * modes, and the test allows for more rounding. Overwrites both vectors. */
sumac_status rigid_modes_keep_null(rigid_modes *set, bool is_expected, sumac_vector *x, sumac_vector *y,
                                   null_verdict *out);
