/* The motions of a body without strain: the shift of each component, and for a vector field the rotations. */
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
