/* Integrals: the kernels sum over the points of each cell, and the host over the cells, in a fixed order. */
#include <math.h>
#include <string.h>

#include "operator/border.h"
#include "operator/operator.h"

/* Neumaier's compensated sum, whose error does not grow with the number of cells. */
static void add_exactly(double term, double *sum, double *lost)
{
    const double next = *sum + term;
    *lost += fabs(*sum) >= fabs(term) ? *sum - next + term : term - next + *sum;
    *sum = next;
}

static double sum_over_cells(const operator_term *term, const double *results, int entry)
{
    const cell_schedule *schedule = &term->setup.schedule;
    const cell_plan *plan = &term->kernels.plan.plan;
    double sum = 0, lost = 0;
    for (int64_t k = 0; k < schedule_positions(schedule) * plan->instances; k++)
        if (schedule->rows[k / plan->instances] >= 0)
            add_exactly(results[k * plan->integrals.size + entry], &sum, &lost);
    return isfinite(sum) ? sum + lost : sum;
}

/* Adds the entries from `first` on of the term's integrals to `values`. */
static sumac_status add_cells(operator_term *term, cell_arguments *args, double weight, int first,
                              double *values, int count)
{
    const cell_plan *plan = &term->kernels.plan.plan;
    const int64_t size = (int64_t)plan->instances * plan->integrals.size;
    double *results = NULL;
    args->n_batches = term->setup.schedule.n_batches;
    sumac_status status = ALLOCATE(results, schedule_positions(&term->setup.schedule) * size);
    if (!status && args->n_batches)
        status = term_collect(
            term, args, size * (int64_t)(sizeof *results / precision_size(term->form->precision)), results);
    for (int k = 0; k < count && !status; k++) values[k] += weight * sum_over_cells(term, results, first + k);
    free(results);
    return status;
}

static sumac_status add_term(const weighted_term *part, const void *x, const char *name, double *values,
                             int count)
{
    operator_term *term = part->term;
    const physics_item *items = term->form->source.declaration.items[ROLE_INTEGRAL];
    const cell_plan *plan = &term->kernels.plan.plan;
    int place = 0, first = 0;
    sumac_status status = form_find(term->form, ROLE_INTEGRAL, name, &place);
    if (status) return status;
    if (!plan->integrals.size)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a transpose or a Jacobian has no integrals");
    if (count != physics_components(&items[place], plan->dim))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the integral '%s' has %d entries, not %d", name,
                    physics_components(&items[place], plan->dim), count);
    for (int k = 0; k < place; k++) first += physics_components(&items[k], plan->dim);

    cell_arguments args;
    status = term_arguments(term, JOB_INTEGRALS, x, READ_ALL, &args);
    if (!status) status = add_cells(term, &args, part->weight, first, values, count);
    if (!term->border) return status;
    if (!status) status = add_cells(&term->border->early, &args, part->weight, first, values, count);
    status = border_fetch(term, status, READ_ALL, &args);
    return status ? status : add_cells(&term->border->cells, &args, part->weight, first, values, count);
}

static bool declares_integral(const weighted_term *part, const char *name)
{
    return physics_find(&part->term->form->source.declaration, ROLE_INTEGRAL, name) >= 0;
}

sumac_status sumac_operator_integrate(sumac_operator *op, const sumac_vector *x, const char *name,
                                      double *values, int count)
{
    for (int k = 0; values && k < count && count <= PHYSICS_MAX_COUNT; k++) values[k] = 0;
    if (REQUIRE(op) || REQUIRE(name) || REQUIRE(values))
        return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    sumac_status status = SUMAC_OK;
    if (x || op->input->n_blocks) status = vector_check(x, "x", op->device, op->precision, op->input->length);
    bool any = false;
    for (int k = 0; k < op->n_terms; k++) any |= declares_integral(&op->terms[k], name);
    double sums[PHYSICS_MAX_COUNT] = {0};
    for (int k = 0; k < op->n_terms && !status; k++)
        if (!any || declares_integral(&op->terms[k], name))
            status = add_term(&op->terms[k], x ? x->data : NULL, name, sums, count);
    status = comm_reduce(operator_comm(op), status, false, sums, count);
    if (!status) memcpy(values, sums, (size_t)count * sizeof *values);
    return status;
}
