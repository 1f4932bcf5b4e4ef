/** @file
 * What an operator does at one quadrature point. To write your own, see sumac/pointwise.h.
 *
 * A built-in physics lives as long as the library. Its trial field is "u" and its test field "v". One whose
 * fields are scalars acts on each component of a space separately.
 */
#ifndef SUMAC_PHYSICS_H
#define SUMAC_PHYSICS_H

#include <sumac/base.h>

SUMAC_BEGIN_C

/** c u v. The parameter "c" is 1 at first. */
SUMAC_API const sumac_physics *sumac_mass(void);
/** c grad u . grad v. The parameter "c" is 1 at first. */
SUMAC_API const sumac_physics *sumac_laplace(void);
/** grad u . grad v + c u v. The parameter "c" is 1 at first. */
SUMAC_API const sumac_physics *sumac_helmholtz(void);

SUMAC_END_C

#endif
