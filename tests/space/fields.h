/* Functions on a space, and checks of them, for the tests of spaces. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include <sumac/sumac.h>

/** Its context is a `polynomial_shape`. Each component is another polynomial, with all terms up to the total
 *  degree. */
sumac_function polynomial;

typedef struct {
    int degree;
    int components;
} polynomial_shape;

sumac_space *space_of(const sumac_mesh *mesh, int degree, int components);
sumac_space_info info_of(const sumac_space *space);
sumac_constraints *constraints_of(const sumac_space *space);
int dim_of(const sumac_space *space);

/** These three return arrays that are the caller's to free. */
double *positions_of(const sumac_space *space);
double *interpolant_of(const sumac_space *space, sumac_function *function, void *context);
double *random_values(const sumac_space *space, uint64_t seed);

/** The Helmholtz operator times `x`, or with NULL its diagonal, on the tests' device. The caller frees it. */
double *helmholtz_times(const sumac_space *space, const sumac_constraints *fixed, const double *x);

/** Asserts that `values` give the function at a random point of every cell. */
void assert_holds_function(const sumac_space *space, const double *values, sumac_function *function,
                           void *context);

/** Asserts that the space interpolates polynomials of its total degree exactly. */
void assert_reproduces_polynomials(const sumac_space *space);

/** Asserts that random values give one result in all cells that meet at a point. On the first `n_periodic`
 *  axes the two ends of the mesh count as one place. */
void assert_continuous(const sumac_space *space, int n_periodic);

/** Asserts that no two nodes lie in one place. */
void assert_places_are_distinct(const sumac_space *space);

/** Asserts that just the unknowns for which `wanted` holds are fixed, to their `values`, or with NULL to 0.
 */
void assert_fixes(const sumac_space *space, const sumac_constraints *fixed,
                  bool (*wanted)(const double *x, int dim, int component), const double *values);
