/* Integrals: the kernels sum over the points of each cell, and the host over the cells, in a fixed order. */
#include <math.h>
#include <string.h>

#include "operator/operator.h"

/* Neumaier's compensated sum, whose error does not grow with the number of cells. */
static void add_exactly(double term, double *sum, double *lost)
{
    const double next = *sum + term;
    *lost += fabs(*sum) >= fabs(term) ? *sum - next + term : term - next + *sum;
    *sum = next;
}

/* The entries from `first` on of a term's integrals, each summed over the loops of a stage. */
typedef struct {
    int first, count;
    double sums[STAGE_COUNT][PHYSICS_MAX_COUNT];
} integral_sums;

static sumac_status add_loop(cell_loop *loop, cell_arguments *args, void *context)
{
    integral_sums *integral = context;
    const cell_schedule *schedule = &loop->setup.schedule;
    const int instances = loop->form->instances, size = loop->kernels.plan.point.integrals.size;
    const int64_t count = schedule_positions(schedule) * instances;
    double *results = NULL; /* [position][instance][entry] */
    args->n_batches = schedule->n_batches;
    sumac_status status = ALLOCATE(results, count * size);
    if (!status && count)
        status = loop_collect(loop, args, (int64_t)sizeof *results * instances * size, results);
    for (int e = 0; e < integral->count && !status; e++) {
        double sum = 0, lost = 0;
        for (int64_t k = 0; k < count; k++)
            if (schedule->rows[k / instances] >= 0)
                add_exactly(results[k * size + integral->first + e], &sum, &lost);
        integral->sums[loop->stage][e] += isfinite(sum) ? sum + lost : sum;
    }
    free(results);
    return status;
}

static sumac_status add_term(const weighted_term *summand, const void *x, const char *name, double *values,
                             int count)
{
    operator_term *term = summand->term;
    const physics_item *items = term->form->source.declaration.items[ROLE_INTEGRAL];
    const int dim = form_dim(term->form);
    int place = 0;
    sumac_status status = form_find(term->form, ROLE_INTEGRAL, name, &place);
    if (status) return status;
    if (term->mode.transposed || term->mode.state)
        return FAIL(SUMAC_ERROR_ARGUMENT, "a transpose or a Jacobian has no integrals");
    if (count != physics_components(&items[place], dim))
        return FAIL(SUMAC_ERROR_ARGUMENT, "the integral '%s' has %d entries, not %d", name,
                    physics_components(&items[place], dim), count);

    integral_sums integral = {.count = count};
    const term_job job = {JOB_INTEGRALS, x, READ_ALL, .collect = add_loop, .context = &integral};
    for (int k = 0; k < place; k++) integral.first += physics_components(&items[k], dim);
    status = term_check(term, &job);
    if (!status) status = term_run(term, job);
    /* Any fixed order would do; the last bits depend on it. */
    static const loop_stage order[STAGE_COUNT] = {STAGE_LATE, STAGE_EARLY, STAGE_BORDER};
    for (int s = 0; s < STAGE_COUNT; s++)
        for (int k = 0; k < count; k++) values[k] += summand->weight * integral.sums[order[s]][k];
    return status;
}

static bool declares_integral(const weighted_term *summand, const char *name)
{
    return physics_find(&summand->term->form->source.declaration, ROLE_INTEGRAL, name) >= 0;
}

sumac_status sumac_operator_integrate(sumac_operator *op, const sumac_vector *x, const char *name,
                                      double *values, int count)
{
    for (int k = 0; values && k < count && count <= PHYSICS_MAX_COUNT; k++) values[k] = 0;
    if (REQUIRE(op) || REQUIRE(name) || REQUIRE(values))
        return comm_refuse(operator_comm(op), SUMAC_ERROR_ARGUMENT);
    comm_enter(operator_comm(op));
    sumac_status status = SUMAC_OK;
    if (x || op->input->n_fields) status = vector_check(x, "x", op->device, op->precision, op->input->length);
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
