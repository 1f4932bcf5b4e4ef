/* Creating operators, their sums and their transposes. */
#include "operator/operator.h"

#include <math.h>

#include "core/options.h"
#include "operator/promises/promises.h"

sumac_status operator_start(int room, sumac_fixed_diagonal fixed_diagonal, sumac_operator **op)
{
    const sumac_status status = ALLOCATE(*op, 1);
    if (status) return status;
    (*op)->linear = true;
    (*op)->fixed_diagonal = fixed_diagonal;
    return ALLOCATE((*op)->terms, room);
}

/* What a term has otherwise than those before it; NULL if it agrees with them. */
static const char *find_difference(const sumac_operator *op, const operator_term *term)
{
    const vector_layout *input = term_input(term), *output = term_output(term);
    const bool has_inputs = op->input->n_fields && input->n_fields;
    if (term->form->device != op->device) return "devices";
    if (term->form->precision != op->precision) return "precisions";
    if (!layout_same_spaces(op->output, output) || (has_inputs && !layout_same_spaces(op->input, input)))
        return "spaces";
    return layout_equal(op->output, output) && (!has_inputs || layout_equal(op->input, input))
               ? NULL
               : "constraints";
}

sumac_status operator_add_term(sumac_operator *op, operator_term *term, double weight)
{
    const char *difference = op->n_terms ? find_difference(op, term) : NULL;
    op->terms[op->n_terms++] = (weighted_term){term, weight};
    if (difference) return FAIL(SUMAC_ERROR_ARGUMENT, "the terms of a sum have different %s", difference);
    op->device = term->form->device;
    op->precision = term->form->precision;
    op->output = term_output(term);
    if (!op->input || !op->input->n_fields) op->input = term_input(term);
    op->linear &= term_is_linear(term);
    op->square = op->input->n_fields && layout_equal(op->input, op->output);
    return SUMAC_OK;
}

sumac_status operator_finish(sumac_comm *comm, sumac_status status, sumac_operator *op, sumac_operator **out)
{
    status = comm_agree(comm, status);
    if (status) sumac_operator_destroy(op);
    if (out) *out = status ? NULL : op;
    return status;
}

sumac_status sumac_operator_create(sumac_device *device, const sumac_space *space,
                                   const sumac_physics *physics, const sumac_operator_options *options,
                                   sumac_operator **op)
{
    sumac_comm *comm = space ? space_comm(space) : device_comm(device);
    comm_enter(comm);
    if (REQUIRE(op) || REQUIRE(device) || REQUIRE(space) || REQUIRE(physics))
        return operator_finish(comm, SUMAC_ERROR_ARGUMENT, NULL, op);
    sumac_operator_options given;
    operator_form *form = NULL;
    operator_term *term = NULL;
    sumac_operator *made = NULL;
    sumac_status status = OPTIONS_READ(given, options);
    if (!status) status = form_create(device, space, physics, &given, &form);
    if (!status) status = operator_start(1, given.fixed_diagonal, &made);
    if (!status) status = term_create(form, (term_mode){0}, &term);
    if (!status) status = operator_add_term(made, term, 1);
    if (!status) status = promises_check(form, physics);
    form_release(form);
    return operator_finish(comm, status, made, op);
}

static sumac_status count_terms(int count, sumac_operator *const *terms, const double *weights, int *room)
{
    if (count < 1) return FAIL(SUMAC_ERROR_ARGUMENT, "a sum needs at least one term, not %d", count);
    int64_t all = 0;
    for (int k = 0; k < count; k++) {
        if (!terms[k]) return FAIL(SUMAC_ERROR_ARGUMENT, "term %d of the sum is NULL", k);
        if (weights && !isfinite(weights[k]))
            return FAIL(SUMAC_ERROR_ARGUMENT, "the weight of term %d is not finite", k);
        all += terms[k]->n_terms;
    }
    return index_narrow(all, "terms", room);
}

sumac_status sumac_operator_create_sum(int count, sumac_operator *const *terms, const double *weights,
                                       sumac_operator **sum)
{
    if (REQUIRE(sum)) return SUMAC_ERROR_ARGUMENT;
    *sum = NULL;
    if (REQUIRE(terms)) return SUMAC_ERROR_ARGUMENT;
    int room = 0;
    sumac_operator *made = NULL;
    sumac_status status = count_terms(count, terms, weights, &room);
    if (!status) status = operator_start(room, terms[0]->fixed_diagonal, &made);
    for (int k = 0; k < count && !status; k++)
        for (int t = 0; t < terms[k]->n_terms && !status; t++)
            status = operator_add_term(made, term_retain(terms[k]->terms[t].term),
                                       terms[k]->terms[t].weight * (weights ? weights[k] : 1));
    return operator_finish(NULL, status, made, sum);
}

sumac_status sumac_operator_create_transpose(sumac_operator *op, sumac_operator **transpose)
{
    comm_enter(operator_comm(op));
    if (REQUIRE(transpose) || REQUIRE(op))
        return operator_finish(operator_comm(op), SUMAC_ERROR_ARGUMENT, NULL, transpose);
    sumac_operator *made = NULL;
    sumac_status status =
        op->linear && op->output->n_fields
            ? operator_start(op->n_terms, op->fixed_diagonal, &made)
            : FAIL(SUMAC_ERROR_ARGUMENT, "only a linear operator with a test field has a transpose");
    for (const weighted_term *summand = op->terms; summand < op->terms + op->n_terms && !status; summand++) {
        term_mode mode = summand->term->mode;
        operator_term *term = NULL;
        mode.transposed = !mode.transposed;
        status = term_create(summand->term->form, mode, &term);
        if (!status) status = operator_add_term(made, term, summand->weight);
    }
    return operator_finish(operator_comm(op), status, made, transpose);
}

void sumac_operator_destroy(sumac_operator *op)
{
    if (!op) return;
    for (int k = 0; k < op->n_terms; k++) term_release(op->terms[k].term);
    free(op->terms);
    free(op);
}

sumac_status operator_form_of(const sumac_operator *op, const char *call, operator_form **form)
{
    if (!op) return FAIL(SUMAC_ERROR_ARGUMENT, "%s: op is NULL", call);
    if (op->n_terms > 1)
        return FAIL(SUMAC_ERROR_ARGUMENT, "%s: this operator is a sum; make the call on one of its terms",
                    call);
    *form = op->terms[0].term->form;
    return SUMAC_OK;
}
