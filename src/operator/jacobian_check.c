/* Compares a Jacobian with the one by differences, on a random vector. */
#include <math.h>
#include <string.h>
#include <sumac/difference.h>

#include "core/options.h"
#include "operator/operator.h"

/* `product` is host memory. The vector's entries are a fixed sequence in [-1, 1). */
static sumac_status apply_to_noise(sumac_operator *op, double *product)
{
    const int64_t columns = op->input->length, rows = op->output->length;
    double *noise = NULL;
    sumac_vector *x = NULL, *y = NULL;
    sumac_status status = ALLOCATE(noise, columns);
    uint64_t state = 1 + (uint64_t)comm_rank(operator_comm(op));
    for (int64_t k = 0; k < columns && !status; k++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        noise[k] = ldexp((double)(state >> 40), -23) - 1;
    }
    if (!status) status = sumac_vector_create(op->device, columns, op->precision, &x);
    if (!status) status = sumac_vector_create(op->device, rows, op->precision, &y);
    if (!status) status = sumac_vector_set_values(x, noise, columns);
    if (!status) status = sumac_operator_apply(op, x, y);
    if (!status) status = sumac_vector_get_values(y, product, rows);
    sumac_vector_destroy(x);
    sumac_vector_destroy(y);
    free(noise);
    return status;
}

/* Fixed rows hold only the chosen diagonal, so they are left out. A NaN is the worst disagreement. */
static sumac_status compare_products(sumac_comm *comm, const vector_layout *layout, const double *given,
                                     const double *expected, sumac_jacobian_check *check)
{
    double largest = 0, worst = -1;
    for (sumac_index row = 0, k = 0; row < layout->length && !isnan(worst); row++) {
        if (k < layout->n_fixed && layout->fixed[k] == row) {
            k++;
            continue;
        }
        largest = fmax(largest, fmax(fabs(given[row]), fabs(expected[row])));
        if (fabs(given[row] - expected[row]) <= worst) continue;
        worst = fabs(given[row] - expected[row]);
        check->row = row;
        check->given = given[row];
        check->expected = expected[row];
    }
    double all[2] = {worst, largest};
    const sumac_status status = comm_reduce(comm, SUMAC_OK, true, all, 2);
    check->error = all[0] <= 0 ? 0 : all[0] / all[1];
    if (worst != all[0] && !isnan(worst))
        *check = (sumac_jacobian_check){.error = check->error, .row = -1, .field = ""};
    return status;
}

static sumac_status note_place(const unknown_sample *sample, void *target)
{
    sumac_jacobian_check *check = target;
    check->component = sample->component;
    memcpy(check->position, sample->x, sizeof sample->x);
    return SUMAC_OK;
}

static sumac_status locate_row(const sumac_operator *residual, sumac_jacobian_check *check)
{
    const vector_layout *layout = residual->output;
    const operator_term *term = residual->terms[0].term;
    int field = layout->n_fields - 1;
    while (layout->offsets[field] > check->row) field--;
    const sumac_space *space = layout->spaces[field];
    const int64_t unknown = check->row - layout->offsets[field];
    check->field = form_name(term->form, term->mode.transposed ? ROLE_TRIAL : ROLE_TEST, field);
    check->component = (int)(unknown % space->components);
    bool *pending = NULL;
    sumac_status status = ALLOCATE(pending, space_local_unknowns(space));
    if (status) return status;
    pending[unknown] = true;
    status = space_sample(space, pending, NULL, NULL, note_place, check);
    free(pending);
    return status;
}

sumac_status sumac_operator_check_jacobian(sumac_operator *jacobian, sumac_operator *residual,
                                           const sumac_vector *state, const sumac_difference_options *options,
                                           sumac_jacobian_check *check)
{
    sumac_comm *comm = operator_comm(residual ? residual : jacobian);
    if (INFO_WRITE(check, (sumac_jacobian_check){0}) || REQUIRE(jacobian) || REQUIRE(residual))
        return comm_refuse(comm, SUMAC_ERROR_ARGUMENT);
    if (!jacobian->linear || !layout_equal(jacobian->input, residual->input) ||
        !layout_equal(jacobian->output, residual->output))
        return comm_refuse(
            comm, FAIL(SUMAC_ERROR_ARGUMENT,
                       "a Jacobian must be linear, and have the spaces and constraints of its residual"));
    sumac_jacobian_check ours = {.row = -1, .field = ""};
    sumac_operator *by_differences = NULL;
    double *given = NULL, *expected = NULL;
    sumac_status status = sumac_operator_create_jacobian(residual, state, options, &by_differences);
    if (!status) status = ALLOCATE(given, residual->output->length);
    if (!status) status = ALLOCATE(expected, residual->output->length);
    if (!status) status = apply_to_noise(jacobian, given);
    if (!status) status = apply_to_noise(by_differences, expected);
    if (!status) status = compare_products(comm, residual->output, given, expected, &ours);
    if (!status && ours.row >= 0) status = locate_row(residual, &ours);
    free(given);
    free(expected);
    sumac_operator_destroy(by_differences);
    status = comm_agree(comm, status);
    return status ? status : INFO_WRITE(check, ours);
}
