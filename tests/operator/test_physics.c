/* The built-in physics beyond Helmholtz, and operators that are made from others. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operator/compare.h"

static const double lame_lambda = 1.75, lame_mu = 0.625;

static void elasticity(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    for (int i = 0; i < at->dim; i++)
        for (int j = 0; j < at->dim; j++) {
            v[i].gradient[j] += lame_mu * (u[i].gradient[j] + u[j].gradient[i]);
            v[i].gradient[i] += lame_lambda * u[j].gradient[j];
        }
}

static sumac_operator *elastic_operator(const setting *place, const sumac_operator_options *options)
{
    sumac_operator *op = operator_of(place->space, sumac_elasticity(), options);
    set_scalar(op, "lambda", lame_lambda);
    set_scalar(op, "mu", lame_mu);
    return op;
}

static void elasticity_agrees_with_hanging_nodes_and_mixed_geometry(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 9; degree++) {
            if (dim == 3 && degree > 6 && !test_is_full()) continue;
            if (!is_wanted(dim == 2 && degree == 2)) continue;
            setting place = setting_create(GRID_MESH(dim, {3, 1, 1}, GRID_MIXED, .split = 2), degree, dim);
            place.fixed = constraints_at_random(place.space);
            reference_form form = form_on(&place, elasticity);
            form.points += degree % 2;
            sumac_operator *op = elastic_operator(
                &place, SUMAC_OPERATOR(place.fixed, .points = form.points,
                                       .precision = degree == 3 ? SUMAC_FLOAT32 : SUMAC_FLOAT64));
            assert_operator_matches(op, &form, place.fixed);
            sumac_operator_destroy(op);
            setting_destroy(&place);
        }
}

/* Motions 0 to 2 move along an axis, and 3 to 5 rotate about one. */
static void rigid_motion(const double *x, double *values, void *context)
{
    const int motion = *(const int *)context;
    const int axis = motion % 3, next = (motion + 1) % 3, last = (motion + 2) % 3;
    values[axis] = motion < 3;
    values[next] = motion < 3 ? 0 : -x[last];
    values[last] = motion < 3 ? 0 : x[next];
}

static void elasticity_maps_rigid_motions_to_zero(void **state)
{
    setting place = setting_create(box_mesh(3, 3, 0.3), 4, 3);
    sumac_operator *op = elastic_operator(&place, NULL);
    const reference_form form = form_on(&place, elasticity);
    assert_product_matches(op, &form, NULL);
    double *u = reference_allocate(place.n, sizeof *u);
    for (int motion = 0; motion < 6; motion++) {
        assert_ok(sumac_space_interpolate(place.space, rigid_motion, &motion, u, place.n));
        double *force = product_of(op, u);
        for (int64_t i = 0; i < place.n; i++) assert_near(force[i], 0, 1e-13);
        free(force);
    }
    free(u);
    sumac_operator_destroy(op);
    setting_destroy(&place);
}

/* ---- Advection and diffusion. These tests share their kernels: degree 2, on multilinear cells in 2D. ----
 */

static void swirl(const double *x, double *values, void *context)
{
    const double velocity[3] = {1 - x[1], x[0] * x[1], 0.5 + x[2]};
    memcpy(values, velocity, *(const int *)context * sizeof *values);
}

/* The weights of the terms. */
typedef struct {
    double diffusion, advection, transposed_advection;
} blend;

static void transport(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    const blend *weights = context;
    int dim = at->dim;
    double velocity[3];
    swirl(at->x, velocity, &dim);
    for (int i = 0; i < dim; i++) {
        v->value += weights->advection * velocity[i] * u->gradient[i];
        v->gradient[i] =
            weights->diffusion * u->gradient[i] + weights->transposed_advection * velocity[i] * u->value;
    }
}

static reference_form transport_form(const setting *place, blend *weights)
{
    reference_form form = form_on(place, transport);
    form.context = weights;
    return form;
}

static sumac_operator *transport_operator(const setting *place, const sumac_operator_options *options)
{
    int dim = place->reference->dim;
    sumac_operator *op = operator_of(place->space, sumac_advection_diffusion(), options);
    assert_ok(sumac_operator_set_function(op, "velocity", swirl, &dim, dim));
    return op;
}

