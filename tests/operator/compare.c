#include "operator/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static setting setting_on(const sumac_mesh *mesh, int degree, int components)
{
    sumac_space *space = space_on(mesh, degree, components);
    return (setting){.space = space, .reference = reference_space_create(space), .n = unknowns_of(space)};
}

setting setting_create(sumac_mesh *mesh, int degree, int components)
{
    setting place = setting_on(mesh, degree, components);
    place.mesh = mesh;
    return place;
}

setting adaptive_setting(int dim, int degree, int components)
{
    setting place = setting_create(unstructured_mesh(dim, 4 - dim, 0.3, 5), degree, components);
    assert_true(place.reference->n_hanging > 0);
    place.fixed = constraints_at_random(place.space);
    return place;
}

setting shape_setting(shape_set shapes, int n, cell_form form, int degree, int components)
{
    setting place = setting_create(shape_mesh(shapes, n, form), degree, components);
    place.fixed = constraints_at_random(place.space);
    return place;
}

setting setting_beside(const setting *first, int degree, int components)
{
    return setting_on(first->mesh, degree, components);
}

void setting_destroy(setting *place)
{
    reference_space_destroy(place->reference);
    sumac_constraints_destroy(place->fixed);
    sumac_space_destroy(place->space);
    sumac_mesh_destroy(place->mesh);
}

reference_form form_on(const setting *place, reference_integrand *integrand)
{
    return (reference_form){place->reference, place->reference, SUMAC_GAUSS, place->reference->nodes.n,
                            .integrand = integrand};
}

sumac_operator *operator_of(const sumac_space *space, const sumac_physics *physics,
                            const sumac_operator_options *options)
{
    sumac_operator *op = NULL;
    assert_ok(sumac_operator_create(the_device, space, physics, options, &op));
    return op;
}

sumac_physics *physics_from_file(const char *name)
{
    char path[100];
    snprintf(path, sizeof path, "tests/operator/physics/%s.c", name);
    sumac_physics *physics = NULL;
    assert_ok(sumac_physics_read(test_path(path), &physics));
    return physics;
}

sumac_operator *operator_from_file(const sumac_space *space, const char *name,
                                   const sumac_operator_options *options)
{
    sumac_physics *physics = physics_from_file(name);
    sumac_operator *op = operator_of(space, physics, options);
    sumac_space_info info = {.size = sizeof info};
    char key[64];
    assert_ok(sumac_space_get_info(space, &info));
    snprintf(key, sizeof key, "%s %d %d", name, info_of_mesh(info.mesh).dim, info_of_operator(op).precision);
    keep_compiled(key, space, physics, options);
    sumac_physics_destroy(physics);
    return op;
}

sumac_operator_info info_of_operator(const sumac_operator *op)
{
    sumac_operator_info info = {.size = sizeof info};
    assert_ok(sumac_operator_get_info(op, &info));
    return info;
}

void set_scalar(sumac_operator *op, const char *name, double value)
{
    assert_ok(sumac_operator_set_parameter(op, name, &value, 1));
}

double variable_coefficient(const double x[3])
{
    return 2 + sin(1.3 * x[0] - 0.7 * x[1]) * cos(0.9 * x[2] + 0.4 * x[1]);
}

void coefficient_function(const double *x, double *values, void *context)
{
    values[0] = variable_coefficient(x);
}

void laplace_integrand(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    memcpy(v->gradient, u->gradient, sizeof v->gradient);
}

static double *take_values(sumac_vector *vector)
{
    double *values = values_of(vector);
    sumac_vector_destroy(vector);
    return values;
}

double *product_of(sumac_operator *op, const double *x)
{
    const sumac_operator_info info = info_of_operator(op);
    sumac_vector *in = x ? vector_of(x, info.columns, info.precision) : NULL;
    sumac_vector *out = vector_of(NULL, info.rows, info.precision);
    assert_ok(sumac_operator_apply(op, in, out));
    double *product = take_values(out);
    sumac_vector_destroy(in);
    return product;
}

