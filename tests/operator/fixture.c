#include "operator/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double constant_coefficient = 2.5;

static void integrand(const reference_point *at, const reference_jet *trial, reference_jet *test,
                      void *context)
{
    const scenario *plan = context;
    const double c = plan->coefficient == COEFFICIENT_VARIABLE   ? variable_coefficient(at->x)
                     : plan->coefficient == COEFFICIENT_CONSTANT ? constant_coefficient
                                                                 : 1;
    const double of_values = plan->physics == LAPLACE ? 0 : c;
    const double of_gradients = plan->physics == LAPLACE ? c : plan->physics == HELMHOLTZ;
    for (int k = 0; k < plan->components; k++) {
        test[k].value = of_values * trial[k].value;
        for (int i = 0; i < at->dim; i++) test[k].gradient[i] = of_gradients * trial[k].gradient[i];
    }
}

void fixture_set_coefficient(fixture *setup, coefficient_kind coefficient)
{
    const double value = coefficient == COEFFICIENT_ONE ? 1 : constant_coefficient;
    setup->plan.coefficient = coefficient;
    if (coefficient == COEFFICIENT_VARIABLE)
        assert_ok(sumac_operator_set_function(setup->op, "c", coefficient_function, NULL, 1));
    else
        assert_ok(sumac_operator_set_parameter(setup->op, "c", &value, 1));
}

static void create_operator(fixture *setup)
{
    const scenario *plan = &setup->plan;
    const sumac_physics *physics[] = {
        [HELMHOLTZ] = sumac_helmholtz(), [LAPLACE] = sumac_laplace(), [MASS] = sumac_mass()};
    if (plan->fix == FIX_AT_RANDOM) setup->fixed = constraints_at_random(setup->space);
    if (plan->fix == FIX_BOUNDARY) {
        assert_ok(sumac_constraints_create(setup->space, &setup->fixed));
        assert_ok(sumac_constraints_fix_boundary(setup->fixed, NULL));
    }
    assert_ok(sumac_operator_create(the_device, setup->space, physics[plan->physics],
                                    SUMAC_OPERATOR(.constraints = setup->fixed,
                                                   .quadrature = plan->quadrature, .points = plan->points,
                                                   .precision = plan->precision, .geometry = plan->geometry,
                                                   .fixed_diagonal = plan->fixed_diagonal),
                                    &setup->op));
    if (plan->coefficient != COEFFICIENT_ONE) fixture_set_coefficient(setup, plan->coefficient);
    assert_ok(sumac_operator_get_info(setup->op, &setup->info));
}

fixture *fixture_create(sumac_mesh *mesh, const scenario *plan)
{
    fixture *setup = reference_allocate(1, sizeof *setup);
    *setup = (fixture){*plan, mesh, .info.size = sizeof setup->info};
    assert_ok(sumac_space_create(mesh, SUMAC_SPACE(.degree = plan->degree, .components = plan->components),
                                 &setup->space));
    create_operator(setup);
    if (!plan->components) setup->plan.components = 1;
    if (!plan->points) setup->plan.points = plan->degree + 1;

    setup->n = setup->info.rows;
    assert_ok(sumac_vector_create(the_device, setup->n, plan->precision, &setup->x));
    assert_ok(sumac_vector_create(the_device, setup->n, plan->precision, &setup->y));
    setup->input = random_values(setup->n, 7);
    setup->output = reference_allocate(setup->n, sizeof(double));
    assert_ok(sumac_vector_set_values(setup->x, setup->input, setup->n));
    return setup;
}

void fixture_destroy(fixture *setup)
{
    if (setup->reference) reference_space_destroy(setup->reference);
    sumac_vector_destroy(setup->x);
    sumac_vector_destroy(setup->y);
    sumac_operator_destroy(setup->op);
    sumac_constraints_destroy(setup->fixed);
    sumac_space_destroy(setup->space);
    sumac_mesh_destroy(setup->mesh);
    free(setup->input);
    free(setup->output);
    free(setup);
}

void fixture_fill_y(fixture *setup, double value)
{
    for (int64_t i = 0; i < setup->n; i++) setup->output[i] = value;
    assert_ok(sumac_vector_set_values(setup->y, setup->output, setup->n));
}

const double *fixture_read_y(fixture *setup)
{
    assert_ok(sumac_vector_get_values(setup->y, setup->output, setup->n));
    return setup->output;
}

const double *fixture_apply(fixture *setup)
{
    assert_ok(sumac_vector_set_values(setup->x, setup->input, setup->n));
    fixture_fill_y(setup, NAN);
    assert_ok(sumac_operator_apply(setup->op, setup->x, setup->y));
    return fixture_read_y(setup);
}

const reference_space *fixture_reference(fixture *setup)
{
    if (!setup->reference) setup->reference = reference_space_create(setup->space);
    assert_int_equal(setup->reference->n_unknowns, setup->n);
    return setup->reference;
}

static reference_form form_of(fixture *setup)
{
    const reference_space *space = fixture_reference(setup);
    return (reference_form){
        space, space, setup->plan.quadrature, setup->plan.points, integrand, .context = &setup->plan};
}

double *fixture_expected_product(fixture *setup)
{
    const reference_form form = form_of(setup);
    return expected_product(&form, setup->fixed, setup->plan.fixed_diagonal == SUMAC_FIXED_ONE, setup->input);
}

void assert_agrees(const fixture *setup, const double *got, const double *want, const char *what)
{
    const scenario *plan = &setup->plan;
    char description[400];
    snprintf(description, sizeof description,
             "%s of physics %d, degree %d, %d components, %d points of rule %d, geometry %d (%s)", what,
             plan->physics, plan->degree, plan->components, plan->points, plan->quadrature, plan->geometry,
             setup->info.kernel);
    assert_values_agree(got, want, setup->n, plan->precision, description);
}

void assert_apply_agrees(fixture *setup)
{
    double *want = fixture_expected_product(setup);
    assert_agrees(setup, fixture_apply(setup), want, "apply");
    free(want);
}

void assert_diagonal_agrees(fixture *setup)
{
    const reference_form form = form_of(setup);
    double *want = expected_diagonal(&form, setup->fixed, setup->plan.fixed_diagonal == SUMAC_FIXED_ONE);
    fixture_fill_y(setup, NAN);
    assert_ok(sumac_operator_diagonal(setup->op, setup->y));
    assert_agrees(setup, fixture_read_y(setup), want, "diagonal");
    free(want);
}

sumac_operator_info assert_scenario_agrees(sumac_mesh *mesh, const scenario *plan)
{
    fixture *setup = fixture_create(mesh, plan);
    assert_apply_agrees(setup);
    assert_diagonal_agrees(setup);
    sumac_operator_info counts = setup->info;
    counts.device = NULL;
    counts.kernel = NULL;
    fixture_destroy(setup);
    return counts;
}
