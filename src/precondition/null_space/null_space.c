#include "precondition/null_space/null_space.h"

#include <math.h>
#include <string.h>

void null_space_free(null_space *modes)
{
    for (int64_t k = 0; k < modes->n_vectors; k++) {
        sumac_vector_destroy(modes->vectors[k].vector);
        free(modes->vectors[k].squares);
    }
    sumac_vector_destroy(modes->work);
    free(modes->vectors);
    free(modes->pins);
    free(modes->sums);
    free(modes->bodies.labels);
    free(modes->interiors.labels);
    *modes = (null_space){0};
}

sumac_status null_space_confirm(const null_space *modes, const linear_system *system, bool *are_valid)
{
    sumac_status status = SUMAC_OK;
    *are_valid = true;
    for (int64_t k = 0; k < modes->n_vectors && *are_valid && !status; k++) {
        const mode_vector *mode = &modes->vectors[k];
        double largest = 0, energy = 0;
        status = system_apply(system, mode->vector, modes->work);
        if (!status) status = sumac_vector_norm(modes->work, SUMAC_NORM_MAX, &largest);
        if (!status) status = sumac_vector_dot(mode->vector, modes->work, &energy);
        *are_valid = (largest <= mode->verdict.largest_bound) == mode->verdict.is_right_null &&
                     fabs(energy) <= mode->verdict.energy_bound;
    }
    return status;
}

/* Sums the products of a mode vector's entries and x's over each body, or with `of_magnitudes` their
 * magnitudes. x may be the work vector. Only several bodies need a copy to the host. */
static sumac_status sum_by_body(const null_space *modes, const mode_vector *mode, const sumac_vector *x,
                                bool of_magnitudes, double *sums)
{
    const labeling *bodies = &modes->bodies;
    sumac_vector *work = modes->work;
    if (bodies->count == 1 && !of_magnitudes) return sumac_vector_dot(mode->vector, x, sums);
    sumac_status status = sumac_vector_multiply(mode->vector, x, work);
    if (bodies->count == 1) return status ? status : sumac_vector_norm(work, SUMAC_NORM_1, sums);
    double *values = NULL;
    if (!status) status = ALLOCATE(values, work->length);
    if (!status) status = sumac_vector_get_values(work, values, work->length);
    memset(sums, 0, (size_t)bodies->count * sizeof *sums);
    for (int64_t i = 0; i < work->length && !status; i++)
        if (bodies->labels[i] >= 0) sums[bodies->labels[i]] += of_magnitudes ? fabs(values[i]) : values[i];
    free(values);
    return comm_reduce(vector_comm(work), status, false, sums, bodies->count);
}

/* Takes from x each body's mode times its numerator over its denominator, where that is finite. */
static sumac_status subtract_by_body(const null_space *modes, const mode_vector *mode, double *numerators,
                                     const double *denominators, sumac_vector *x)
{
    const labeling *bodies = &modes->bodies;
    for (sumac_index body = 0; body < bodies->count; body++) {
        numerators[body] /= denominators[body];
        if (!isfinite(numerators[body])) numerators[body] = 0;
    }
    if (bodies->count == 1) return sumac_vector_update(-numerators[0], mode->vector, 1, x);
    double *values = NULL;
    sumac_status status = ALLOCATE(values, x->length);
    for (int64_t i = 0; i < x->length && !status; i++)
        if (bodies->labels[i] >= 0) values[i] = numerators[bodies->labels[i]];
    if (!status) status = sumac_vector_set_values(modes->work, values, x->length);
    if (!status) status = sumac_vector_multiply(mode->vector, modes->work, modes->work);
    free(values);
    return status ? status : sumac_vector_update(-1, modes->work, 1, x);
}

sumac_status null_space_imbalance(const null_space *modes, const sumac_vector *b, double negligible,
                                  imbalance *out)
{
    const sumac_index bodies = modes->bodies.count;
    double *sums = modes->sums;
    sumac_status status = SUMAC_OK;
    *out = (imbalance){0};
    for (int64_t k = 0; k < modes->n_vectors && !status; k++) {
        const mode_vector *mode = &modes->vectors[k];
        if (!mode->verdict.is_left_null) continue;
        status = sum_by_body(modes, mode, b, false, sums);
        if (!status) status = sum_by_body(modes, mode, b, true, sums + bodies);
        for (sumac_index body = 0; body < bodies && !status; body++) {
            const double sum = fabs(sums[body]), magnitudes = sums[bodies + body];
            if (sum > negligible * sqrt(mode->squares[body]) && sum > out->share * magnitudes)
                *out = (imbalance){sum / magnitudes, body, k};
        }
    }
    return status;
}

static sumac_status project(const null_space *modes, bool is_right_hand_side, sumac_vector *x)
{
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0; k < modes->n_vectors && !status; k++) {
        const mode_vector *mode = &modes->vectors[k];
        if (!(is_right_hand_side ? mode->verdict.is_left_null : mode->verdict.is_right_null)) continue;
        status = sum_by_body(modes, mode, x, false, modes->sums);
        if (!status) status = subtract_by_body(modes, mode, modes->sums, mode->squares, x);
    }
    return status;
}

sumac_status null_space_remove(const null_space *modes, sumac_vector *x)
{
    return project(modes, false, x);
}

sumac_status null_space_balance(const null_space *modes, sumac_vector *b)
{
    return project(modes, true, b);
}

sumac_status null_space_set_means(const null_space *modes, const sumac_vector *weights,
                                  const sumac_vector *integrals, sumac_vector *x)
{
    const sumac_index bodies = modes->bodies.count;
    sumac_vector *work = modes->work;
    double *sums = modes->sums;
    sumac_status status = SUMAC_OK;
    for (int64_t k = 0; k < modes->n_vectors && !status; k++) {
        const mode_vector *mode = &modes->vectors[k];
        if (!mode->verdict.is_right_null) continue;
        status = sumac_vector_multiply(weights, x, work);
        if (!status && integrals) status = sumac_vector_update(-1, integrals, 1, work);
        if (!status) status = sum_by_body(modes, mode, work, false, sums);
        if (!status) status = sumac_vector_multiply(weights, mode->vector, work);
        if (!status) status = sum_by_body(modes, mode, work, false, sums + bodies);
        if (!status) status = subtract_by_body(modes, mode, sums, sums + bodies, x);
    }
    return status;
}
