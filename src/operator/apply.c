/* The calls that write a vector: applies, lifting and the diagonal. */
#include <math.h>

#include "operator/operator.h"

/* A vector without fields may be NULL. */
static sumac_status check_vector(const sumac_operator *op, const sumac_vector *vector, const char *what,
                                 const vector_layout *layout)
{
    if (!vector && !layout->n_fields) return SUMAC_OK;
    return vector_check(vector, what, op->device, op->precision, layout->length);
}

static bool overlaps_y(const sumac_operator *op, const sumac_vector *vector, const void *y)
{
    const sumac_vector result = vector_view(op->device, y, op->output->length, op->precision);
    return vector && vector_overlaps(vector, &result);
}

/* Finds all faults before the first term writes to y. */
static sumac_status check_term(const sumac_operator *op, const operator_term *term, const term_job *job)
{
    const operator_form *form = term->form;
    bool collides = overlaps_y(op, term->mode.state, job->y);
    for (int f = 0; f < form_count(form, ROLE_FIELD); f++)
        collides |= overlaps_y(op, form->fields[f], job->y);
    for (int p = 0; p < form_count(form, ROLE_PARAMETER); p++)
        collides |= overlaps_y(op, form->parameters[p].data, job->y);
    for (int o = 0; o < form_count(form, ROLE_OUTPUT); o++)
        collides |= overlaps_y(op, form->outputs[o].data, job->y);
    return collides
               ? FAIL(SUMAC_ERROR_ARGUMENT, "the result overlaps a state, a field or data of the operator")
               : term_check(term, job);
}

/* The first term sets all of y, and the others add to it. */
static sumac_status run_terms(sumac_operator *op, term_job job)
{
    const sumac_vector x = vector_view(op->device, job.x, op->input->length, op->precision);
    if (job.x && overlaps_y(op, &x, job.y))
        return FAIL(SUMAC_ERROR_ARGUMENT, "x and y overlap; an operator cannot work in place");
    const double alpha = job.alpha;
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < op->n_terms && !status; k++) status = check_term(op, op->terms[k].term, &job);
    for (int k = 0; k < op->n_terms && !status; k++) {
        job.alpha = alpha * op->terms[k].weight;
        status = term_run(op->terms[k].term, job);
        job.beta = 1;
        job.unwritten = KEEP_UNWRITTEN;
    }
    return status;
}

static sumac_status apply(sumac_operator *op, double alpha, const void *x, double beta, void *y)
{
    if (!isfinite(alpha) || !isfinite(beta))
        return FAIL(SUMAC_ERROR_ARGUMENT, "alpha and beta must be finite");
    const unwritten_entries unwritten = {
        .x = x, .from_x = alpha * operator_fixed_value(op), .fixed_from_y = beta, .others_from_y = beta};
    return run_terms(op, (term_job){JOB_APPLY, x, op->linear ? READ_FREE : READ_ALL, alpha, beta, y,
                                    .unwritten = unwritten});
}

sumac_status sumac_operator_apply(sumac_operator *op, const sumac_vector *x, sumac_vector *y)
{
    return REQUIRE(op) ? SUMAC_ERROR_ARGUMENT : sumac_operator_apply_scaled(op, 1, x, 0, y);
}

sumac_status sumac_operator_apply_scaled(sumac_operator *op, double alpha, const sumac_vector *x, double beta,
                                         sumac_vector *y)
{
    comm_enter(operator_comm(op));
    sumac_status status = REQUIRE(op);
    if (!status) status = check_vector(op, x, "x", op->input);
    if (!status) status = check_vector(op, y, "y", op->output);
    if (!status) status = apply(op, alpha, x ? x->data : NULL, beta, y ? y->data : NULL);
    return comm_agree(operator_comm(op), status);
}

static sumac_status check_array(const sumac_operator *op, const void *array, const char *what,
                                const vector_layout *layout)
{
    const size_t size = precision_size(op->precision);
    return layout->length
               ? device_check_pointer(op->device, array, layout->length * (int64_t)size, size, what)
               : SUMAC_OK;
}

sumac_status sumac_operator_apply_arrays(sumac_operator *op, double alpha, const void *x, double beta,
                                         void *y)
{
    comm_enter(operator_comm(op));
    sumac_status status = REQUIRE(op);
    if (!status) status = check_array(op, x, "x", op->input);
    if (!status) status = check_array(op, y, "y", op->output);
    return comm_agree(operator_comm(op), status ? status : apply(op, alpha, x, beta, y));
}

sumac_status sumac_operator_lift(sumac_operator *op, const sumac_vector *values, sumac_vector *b)
{
    if (REQUIRE(op) || REQUIRE(values) || REQUIRE(b))
        return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    sumac_status status = SUMAC_OK;
    if (!op->linear)
        status = FAIL(SUMAC_ERROR_ARGUMENT, "a residual reads boundary values from x, and needs no lifting");
    if (!status) status = check_vector(op, values, "values", op->input);
    if (!status) status = check_vector(op, b, "b", op->output);
    const unwritten_entries unwritten = {
        .x = values->data, .from_x = op->square, .fixed_from_y = !op->square, .others_from_y = 1};
    if (!status)
        status = run_terms(
            op, (term_job){JOB_APPLY, values->data, READ_FIXED, -1, 1, b->data, .unwritten = unwritten});
    return comm_agree(operator_comm(op), status);
}

sumac_status sumac_operator_diagonal(sumac_operator *op, sumac_vector *diagonal)
{
    if (REQUIRE(op) || REQUIRE(diagonal)) return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    sumac_status status = SUMAC_OK;
    if (!op->linear)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "a residual has no diagonal: declare its physics linear, or take its Jacobian");
    else if (!op->square)
        status = FAIL(SUMAC_ERROR_ARGUMENT,
                      "only a square operator has a diagonal: its trial and test fields need the "
                      "same spaces and constraints");
    if (!status) status = check_vector(op, diagonal, "the diagonal", op->output);
    const unwritten_entries unwritten = {.from_x = operator_fixed_value(op)};
    if (!status)
        status = run_terms(
            op, (term_job){JOB_DIAGONAL, NULL, READ_FREE, 1, 0, diagonal->data, .unwritten = unwritten});
    return comm_agree(operator_comm(op), status);
}
