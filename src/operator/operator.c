/* Creating operators, and describing them. */
#include "operator/operator.h"

#include <math.h>

#include "core/options.h"
#include "operator/border.h"
#include "operator/promises/promises.h"

sumac_status operator_start(int room, sumac_fixed_diagonal fixed_diagonal, sumac_operator **op)
{
    const sumac_status status = ALLOCATE(*op, 1);
    if (status) return status;
    (*op)->linear = true;
    (*op)->fixed_diagonal = fixed_diagonal;
    return ALLOCATE((*op)->terms, room);
}

static sumac_status check_agreement(const sumac_operator *op, const operator_term *term)
{
    const vector_layout *input = term_input(term), *output = term_output(term);
    const bool has_inputs = op->input->n_blocks && input->n_blocks;
    const char *difference = NULL;
    if (term->form->device != op->device)
        difference = "devices";
    else if (term->form->precision != op->precision)
        difference = "precisions";
    else if (!layout_same_spaces(op->output, output) || (has_inputs && !layout_same_spaces(op->input, input)))
        difference = "spaces";
    else if (!layout_equal(op->output, output) || (has_inputs && !layout_equal(op->input, input)))
        difference = "constraints";
    return difference ? FAIL(SUMAC_ERROR_ARGUMENT, "the terms of a sum have different %s", difference)
                      : SUMAC_OK;
}

sumac_status operator_add_term(sumac_operator *op, operator_term *term, double weight)
{
    const sumac_status status = op->n_terms ? check_agreement(op, term) : SUMAC_OK;
    op->terms[op->n_terms++] = (weighted_term){term, weight};
    if (status) return status;
    op->device = term->form->device;
    op->precision = term->form->precision;
    op->output = term_output(term);
    if (!op->input || !op->input->n_blocks) op->input = term_input(term);
    op->linear &= term_is_linear(term);
    op->square = op->input->n_blocks && layout_equal(op->input, op->output);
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
        for (const weighted_term *part = terms[k]->terms;
             part < terms[k]->terms + terms[k]->n_terms && !status; part++)
            status =
                operator_add_term(made, term_retain(part->term), part->weight * (weights ? weights[k] : 1));
    return operator_finish(NULL, status, made, sum);
}

sumac_status sumac_operator_create_transpose(sumac_operator *op, sumac_operator **transpose)
{
    comm_enter(operator_comm(op));
    if (REQUIRE(transpose) || REQUIRE(op))
        return operator_finish(operator_comm(op), SUMAC_ERROR_ARGUMENT, NULL, transpose);
    sumac_operator *made = NULL;
    sumac_status status =
        op->linear && op->output->n_blocks
            ? operator_start(op->n_terms, op->fixed_diagonal, &made)
            : FAIL(SUMAC_ERROR_ARGUMENT, "only a linear operator with a test field has a transpose");
    for (const weighted_term *part = op->terms; part < op->terms + op->n_terms && !status; part++) {
        term_mode mode = part->term->mode;
        operator_term *term = NULL;
        mode.transposed = !mode.transposed;
        status = term_create(part->term->form, mode, &term);
        if (!status) status = operator_add_term(made, term, part->weight);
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

static void count_setup(const cell_setup *setup, sumac_operator_info *info)
{
    info->colors += setup->schedule.n_colors;
    info->setup_copies += setup->copies;
    info->setup_bytes += setup->bytes;
    info->affine_cells += setup->geometry_cells[GEOMETRY_AFFINE];
    info->multilinear_cells += setup->geometry_cells[GEOMETRY_MULTILINEAR];
    info->stored_cells += setup->geometry_cells[GEOMETRY_STORED];
    info->masked_cells += setup->masked_cells;
}

sumac_status sumac_operator_get_info(const sumac_operator *op, sumac_operator_info *info)
{
    if (!op) return info_refuse(info, REQUIRE(op));
    const operator_term *first = op->terms[0].term;
    sumac_operator_info ours = {.device = op->device,
                                .precision = op->precision,
                                .linear = op->linear,
                                .rows = op->output->length,
                                .columns = op->input->length,
                                .data_rows = first->form->domain.n_rows,
                                .points_per_cell = form_points(first->form),
                                .kernel = first->kernels.name};
    for (const weighted_term *part = op->terms; part < op->terms + op->n_terms; part++)
        for (int k = 0; term_cells(part->term, k); k++) count_setup(&term_cells(part->term, k)->setup, &ours);
    return INFO_WRITE(info, ours);
}
