/* Operators of any physics, and their comparison with the reference. Arrays that are returned are for free().
 */
#pragma once

#include "operator/grids.h"
#include "operator/harness.h"
#include "operator/reference.h"
#include "operator/shapes.h"

/** A mesh, and a space on it in the library and in the reference. */
typedef struct {
    sumac_mesh *mesh; /* NULL if another setting owns it */
    sumac_space *space;
    sumac_constraints *fixed; /* NULL at first; owned */
    reference_space *reference;
    int64_t n;
} setting;

/** Takes over the mesh. */
setting setting_create(sumac_mesh *mesh, int degree, int components);
/** On a small unstructured mesh of the unit box with hanging nodes, with random unknowns fixed. */
setting adaptive_setting(int dim, int degree, int components);
/** On a shape_mesh, with random unknowns fixed. */
setting shape_setting(shape_set shapes, int n, cell_form form, int degree, int components);
/** Another space on the mesh of `first`. */
setting setting_beside(const setting *first, int degree, int components);
void setting_destroy(setting *place);

/** On the setting's space, with degree + 1 Gauss points and no context. */
reference_form form_on(const setting *place, reference_integrand *integrand);

sumac_operator *operator_of(const sumac_space *space, const sumac_physics *physics,
                            const sumac_operator_options *options);
/** Of the physics in tests/operator/physics/NAME.c. */
sumac_operator *operator_from_file(const sumac_space *space, const char *name,
                                   const sumac_operator_options *options);
sumac_physics *physics_from_file(const char *name);
sumac_operator_info info_of_operator(const sumac_operator *op);
void set_scalar(sumac_operator *op, const char *name, double value);

/** A smooth function between 1 and 3, and the same as a sumac_function. */
double variable_coefficient(const double x[3]);
sumac_function coefficient_function;
/** Of the first component. */
reference_integrand laplace_integrand;

/** The library's results, into vectors that were full of NaN. `x` is NULL if there is no trial field. */
double *product_of(sumac_operator *op, const double *x);
double *assembled_product_of(sumac_operator *op, const double *x);
double *diagonal_of(sumac_operator *op);
double integral_of(sumac_operator *op, const double *x, const char *name);

/** The quadrature points of an operator's rows. */
typedef struct {
    int64_t n_rows, n_points;
    int64_t *offsets; /* [n_rows + 1] */
    double (*x)[3];   /* [n_points] */
} row_points;

row_points row_points_of(const sumac_operator *op, int dim);
void row_points_free(row_points *rows);

/** The reference's results for a square linear operator that has `fixed_entry` on the diagonal of fixed
 * unknowns. */
double *expected_product(const reference_form *form, const sumac_constraints *fixed, double fixed_entry,
                         const double *x);
double *expected_diagonal(const reference_form *form, const sumac_constraints *fixed, double fixed_entry);
/** The same for a residual. */
double *expected_residual(const reference_form *form, const sumac_constraints *fixed, const double *x);

/** Compares two results of an operator's length and precision, and frees them. */
void assert_results_agree(const sumac_operator *op, double *got, double *want, const char *what);
/** The product with a random vector, of a square linear operator. */
void assert_product_matches(sumac_operator *op, const reference_form *form, const sumac_constraints *fixed);
/** That, and the diagonal. */
void assert_operator_matches(sumac_operator *op, const reference_form *form, const sumac_constraints *fixed);
