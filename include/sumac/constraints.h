/** @file
 * The fixed (Dirichlet) unknowns of a space. They stay in the vector.
 *
 * An operator copies the list when it is created, so later changes do not reach it.
 */
#ifndef SUMAC_CONSTRAINTS_H
#define SUMAC_CONSTRAINTS_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** At first nothing is fixed. */
SUMAC_API sumac_status sumac_constraints_create(const sumac_space *space, sumac_constraints **constraints);
SUMAC_API void sumac_constraints_destroy(sumac_constraints *constraints);

/** Fixes all components to zero on the faces that carry `tag`, or with NULL on the whole boundary. */
SUMAC_API sumac_status sumac_constraints_fix_boundary(sumac_constraints *constraints, const char *tag);

/** The fixed unknowns in rising order, and their values. Both arrays are borrowed until the next change; pass
 *  NULL for one that is not wanted. */
SUMAC_API sumac_status sumac_constraints_get(const sumac_constraints *constraints, int64_t *count,
                                             const sumac_index **unknowns, const double **values);

SUMAC_END_C

#endif
