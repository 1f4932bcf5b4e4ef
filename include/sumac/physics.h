/** @file
 * What an operator does at one quadrature point. To write your own, see sumac/pointwise.h.
 *
 * A built-in physics lives as long as the library. Its trial field is "u" and its test field "v". A physics
 * whose fields are all scalars acts on each component of a space separately.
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
/** lambda div u div v + 2 mu eps(u) : eps(v), on a space with dim components. "lambda" and "mu" are 1 at
 *  first. */
SUMAC_API const sumac_physics *sumac_elasticity(void);
/** c grad u . grad v + (velocity . grad u) v. At first "c" is 1 and "velocity" is zero. */
SUMAC_API const sumac_physics *sumac_advection_diffusion(void);
/** f v, with no trial field: a source on cells, a flux or a traction on faces. "f" is 1 at first. */
SUMAC_API const sumac_physics *sumac_load(void);
/** -p n . v on faces, with no trial field. "p" is 1 at first. */
SUMAC_API const sumac_physics *sumac_pressure(void);
/** Has no test field, and the integral "squared_error" of (u - exact)^2. "exact" is 0 at first. */
SUMAC_API const sumac_physics *sumac_squared_error(void);

/** A physics from its source text; messages call it `name`. Its declarations are checked here, and the rest
 *  when an operator is created. On the CPU that runs a C compiler: the program named by $SUMAC_CC, or cc. */
SUMAC_API sumac_status sumac_physics_create(const char *name, const char *text, sumac_physics **physics);
/** The same from a file. */
SUMAC_API sumac_status sumac_physics_read(const char *path, sumac_physics **physics);
/** Only for a physics from the two calls above. Operators keep a copy of their own. */
SUMAC_API void sumac_physics_destroy(sumac_physics *physics);

/** How many components the field, parameter, output or integral `name` has in `dim` dimensions. NULL names
 * the first trial field, or the first test field if there is none. */
SUMAC_API sumac_status sumac_physics_get_components(const sumac_physics *physics, const char *name, int dim,
                                                    int *components);

SUMAC_END_C

#endif