static void advection_and_its_transpose_agree(void **state)
{
    for (int dim = 2; dim <= 3; dim++)
        for (int degree = 1; degree <= 4; degree++) {
            if (!is_wanted(dim == 2 && degree == 2)) continue;
            setting place = adaptive_setting(dim, degree, 1);
            blend weights = {1, 1, 0};
            const reference_form form = transport_form(&place, &weights);
            sumac_operator *op = transport_operator(&place, SUMAC_OPERATOR(place.fixed));
            assert_operator_matches(op, &form, place.fixed);

            sumac_operator *transpose = NULL, *back = NULL;
            assert_ok(sumac_operator_create_transpose(op, &transpose));
            assert_ok(sumac_operator_create_transpose(transpose, &back));
            set_scalar(op, "c", weights.diffusion = 0.25);
            sumac_operator_destroy(op);
            assert_product_matches(back, &form, place.fixed);
            weights = (blend){0.25, 0, 1};
            assert_operator_matches(transpose, &form, place.fixed);
            sumac_operator_destroy(transpose);
            sumac_operator_destroy(back);
            setting_destroy(&place);
        }
}

static bool has_tag_7(const double centre[3])
{
    return centre[0] > centre[1];
}

static void apply_and_diagonal_respect_cell_tags(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 2)) continue;
        setting place = adaptive_setting(dim, 2, 1);
        reference_form form = transport_form(&place, &(blend){1, 1, 0});
        form.includes = has_tag_7;
        sumac_operator *op = transport_operator(&place, SUMAC_OPERATOR(place.fixed, .tag = "7"));
        assert_operator_matches(op, &form, place.fixed);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

static void a_sum_weighs_its_terms_and_has_one_fixed_diagonal(void **state)
{
    setting place = adaptive_setting(2, 2, 1);
    sumac_operator *terms[3] = {transport_operator(&place, SUMAC_OPERATOR(place.fixed, .tag = "7")),
                                transport_operator(&place, SUMAC_OPERATOR(place.fixed, .tag = "8"))};
    sumac_operator *whole = NULL, *sum = NULL, *transpose = NULL;
    assert_ok(sumac_operator_create_sum(2, terms, NULL, &whole));
    assert_ok(sumac_operator_create_transpose(whole, &terms[2]));
    assert_ok(sumac_operator_create_sum(3, terms, (const double[]){3, 3, -0.5}, &sum));
    assert_ok(sumac_operator_create_transpose(sum, &transpose));
    for (int k = 0; k < 2; k++) set_scalar(terms[k], "c", 2);
    for (int k = 0; k < 3; k++) sumac_operator_destroy(terms[k]);

    blend weights = {2, 1, 0};
    const reference_form form = transport_form(&place, &weights);
    assert_operator_matches(whole, &form, place.fixed);
    weights = (blend){5, -0.5, 3};
    assert_product_matches(transpose, &form, place.fixed);
    weights = (blend){5, 3, -0.5};
    assert_operator_matches(sum, &form, place.fixed);

    double *x = random_values(place.n, 1), *before = random_values(place.n, 2);
    double *want = expected_product(&form, place.fixed, 1, x);
    for (int64_t i = 0; i < place.n; i++) want[i] = 0.5 * want[i] - 2 * before[i];
    sumac_vector *in = vector_of(x, place.n, SUMAC_FLOAT64), *out = vector_of(before, place.n, SUMAC_FLOAT64);
    assert_ok(sumac_operator_apply_scaled(sum, 0.5, in, -2, out));
    assert_results_agree(sum, values_of(out), want, "scaled sum");
    free(x);
    free(before);
    sumac_vector_destroy(in);
    sumac_vector_destroy(out);
    sumac_operator_destroy(whole);
    sumac_operator_destroy(sum);
    sumac_operator_destroy(transpose);
    setting_destroy(&place);
}

static void transport_less_source(const reference_point *at, const reference_jet *u, reference_jet *v,
                                  void *context)
{
    transport(at, u, v, &(blend){1, 1, 0});
    v->value -= variable_coefficient(at->x);
}

static void a_sum_with_a_load_is_a_residual(void **state)
{
    setting place = adaptive_setting(2, 2, 1);
    sumac_operator *terms[2] = {operator_of(place.space, sumac_load(), SUMAC_OPERATOR(place.fixed)),
                                transport_operator(&place, SUMAC_OPERATOR(place.fixed))};
    assert_ok(sumac_operator_set_function(terms[0], "f", coefficient_function, NULL, 1));
    sumac_operator *residual = NULL;
    assert_ok(sumac_operator_create_sum(2, terms, (const double[]){-1, 1}, &residual));
    assert_false(info_of_operator(residual).linear);

    const reference_form form = form_on(&place, transport_less_source);
    double *x = random_values(place.n, 1);
    assert_results_agree(residual, product_of(residual, x), expected_residual(&form, place.fixed, x),
                         "residual");
    free(x);
    sumac_operator_destroy(residual);
    for (int k = 0; k < 2; k++) sumac_operator_destroy(terms[k]);
    setting_destroy(&place);
}