double *assembled_product_of(sumac_operator *op, const double *x)
{
    const sumac_operator_info info = info_of_operator(op);
    sumac_matrix *matrix = NULL;
    sumac_vector *in = vector_of(x, info.columns, info.precision);
    sumac_vector *out = vector_of(NULL, info.rows, info.precision);
    assert_ok(sumac_matrix_create(the_device, SUMAC_MATRIX(.precision = info.precision), &matrix));
    assert_ok(sumac_operator_assemble(op, matrix));
    assert_ok(sumac_matrix_apply(matrix, in, out));
    sumac_vector_destroy(in);
    sumac_matrix_destroy(matrix);
    return take_values(out);
}

double *diagonal_of(sumac_operator *op)
{
    const sumac_operator_info info = info_of_operator(op);
    sumac_vector *diagonal = vector_of(NULL, info.rows, info.precision);
    assert_ok(sumac_operator_diagonal(op, diagonal));
    return take_values(diagonal);
}

row_points row_points_of(const sumac_operator *op, int dim)
{
    row_points rows = {.n_rows = info_of_operator(op).data_rows};
    rows.offsets = reference_allocate(rows.n_rows + 1, sizeof *rows.offsets);
    assert_ok(sumac_operator_get_row_offsets(op, rows.offsets, rows.n_rows + 1));
    rows.n_points = rows.offsets[rows.n_rows];
    rows.x = reference_allocate(rows.n_points, sizeof *rows.x);
    double *flat = reference_allocate(rows.n_points * dim, sizeof *flat);
    assert_ok(sumac_operator_get_points(op, flat, rows.n_points * dim));
    for (int64_t k = 0; k < rows.n_points; k++) memcpy(rows.x[k], flat + k * dim, dim * sizeof *flat);
    free(flat);
    return rows;
}

void row_points_free(row_points *rows)
{
    free(rows->offsets);
    free(rows->x);
}

double integral_of(sumac_operator *op, const double *x, const char *name)
{
    const sumac_operator_info info = info_of_operator(op);
    sumac_vector *in = x ? vector_of(x, info.columns, info.precision) : NULL;
    double value = NAN;
    assert_ok(sumac_operator_integrate(op, in, name, &value, 1));
    sumac_vector_destroy(in);
    return value;
}

double *expected_residual(const reference_form *form, const sumac_constraints *fixed, const double *x)
{
    double *y = reference_allocate(form->test->n_unknowns, sizeof *y);
    reference_apply(form, x, y);
    set_fixed(fixed, y, 0, NULL);
    return y;
}

double *expected_product(const reference_form *form, const sumac_constraints *fixed, double fixed_entry,
                         const double *x)
{
    double *free_part = reference_allocate(form->trial->n_unknowns, sizeof *x);
    memcpy(free_part, x, form->trial->n_unknowns * sizeof *x);
    set_fixed(fixed, free_part, 0, NULL);
    double *y = expected_residual(form, fixed, free_part);
    set_fixed(fixed, y, fixed_entry, x);
    free(free_part);
    return y;
}

double *expected_diagonal(const reference_form *form, const sumac_constraints *fixed, double fixed_entry)
{
    double *diagonal = reference_allocate(form->test->n_unknowns, sizeof *diagonal);
    reference_diagonal(form, diagonal);
    set_fixed(fixed, diagonal, fixed_entry, NULL);
    return diagonal;
}

void assert_results_agree(const sumac_operator *op, double *got, double *want, const char *what)
{
    const sumac_operator_info info = info_of_operator(op);
    char description[300];
    snprintf(description, sizeof description, "%s, with %lld points a cell (%s)", what,
             (long long)info.points_per_cell, info.kernel);
    assert_values_agree(got, want, info.rows, info.precision, description);
    free(got);
    free(want);
}

void assert_product_matches(sumac_operator *op, const reference_form *form, const sumac_constraints *fixed)
{
    double *x = random_values(form->trial->n_unknowns, 7);
    assert_results_agree(op, product_of(op, x), expected_product(form, fixed, 1, x), "apply");
    free(x);
}

void assert_operator_matches(sumac_operator *op, const reference_form *form, const sumac_constraints *fixed)
{
    assert_product_matches(op, form, fixed);
    assert_results_agree(op, diagonal_of(op), expected_diagonal(form, fixed, 1), "diagonal");
}
