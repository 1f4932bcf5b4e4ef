#include "solve/constants.h"

#include <math.h>
#include <string.h>

#include "operator/operator.h"

/* `ones` has an entry for each unknown of the layout. Returns one that is set, or -1. */
static sumac_index mark_component(const vector_layout *layout, int block, int component, double *ones)
{
    const sumac_space *space = layout->spaces[block];
    sumac_index first = -1;
    memset(ones, 0, (size_t)layout->length * sizeof *ones);
    for (sumac_index cell = 0; cell < space->mesh->n_cells; cell++)
        for (int slot = 0; slot < space->nodes_per_cell; slot++) {
            const sumac_index unknown = space_unknown(space, cell, component, slot);
            if (unknown >= space->n_unknowns) continue;
            ones[layout->offsets[block] + unknown] = 1;
            if (first < 0) first = layout->offsets[block] + unknown;
        }
    return first;
}

/* NULL stands for all ones. */
static sumac_status add_mode(const linear_system *system, const double *ones, int64_t first,
                             constant_modes *out)
{
    constant_mode *mode = &out->modes[out->count++];
    mode->first = first;
    sumac_status status = system_vector(system, &mode->ones);
    if (!status)
        status = ones ? sumac_vector_set_values(mode->ones, ones, system->length)
                      : sumac_vector_fill(mode->ones, 1);
    return status ? status : sumac_vector_sum(mode->ones, &mode->count);
}

static sumac_status add_free_components(const linear_system *system, constant_modes *out)
{
    const vector_layout *layout = system->op->output;
    double *ones = NULL;
    sumac_status status = ALLOCATE(out->modes, layout->slots_per_cell);
    if (!status) status = ALLOCATE(ones, layout->length);
    int64_t before = 0, total = 0;
    if (!status) status = comm_count(system_comm(system), status, layout->length, &before, &total);
    for (int b = 0; b < layout->n_blocks && mesh_global_cells(layout->spaces[b]->mesh); b++)
        for (int c = 0; c < layout->spaces[b]->components && !status; c++) {
            const sumac_index own = mark_component(layout, b, c, ones);
            double first_and_held[2] = {own < 0 ? -1 : (double)(before + own), 0};
            for (sumac_index k = 0; k < layout->n_fixed; k++) first_and_held[1] += ones[layout->fixed[k]];
            status = comm_reduce(system_comm(system), status, true, first_and_held, 2);
            if (!status && first_and_held[1] == 0)
                status = add_mode(system, ones, (int64_t)first_and_held[0], out);
        }
    free(ones);
    return status;
}

sumac_status constants_create(const linear_system *system, constant_modes *out)
{
    int64_t length = 0;
    sumac_status status = comm_count(system_comm(system), SUMAC_OK, system->length, NULL, &length);
    if (status || !length) return status;
    if (system->op) return add_free_components(system, out);
    status = ALLOCATE(out->modes, 1);
    return status ? status : add_mode(system, NULL, 0, out);
}

void constants_free(constant_modes *constants)
{
    for (int k = 0; k < constants->count; k++) sumac_vector_destroy(constants->modes[k].ones);
    free(constants->modes);
    *constants = (constant_modes){0};
}

static sumac_status largest_of_product(const linear_system *system, const sumac_vector *x, sumac_vector *y,
                                       double *largest)
{
    const sumac_status status = system_apply(system, x, y);
    return status ? status : sumac_vector_norm(y, SUMAC_NORM_MAX, largest);
}

/* A Jacobian by differences is exact only to about the square root of the precision. */
sumac_status constants_check(const constant_modes *constants, const linear_system *system, sumac_vector *x,
                             sumac_vector *y)
{
    double usual = 0;
    sumac_status status = system_noise(system, 0, x);
    if (!status) status = largest_of_product(system, x, y, &usual);
    for (int k = 0; k < constants->count && !status; k++) {
        double largest = 0;
        status = largest_of_product(system, constants->modes[k].ones, y, &largest);
        if (!status && largest > sqrt(precision_epsilon(system->precision)) * usual)
            status = FAIL(SUMAC_ERROR_ARGUMENT,
                          "up_to_constant is set, but the operator does not take a constant to zero");
    }
    return status;
}

sumac_status constants_imbalance(const constant_modes *constants, const sumac_vector *b, sumac_vector *work,
                                 double *share)
{
    sumac_status status = SUMAC_OK;
    *share = 0;
    for (int k = 0; k < constants->count && !status; k++) {
        double sum = 0, magnitudes = 0;
        status = sumac_vector_multiply(constants->modes[k].ones, b, work);
        if (!status) status = sumac_vector_sum(work, &sum);
        if (!status) status = sumac_vector_norm(work, SUMAC_NORM_1, &magnitudes);
        if (fabs(sum) > *share * magnitudes) *share = fabs(sum) / magnitudes;
    }
    return status;
}

sumac_status constants_remove(const constant_modes *constants, sumac_vector *x)
{
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < constants->count && !status; k++) {
        const constant_mode *mode = &constants->modes[k];
        double sum = 0;
        status = sumac_vector_dot(mode->ones, x, &sum);
        if (!status && isfinite(sum)) status = sumac_vector_update(-sum / mode->count, mode->ones, 1, x);
    }
    return status;
}