/* If u has the boundary values, and b is what the unconstrained operator makes of it, then A u = lifted b. */
static void lifting_makes_the_solution_keep_its_boundary_values(void **state)
{
    setting place = adaptive_setting(2, 2, 1);
    sumac_operator *op = transport_operator(&place, SUMAC_OPERATOR(place.fixed));
    const reference_form form = transport_form(&place, &(blend){1, 1, 0});
    double *u = random_values(place.n, 1);
    double *load = expected_residual(&form, NULL, u);
    double *known = reference_allocate(place.n, sizeof *known);
    for (int64_t i = 0; i < place.n; i++) known[i] = NAN;
    set_fixed(place.fixed, known, 1, u);

    sumac_vector *values = vector_of(known, place.n, SUMAC_FLOAT64),
                 *b = vector_of(load, place.n, SUMAC_FLOAT64);
    assert_ok(sumac_operator_lift(op, values, b));
    assert_results_agree(op, values_of(b), expected_product(&form, place.fixed, 1, u), "lifted b");
    free(u);
    free(load);
    free(known);
    sumac_vector_destroy(values);
    sumac_vector_destroy(b);
    sumac_operator_destroy(op);
    setting_destroy(&place);
}

/* ---- Physics without a trial or a test field ---- */

static void source(const reference_point *at, const reference_jet *u, reference_jet *v, void *context)
{
    int components = 3;
    double f[3];
    swirl(at->x, f, &components);
    for (int c = 0; c < components; c++) v[c].value = f[c];
}

static void a_load_takes_one_source_for_each_component(void **state)
{
    for (int dim = 2; dim <= 3; dim++) {
        if (!is_wanted(dim == 3)) continue;
        int components = 3;
        setting place = setting_create(GRID_MESH(dim, {2, 2, 1}, GRID_CURVED, .split = 7), 3, components);
        sumac_operator *op = operator_of(place.space, sumac_load(), NULL);
        assert_ok(sumac_operator_set_function(op, "f", swirl, &components, components));
        const reference_form form = form_on(&place, source);
        double *unused = random_values(place.n, 1);
        assert_results_agree(op, product_of(op, NULL), expected_residual(&form, NULL, unused), "load");
        free(unused);
        sumac_operator_destroy(op);
        setting_destroy(&place);
    }
}

static void position(const double *x, double *values, void *context)
{
    memcpy(values, x, 2 * sizeof *x);
}

static void the_squared_error_sums_over_components_and_reads_fixed_unknowns(void **state)
{
    setting place = adaptive_setting(2, 2, 2);
    sumac_operator *op = operator_of(place.space, sumac_squared_error(), SUMAC_OPERATOR(place.fixed));
    double *u = reference_allocate(place.n, sizeof *u);
    assert_ok(sumac_space_interpolate(place.space, position, NULL, u, place.n));
    assert_near(integral_of(op, u, "squared_error"), 2.0 / 3, 1e-14);
    assert_ok(sumac_operator_set_parameter(op, "exact", (const double[]){0.5, 2}, 2));
    assert_near(integral_of(op, u, "squared_error"), 1.0 / 12 + 7.0 / 3, 1e-14);
    assert_ok(sumac_operator_set_function(op, "exact", position, NULL, 2));
    assert_near(integral_of(op, u, "squared_error"), 0, 1e-28);
    free(u);
    sumac_operator_destroy(op);
    setting_destroy(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elasticity_agrees_with_hanging_nodes_and_mixed_geometry),
        cmocka_unit_test(elasticity_maps_rigid_motions_to_zero),
        cmocka_unit_test(advection_and_its_transpose_agree),
        cmocka_unit_test(apply_and_diagonal_respect_cell_tags),
        cmocka_unit_test(a_sum_weighs_its_terms_and_has_one_fixed_diagonal),
        cmocka_unit_test(a_sum_with_a_load_is_a_residual),
        cmocka_unit_test(lifting_makes_the_solution_keep_its_boundary_values),
        cmocka_unit_test(a_load_takes_one_source_for_each_component),
        cmocka_unit_test(the_squared_error_sums_over_components_and_reads_fixed_unknowns),
    };
    return RUN_ON_DEVICE(tests);
}
