/* Residuals, and their Jacobians by central differences. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "operator/compare.h"

/* A central difference of t^2 has only rounding errors. Each square is off by at most 1.5 epsilon t^2, and
 * the step is h (|t| + 1) with h^3 = epsilon, which leaves 1.5 h^2 (|t| + 1) and a little for the last
 * division. */
static void the_difference_of_a_square_is_twice_its_argument(void **state)
{
    const int64_t n = 50000;
    sumac_physics *square = physics_from_file("square");
    double *t = reference_allocate(n, sizeof *t);
    for (int64_t i = 0; i < n; i++) t[i] = i % 2 ? (double)i : (double)(i - 25000) / 1024;
    for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++) {
        const double h = cbrt(precision == SUMAC_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
        sumac_vector *in = vector_of(t, n, precision), *out = vector_of(NULL, n, precision);
        assert_ok(sumac_vector_differentiate(square, in, NULL, out));
        assert_ok(sumac_vector_differentiate(square, in, NULL, in));
        double *slopes = values_of(out), *in_place = values_of(in);
        for (int64_t i = 0; i < n; i++) assert_near(slopes[i], 2 * t[i], 2 * h * h * (fabs(t[i]) + 1));
        assert_memory_equal(slopes, in_place, n * sizeof *slopes);
        free(slopes);
        free(in_place);
        sumac_vector_destroy(in);
        sumac_vector_destroy(out);
    }
    free(t);
    sumac_physics_destroy(square);
}

/* Frees both. */
static double relative_distance(double *got, double *want, int64_t n)
{
    double largest = 0, distance = 0;
    for (int64_t i = 0; i < n; i++) {
        assert_true(isfinite(got[i]) && isfinite(want[i]));
        largest = fmax(largest, fabs(want[i]));
        distance = fmax(distance, fabs(got[i] - want[i]));
    }
    free(got);
    free(want);
    return distance / largest;
}

/* ---- A Neo-Hookean solid ---- */

typedef struct {
    setting place;
    sumac_vector *state;
    sumac_operator *residual, *analytic;
} solid;

static void bend(const double *x, double *values, void *context)
{
    for (int i = 0; i < *(const int *)context; i++) values[i] = 0.2 * sin(x[0] + i * x[1]) * cos(x[2] - i);
}

static solid solid_create(int dim)
{
    solid body = {.place = setting_create(GRID_MESH(dim, {3, 2, 1}, .split = 1), 2, dim)};
    setting *place = &body.place;
    place->fixed = constraints_at_random(place->space);
    double *u = reference_allocate(place->n, sizeof *u);
    assert_ok(sumac_space_interpolate(place->space, bend, &dim, u, place->n));
    body.state = vector_of(u, place->n, SUMAC_FLOAT64);
    body.residual = operator_from_file(place->space, "neo_hookean", SUMAC_OPERATOR(place->fixed));
    body.analytic = operator_from_file(place->space, "neo_hookean_jacobian", SUMAC_OPERATOR(place->fixed));
    assert_ok(sumac_operator_set_field(body.analytic, "state", body.state));
    free(u);
    return body;
}

static void solid_destroy(solid *body)
{
    sumac_operator_destroy(body->residual);
    sumac_operator_destroy(body->analytic);
    sumac_vector_destroy(body->state);
    setting_destroy(&body->place);
}

static void the_neo_hookean_difference_jacobian_agrees_with_the_analytic_one(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        solid body = solid_create(dim);
        const int64_t n = body.place.n;
        sumac_operator *jacobian = NULL;
        assert_ok(sumac_operator_create_jacobian(body.residual, body.state, NULL, &jacobian));
        double *x = random_values(n, 1);
        /* The step must not depend on the size of the direction. */
        for (int round = 0; round < 3; round++) {
            assert_near(relative_distance(product_of(jacobian, x), product_of(body.analytic, x), n), 0, 1e-7);
            for (int64_t i = 0; i < n; i++) x[i] *= round == 0 ? 1e12 : 1e-30;
        }
        if (is_wanted(false))
            assert_near(relative_distance(diagonal_of(jacobian), diagonal_of(body.analytic), n), 0, 1e-7);
        free(x);
        sumac_operator_destroy(jacobian);
        solid_destroy(&body);
    }
}

static void the_check_finds_the_cell_with_a_wrong_sign(void **state)
{
    solid body = solid_create(3);
    sumac_jacobian_check found = {.size = sizeof found};
    assert_ok(sumac_operator_check_jacobian(body.analytic, body.residual, body.state, NULL, &found));
    assert_near(found.error, 0, 1e-7);

    const reference_space *space = body.place.reference;
    const int64_t wrong_cell = space->n_cells - 1;
    double *signs = reference_allocate(space->n_cells, sizeof *signs);
    for (int64_t cell = 0; cell < space->n_cells; cell++) signs[cell] = cell == wrong_cell ? -1 : 1;
    sumac_vector *data = vector_of(signs, space->n_cells, SUMAC_FLOAT64);
    assert_ok(sumac_operator_set_cell_data(body.analytic, "sign", data));
    assert_ok(sumac_operator_check_jacobian(body.analytic, body.residual, body.state, NULL, &found));
    assert_true(found.error > 0.05 && fabs(found.given - found.expected) > 0.05);
    assert_string_equal(found.field, "v");
    assert_int_equal(found.component, found.row % 3);

    bool is_in_wrong_cell = false;
    const int64_t *rows = space->row_start + wrong_cell * space->nodes_per_cell;
    for (int64_t t = rows[0]; t < rows[space->nodes_per_cell]; t++)
        is_in_wrong_cell |= space->terms[t].node == found.row / 3;
    assert_true(is_in_wrong_cell);
    for (int i = 0; i < 3; i++) assert_near(found.position[i], space->positions[found.row / 3][i], 1e-13);
    free(signs);
    sumac_vector_destroy(data);
    solid_destroy(&body);
}

