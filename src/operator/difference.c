/* Derivatives by central differences: of a residual, and of a function at the entries of a vector. */
#include <math.h>
#include <sumac/difference.h>

#include "core/options.h"
#include "operator/operator.h"

static sumac_status read_typical(const sumac_difference_options *options, double *typical)
{
    sumac_difference_options given;
    const sumac_status status = OPTIONS_READ(given, options);
    if (status) return status;
    if (!(given.typical >= 0 && isfinite(given.typical)))
        return FAIL(SUMAC_ERROR_ARGUMENT, "typical is %g, but must be a positive number", given.typical);
    *typical = given.typical ? given.typical : 1;
    return SUMAC_OK;
}

sumac_status sumac_operator_create_jacobian(sumac_operator *residual, const sumac_vector *state,
                                            const sumac_difference_options *options,
                                            sumac_operator **jacobian)
{
    sumac_comm *comm = operator_comm(residual);
    comm_enter(comm);
    if (REQUIRE(jacobian) || REQUIRE(residual))
        return operator_finish(comm, SUMAC_ERROR_ARGUMENT, NULL, jacobian);
    term_mode mode = {.state = state};
    sumac_operator *made = NULL;
    sumac_status status =
        residual->input->n_fields && residual->output->n_fields
            ? read_typical(options, &mode.typical)
            : FAIL(SUMAC_ERROR_ARGUMENT, "only an operator with a trial and a test field has a Jacobian");
    if (!status)
        status =
            vector_check(state, "the state", residual->device, residual->precision, residual->input->length);
    if (!status) status = operator_start(residual->n_terms, residual->fixed_diagonal, &made);
    for (int k = 0; k < residual->n_terms && !status; k++) {
        operator_term *own = residual->terms[k].term, *derivative = NULL;
        if (!term_input(own)->n_fields) continue;
        if (!term_is_linear(own)) status = term_create(own->form, mode, &derivative);
        if (!status)
            status = operator_add_term(made, derivative ? derivative : term_retain(own),
                                       residual->terms[k].weight);
    }
    return operator_finish(comm, status, made, jacobian);
}

static bool is_scalar_function(const physics_declaration *declaration)
{
    for (physics_role role = 0; role < ROLE_COUNT; role++)
        if (physics_numbers(declaration, role, 3) != (role == ROLE_TRIAL || role == ROLE_TEST)) return false;
    return !declaration->position && !declaration->normal && !declaration->tag;
}

sumac_status sumac_vector_differentiate(const sumac_physics *function, const sumac_vector *t,
                                        const sumac_difference_options *options, sumac_vector *derivative)
{
    if (REQUIRE(function) || REQUIRE(t) || REQUIRE(derivative)) return SUMAC_ERROR_ARGUMENT;
    evaluation_arguments args = {
        .n_points = t->length, .in = t->data, .out = derivative->data, .derivative = true};
    physics_source source = {0};
    sumac_status status = read_typical(options, &args.typical);
    if (!status) status = vector_check(derivative, "the derivative", t->device, t->precision, t->length);
    if (!status) status = physics_source_create(function, &source);
    if (!status && !is_scalar_function(&source.declaration))
        status =
            FAIL(SUMAC_ERROR_ARGUMENT,
                 "%s must declare the value of one scalar trial and one scalar test field, and nothing else",
                 source.physics.file);
    args.dim = source.declaration.only_2d ? 2 : 3;
    if (!status) status = device_follow(t->device, derivative->device);
    if (!status) status = kernels_evaluate(t->device, t->precision, &source, &args);
    if (!status) status = device_follow(derivative->device, t->device);
    physics_source_free(&source);
    return status;
}
