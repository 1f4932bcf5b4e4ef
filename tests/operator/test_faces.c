/* Terms on faces. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"

static bool is_on_side(const double x[3], int side)
{
    return fabs(x[side / 2] - side % 2) < 1e-12;
}

static bool has_tag_3(const double centre[3])
{
    return is_on_side(centre, 2);
}

static bool is_in_boundary_2d(const double centre[3])
{
    return is_on_side(centre, 0) || is_on_side(centre, 1) || is_on_side(centre, 2) || is_on_side(centre, 3);
}

static bool is_in_boundary_3d(const double centre[3])
{
    return is_in_boundary_2d(centre) || is_on_side(centre, 4) || is_on_side(centre, 5);
}

static reference_form form_on_faces(const setting *place, reference_integrand *integrand, const char *tag)
{
    reference_form form = form_on(place, integrand);
    form.on_faces = true;
    form.includes = tag ? has_tag_3 : place->reference->dim == 2 ? is_in_boundary_2d : is_in_boundary_3d;
    return form;
}

static void nitsche(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    v->value = variable_coefficient(at->x) * u->value - dot_values(u->gradient, at->normal, 3);
    for (int i = 0; i < 3; i++) v->gradient[i] = u->value / 2 * at->normal[i];
}

/* Through the data of the faces' points, in the order that the operator gives. */
static void set_point_coefficient(sumac_operator *op, int dim)
{
    row_points rows = row_points_of(op, dim);
    double *values = reference_allocate(rows.n_points, sizeof *values);
    for (int64_t i = 0; i < rows.n_points; i++) values[i] = variable_coefficient(rows.x[i]);
    sumac_vector *data = vector_of(values, rows.n_points, info_of_operator(op).precision);
    assert_ok(sumac_operator_set_point_data(op, "c", data));
    sumac_vector_destroy(data);
    row_points_free(&rows);
    free(values);
}

/* Destroys the setting. */
static void check_nitsche(setting place, sumac_quadrature quadrature)
{
    static const char *const tags[] = {"3", NULL};
    const int degree = place.reference->nodes.n - 1;
    for (int k = 0; k < 2; k++) {
        reference_form form = form_on_faces(&place, nitsche, tags[k]);
        form.quadrature = quadrature;
        form.points += degree % 2;
        sumac_operator *op = operator_from_file(place.space, "nitsche",
                                                SUMAC_OPERATOR(place.fixed, form.quadrature, form.points,
                                                               degree == 3 ? SUMAC_FLOAT32 : SUMAC_FLOAT64,
                                                               .domain = SUMAC_ON_FACES, .tag = tags[k]));
        set_point_coefficient(op, place.reference->dim);
        assert_operator_matches(op, &form, place.fixed);
        sumac_operator_destroy(op);
    }
    setting_destroy(&place);
}

static void values_gradients_and_normals_agree_on_tagged_faces(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 5; degree++)
            if (is_wanted(dim == 3 && degree == 2))
                check_nitsche(adaptive_setting(dim, degree, 1), degree == 4 ? SUMAC_LOBATTO : SUMAC_GAUSS);
}

/* With 3 cubes a side, prisms and pyramids have faces of both shapes in the boundary. */
static void they_agree_on_the_faces_of_every_shape(void **state)
{
    for (shape_set shapes = 0; shapes < SHAPE_SETS; shapes++)
        for (int degree = 1; degree <= 4; degree++)
            if (is_wanted_anywhere(device_is_cpu() && degree == 2 + (shapes == MIXED_3D)))
                check_nitsche(shape_setting(shapes, 3, degree > 1 ? CELLS_CURVED : CELLS_STRAIGHT, degree, 1),
                              SUMAC_GAUSS);
}

static void robin(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    v->value = variable_coefficient(at->x) * u->value;
}

/* Returns `sum`, and frees `term`. */
static double *add_values(double *sum, double *term, int64_t n)
{
    for (int64_t i = 0; i < n; i++) sum[i] += term[i];
    free(term);
    return sum;
}

static void a_robin_term_adds_to_an_operator_on_cells(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        setting place = adaptive_setting(dim, 2, 1);
        sumac_operator *terms[] = {
            operator_of(place.space, sumac_mass(),
                        SUMAC_OPERATOR(place.fixed, .domain = SUMAC_ON_FACES, .tag = "3")),
            operator_of(place.space, sumac_laplace(), SUMAC_OPERATOR(place.fixed))};
        assert_ok(sumac_operator_set_function(terms[0], "c", coefficient_function, NULL, 1));
        sumac_operator *sum = NULL;
        assert_ok(sumac_operator_create_sum(2, terms, NULL, &sum));

        const reference_form inside = form_on(&place, laplace_integrand),
                             outside = form_on_faces(&place, robin, "3");
        double *x = random_values(place.n, 1);
        assert_results_agree(sum, product_of(sum, x),
                             add_values(expected_product(&inside, place.fixed, 1, x),
                                        expected_product(&outside, place.fixed, 0, x), place.n),
                             "Robin");
        assert_results_agree(sum, diagonal_of(sum),
                             add_values(expected_diagonal(&inside, place.fixed, 1),
                                        expected_diagonal(&outside, place.fixed, 0), place.n),
                             "Robin's diagonal");
        free(x);
        sumac_operator_destroy(sum);
        for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
        setting_destroy(&place);
    }
}

