/* A body moves without strain by the shift of each component and, in a vector field, by the rotations
 * (motions.c). Its rigid-body modes are the combinations of these motions that leave its fixed unknowns in
 * place (rigid_modes.c). The null ones are those that the operator does not resist (energy.c). */
#pragma once

#include "precondition/null_space/bodies.h"

enum {
    MOST_MOTIONS = 6
};

/** Components of one field that move together: one of them, or all of a vector. */
typedef struct {
    int field;
    int first_component, components;
    int motions; /* the shifts come first; there are rotations if there are several components */
} motion_group;

/** Steps from a zeroed group through those of an operator. Returns false after the last. */
bool motion_group_next(const sumac_operator *op, motion_group *group);

/** What each motion does to a component, counted within the group, at the position x. */
void motions_at(const motion_group *group, int component, const double *x, double *values);

/** The same for one combination of the motions. */
static inline double motions_combine(const motion_group *group, int component, const double *x,
                                     const double *weights)
{
    const double *rotations = weights + group->components;
    if (group->components == 1) return weights[0];
    if (group->components == 2) return weights[component] + rotations[0] * (component ? x[0] : -x[1]);
    if (component == 0) return weights[0] - rotations[0] * x[1] - rotations[1] * x[2];
    if (component == 1) return weights[1] + rotations[0] * x[0] - rotations[2] * x[2];
    return weights[2] + rotations[1] * x[0] + rotations[2] * x[1];
}

/** Adds the products of those values to `gram`, which is [motions][motions]. */
void motions_add_products(const motion_group *group, int component, const double *x, double *gram);

/** Takes such a sum over fixed unknowns, and overwrites it. The first rows of `basis` become orthonormal
 * combinations of the motions that leave those unknowns in place. Returns their number. */
int motions_left_free(int motions, double *gram, double *basis);

/** Leaves the eigenvalues of a symmetric matrix on its diagonal, and the eigenvectors in the rows of
 * `vectors`. */
void symmetric_diagonalize(int n, double *matrix, double *vectors);

/** Collective. A quick test, which may say no for a piece that is held: whether the fixed unknowns at the
 * corners of cells keep each piece from making any motion of the group. */
sumac_status motions_are_clearly_held(const sumac_operator *op, const motion_group *group,
                                      const labeling *pieces, bool *is_held);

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
    int most;           /* the greatest of those */
    /* [bodies][motions][motions]: a row for each mode, and then zeros. A body's modes are
     * orthogonal, and the squares of each one's entries sum to the body's size. */
    double *combinations;
} rigid_modes;

/** Collective. Free them also after a failure. */
sumac_status rigid_modes_create(rigid_modes *out);
void rigid_modes_free(rigid_modes *set);

static inline double *rigid_mode_row(const rigid_modes *set, sumac_index body, int k)
{
    return set->combinations + ((int64_t)body * set->group.motions + k) * set->group.motions;
}

/** The entry of its body's mode k at an unknown; 0 if there is none. */
double rigid_mode_entry(const rigid_modes *set, int64_t unknown, int k);

/** How many of a body's modes are left if those that only shift it are taken out. */
int rigid_modes_count_rotations(const rigid_modes *set, sumac_index body);

/** Collective. Appends to `pins` the global number of an unknown for each mode, such that fixing them all
 * would leave no mode. The modes are used up. */
sumac_status rigid_modes_choose_pins(rigid_modes *set, int64_t *pins, int *count);

/** How a system acts on the modes m that it does not resist. The bounds are what rounding can leave of A m,
 * for a vector with any one mode of each body. */
typedef struct {
    double largest_bound; /* on the entries */
    double energy_bound;  /* on |m . A m| */
    bool is_right_null;   /* A m = 0, so a solution can have any multiple of the modes */
    bool is_left_null;    /* m . A x = 0 for all x, so a right-hand side must be orthogonal to them */
} null_verdict;

/** Collective. Keeps the modes that are null within rounding. With `is_expected` the caller knows of such
 * modes, and the test allows for more rounding. */
sumac_status rigid_modes_keep_null(rigid_modes *set, bool is_expected, null_verdict *out);
