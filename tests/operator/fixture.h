/* A built-in operator on the tests' device, beside the same operator in the reference. */
#pragma once

#include <sumac/sumac.h>

#include "operator/compare.h"

/** Helmholtz comes first, as the default: it uses both values and gradients. */
typedef enum {
    HELMHOLTZ,
    LAPLACE,
    MASS
} physics_kind;

typedef enum {
    COEFFICIENT_ONE, /* never set */
    COEFFICIENT_CONSTANT,
    COEFFICIENT_VARIABLE
} coefficient_kind;

typedef enum {
    FIX_NOTHING,
    FIX_BOUNDARY,
    FIX_AT_RANDOM /* a fifth of the unknowns, each component by itself */
} fixed_kind;

typedef struct {
    physics_kind physics;
    coefficient_kind coefficient;
    int degree;
    int components; /* default 1 */
    sumac_quadrature quadrature;
    int points; /* default degree + 1 */
    sumac_precision precision;
    sumac_geometry geometry;
    fixed_kind fix;
    sumac_fixed_diagonal fixed_diagonal;
} scenario;
#define SCENARIO(...) (&(scenario){__VA_ARGS__})

typedef struct {
    scenario plan;
    sumac_mesh *mesh;
    sumac_space *space;
    sumac_constraints *fixed;
    sumac_operator *op;
    sumac_operator_info info;
    int64_t n;
    sumac_vector *x, *y;
    double *input;              /* what x holds: random numbers that both precisions hold exactly */
    double *output;             /* set by the calls below */
    reference_space *reference; /* made on first use */
} fixture;

/** Takes over the mesh. */
fixture *fixture_create(sumac_mesh *mesh, const scenario *plan);
void fixture_destroy(fixture *setup);

void fixture_set_coefficient(fixture *setup, coefficient_kind coefficient);

void fixture_fill_y(fixture *setup, double value);
/** Copies y to `output`, and returns that. */
const double *fixture_read_y(fixture *setup);
/** Copies `input` to x, and returns A x in `output`. The apply finds y full of NaN. */
const double *fixture_apply(fixture *setup);

const reference_space *fixture_reference(fixture *setup);
/** The reference's A times `input`, for free(). */
double *fixture_expected_product(fixture *setup);

/** Each entry is within the precision's tolerance, relative to the largest of `want`. */
void assert_agrees(const fixture *setup, const double *got, const double *want, const char *what);
void assert_apply_agrees(fixture *setup);
void assert_diagonal_agrees(fixture *setup);

/** Makes a fixture, compares apply and diagonal, and destroys it. Returns the operator's counts. */
sumac_operator_info assert_scenario_agrees(sumac_mesh *mesh, const scenario *plan);