static const double pull[3] = {0.5, -2, 3};

static void traction(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < 3; i++) v[i].value = pull[i];
}

static void pressure(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++) v[i].value = -variable_coefficient(at->x) * at->normal[i];
}

static void check_load(const setting *place, sumac_operator *op, const reference_form form)
{
    double *unused = random_values(place->n, 1);
    assert_results_agree(op, product_of(op, NULL), expected_residual(&form, place->fixed, unused), "load");
    free(unused);
    sumac_operator_destroy(op);
}

static void traction_and_pressure_agree(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        setting place = adaptive_setting(dim, 3, dim);
        sumac_operator *op = operator_of(place.space, sumac_load(),
                                         SUMAC_OPERATOR(place.fixed, .domain = SUMAC_ON_FACES, .tag = "3"));
        assert_ok(sumac_operator_set_parameter(op, "f", pull, dim));
        check_load(&place, op, form_on_faces(&place, traction, "3"));

        op =
            operator_of(place.space, sumac_pressure(), SUMAC_OPERATOR(place.fixed, .domain = SUMAC_ON_FACES));
        assert_ok(sumac_operator_set_function(op, "p", coefficient_function, NULL, 1));
        check_load(&place, op, form_on_faces(&place, pressure, NULL));
        setting_destroy(&place);
    }
}

/* ---- Curved boundaries, by physics/outflow.c ---- */

static sumac_operator *outflow_operator(const setting *place, const char *tag, int points)
{
    return operator_from_file(place->space, "outflow",
                              SUMAC_OPERATOR(.points = points, .domain = SUMAC_ON_FACES, .tag = tag));
}

/* The region 0 < x < 1, 0 < y < 1 + x^2 / 2, 0 < z < 2, refined once. Its top has the tag 1. */
static sumac_mesh *under_a_parabola(int dim)
{
    const int nodes = dim == 2 ? 9 : 27;
    double points[27 * 3];
    int64_t cell[27];
    for (int node = 0; node < nodes; node++) {
        const int i = node % 3, j = node / 3 % 3, k = node / 9;
        const double x[3] = {i / 2.0, j / 2.0 * (1 + i * i / 8.0), k};
        memcpy(points + node * dim, x, dim * sizeof *x);
        cell[node] = node;
    }
    sumac_mesh *coarse = NULL, *fine = NULL;
    assert_ok(sumac_mesh_create(
        SUMAC_MESH(dim == 2 ? SUMAC_QUADRILATERAL : SUMAC_HEXAHEDRON, nodes, SUMAC_ORDER_TENSOR,
                   .n_points = nodes, .points = points, .n_cells = 1, .cells = cell, .n_tagged_faces = 1,
                   .tagged_faces = (const int64_t[]){6, 8, 24, 26}, .face_tags = (const int32_t[]){1}),
        &coarse));
    assert_ok(sumac_mesh_refine(coarse, 1, &fine));
    sumac_mesh_destroy(coarse);
    return fine;
}

static void a_curved_boundary_has_its_known_area(void **state)
{
    const double arc = (M_SQRT2 + asinh(1)) / 2, perimeter = arc + 3.5, section = 7.0 / 6;
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        setting place = setting_create(under_a_parabola(dim), 2, dim);
        double *u = random_values(place.n, 1);
        sumac_operator *top = outflow_operator(&place, "1", 7), *all = outflow_operator(&place, NULL, 7);
        assert_near(integral_of(top, u, "area"), (dim - 1) * arc, 1e-13);
        assert_near(integral_of(all, u, "area"), dim == 2 ? perimeter : 2 * perimeter + 2 * section, 1e-13);
        assert_near(integral_of(all, u, "position_outflow"), dim * (dim - 1) * section, 1e-13);
        free(u);
        sumac_operator_destroy(top);
        sumac_operator_destroy(all);
        setting_destroy(&place);
    }
}

/* The test functions sum to 1, so the entries of the result sum to the integral of div u. */
static void divergence(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++) v->value += u[i].gradient[i];
}

static int any_orientation(int64_t cell, int dim)
{
    return (int)(7 * cell);
}

static void a_random_field_obeys_the_divergence_theorem_on_a_curved_mesh(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        setting place = setting_create(
            GRID_MESH(dim, {3, 2, 2}, GRID_CURVED, .split = 0x0A5, .orientation = any_orientation), 2, dim);
        reference_form form = form_on(&place, divergence);
        form.points = 5;
        double *u = random_values(place.n, 1);
        double *parts = expected_residual(&form, NULL, u);
        double inside = 0;
        for (int64_t i = 0; i < place.n; i++) inside += parts[i];

        sumac_operator *op = outflow_operator(&place, NULL, 7);
        assert_true(fabs(inside) > 0.01);
        assert_near(integral_of(op, u, "outflow"), inside, 1e-12);
        free(u);
        free(parts);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_gradients_and_normals_agree_on_tagged_faces),
        cmocka_unit_test(they_agree_on_the_faces_of_every_shape),
        cmocka_unit_test(a_robin_term_adds_to_an_operator_on_cells),
        cmocka_unit_test(traction_and_pressure_agree),
        cmocka_unit_test(a_curved_boundary_has_its_known_area),
        cmocka_unit_test(a_random_field_obeys_the_divergence_theorem_on_a_curved_mesh),
    };
    return RUN_ON_DEVICE(tests);
}
