/** @file
 * The fixed (Dirichlet) unknowns of a space. They stay in the vector.
 *
 * An unknown that is fixed twice takes the later value. Values must be finite. A call that fails changes
 * nothing. "The whole boundary" leaves out periodic faces.
 *
 * A tag to fix is a face tag or a node tag. A node tag also fixes the unknowns on every edge, face and cell
 * all of whose nodes it has. A number that both kinds have means the faces, and a name is refused unless its
 * nodes lie in its faces: "faces:" or "nodes:" before the text chooses.
 *
 * An operator copies the list when it is created, so later changes do not reach it.
 *
 * A rank lists only the unknowns that it owns.
 */
#ifndef SUMAC_CONSTRAINTS_H
#define SUMAC_CONSTRAINTS_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** At first nothing is fixed. */
SUMAC_API sumac_status sumac_constraints_create(const sumac_space *space, sumac_constraints **constraints);
SUMAC_API void sumac_constraints_destroy(sumac_constraints *constraints);

/** Collective. Fixes all components to zero on the faces or nodes that carry `tag`, or with NULL on the whole
 * boundary. */
SUMAC_API sumac_status sumac_constraints_fix_boundary(sumac_constraints *constraints, const char *tag);

/** For sumac_constraints_fix. */
typedef struct {
    size_t size;
    const char *tag;          /**< default: the whole boundary */
    uint64_t components;      /**< bit c selects component c; default: all */
    sumac_function *function; /**< gives the values; default: zero */
    void *context;
    const double *values; /**< in place of a function: one for each unknown of the space, in host memory */
    int64_t length;       /**< of `values` */
} sumac_fix_options;
#define SUMAC_FIX(...) SUMAC_OPTIONS(sumac_fix_options, __VA_ARGS__)

/** Collective. Fixes chosen components on chosen faces or nodes to given values. */
SUMAC_API sumac_status sumac_constraints_fix(sumac_constraints *constraints,
                                             const sumac_fix_options *options);

/** Fixes `count` unknowns, in any order, to as many values, or with NULL to zero. */
SUMAC_API sumac_status sumac_constraints_fix_unknowns(sumac_constraints *constraints, int64_t count,
                                                      const sumac_index *unknowns, const double *values);

/** Gives all fixed unknowns new values: those of the function at their positions. */
SUMAC_API sumac_status sumac_constraints_interpolate(sumac_constraints *constraints, sumac_function *function,
                                                     void *context);

/** The fixed unknowns in rising order, and their values. Both arrays are borrowed until the next change; pass
 *  NULL for one that is not wanted. */
SUMAC_API sumac_status sumac_constraints_get(const sumac_constraints *constraints, int64_t *count,
                                             const sumac_index **unknowns, const double **values);

/** These two set the fixed entries of x to their values, or to zero, and leave the others alone. The first
 *  call after a change, or on another device, copies the list there; later ones only enqueue. */
SUMAC_API sumac_status sumac_constraints_write(sumac_constraints *constraints, sumac_vector *x);
SUMAC_API sumac_status sumac_constraints_zero(sumac_constraints *constraints, sumac_vector *x);

SUMAC_END_C

#endif