/* ---- physics/minimal_surface.c, against the reference ---- */

typedef struct {
    const reference_space *space;
    const double *state;
    double c;
    double diffusion; /* of a linear term beside it */
} surface;

static void surface_residual(const reference_point *at, const reference_jet *u, reference_jet *v,
                             void *context)
{
    const surface *model = context;
    v->value = model->c * pow(u->value, 3);
    for (int i = 0; i < 3; i++)
        v->gradient[i] = u->gradient[i] / sqrt(1 + dot_values(u->gradient, u->gradient, 3));
}

static void surface_jacobian(const reference_point *at, const reference_jet *u, reference_jet *v,
                             void *context)
{
    const surface *model = context;
    reference_jet w;
    reference_evaluate(model->space, model->state, at, &w);
    const double s = 1 / sqrt(1 + dot_values(w.gradient, w.gradient, 3));
    v->value = 3 * model->c * w.value * w.value * u->value;
    for (int i = 0; i < 3; i++)
        v->gradient[i] = (s + model->diffusion) * u->gradient[i] -
                         s * s * s * dot_values(w.gradient, u->gradient, 3) * w.gradient[i];
}

static void assert_near_jacobian(sumac_operator *jacobian, const setting *place, surface *model,
                                 bool with_diagonal)
{
    const double tolerance = info_of_operator(jacobian).precision == SUMAC_FLOAT32 ? 1e-3 : 1e-7;
    reference_form form = form_on(place, surface_jacobian);
    form.context = model;
    double *x = random_values(place->n, 1);
    assert_near(
        relative_distance(product_of(jacobian, x), expected_product(&form, place->fixed, 1, x), place->n), 0,
        tolerance);
    if (with_diagonal)
        assert_near(
            relative_distance(diagonal_of(jacobian), expected_diagonal(&form, place->fixed, 1), place->n), 0,
            tolerance);
    free(x);
}

static void check_surface(int dim, grid_shape shape, sumac_precision precision)
{
    setting place = setting_create(GRID_MESH(dim, {3, 2, 1}, shape, .split = 2), 3, 1);
    place.fixed = constraints_at_random(place.space);
    double *u = random_values(place.n, 4);
    surface model = {place.reference, u, .c = 1};
    reference_form form = form_on(&place, surface_residual);
    form.context = &model;
    const sumac_operator_options *options = SUMAC_OPERATOR(place.fixed, .precision = precision);
    sumac_operator *terms[] = {operator_from_file(place.space, "minimal_surface", options),
                               operator_of(place.space, sumac_laplace(), options)};
    assert_results_agree(terms[0], product_of(terms[0], u), expected_residual(&form, place.fixed, u),
                         "residual");

    /* The state and the parameter get their values only after the Jacobians are made. */
    sumac_vector *state = vector_of(NULL, place.n, precision);
    sumac_operator *sum = NULL, *jacobian = NULL, *jacobian_of_sum = NULL;
    assert_ok(sumac_operator_create_sum(2, terms, (const double[]){1, 0.25}, &sum));
    assert_ok(sumac_operator_create_jacobian(terms[0], state, NULL, &jacobian));
    assert_ok(sumac_operator_create_jacobian(sum, state, NULL, &jacobian_of_sum));
    assert_ok(sumac_vector_set_values(state, u, place.n));
    set_scalar(terms[0], "c", model.c = 4);
    sumac_vector_destroy(state);
    sumac_operator_destroy(sum);
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);

    assert_near_jacobian(jacobian, &place, &model, true);
    model.diffusion = 0.25;
    assert_near_jacobian(jacobian_of_sum, &place, &model, false);
    sumac_operator_destroy(jacobian);
    sumac_operator_destroy(jacobian_of_sum);
    free(u);
    setting_destroy(&place);
}

static void a_residual_and_its_jacobian_agree_with_the_reference(void **state)
{
    if (is_wanted(true)) check_surface(2, GRID_CURVED, SUMAC_FLOAT64);
    for (int dim = 2; dim <= 3; dim++)
        for (sumac_precision precision = SUMAC_FLOAT64; precision <= SUMAC_FLOAT32; precision++)
            if (is_wanted(false)) check_surface(dim, GRID_MIXED, precision);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_difference_of_a_square_is_twice_its_argument),
        cmocka_unit_test(the_neo_hookean_difference_jacobian_agrees_with_the_analytic_one),
        cmocka_unit_test(the_check_finds_the_cell_with_a_wrong_sign),
        cmocka_unit_test(a_residual_and_its_jacobian_agree_with_the_reference),
    };
    return RUN_ON_DEVICE(tests);
}
