/* Whether float32 has the range for the levels under a float64 operator. A physics may form any product of
 * its parameters, so their sizes prove nothing. The level is instead tried on the smallest and on the largest
 * vectors that it will meet. */
#include <math.h>

#include "precondition/level.h"

/* Of the diagonal: the limit of its entries and of their inverses, and that of their ratio. Past the second,
 * rounding in the stiff rows drowns the residuals of the soft ones. */
static const double most_entry = 0x1p50, most_contrast = 0x1p16;

/* Entries of D x for a residual of norm 1: at the end of a solve on a large mesh, at the end of the estimate
 * of the spectrum, which is not scaled, and at the start of an ill-conditioned solve. */
static const double least_in_solve = 0x1p-55, least_in_estimate = 0x1p-25, most_in_solve = 0x1p25;

/* Of D^-1 A x, for entries of x up to 1. Rounding alone leaves about 1e-6. */
static const double most_error = 1e-3;

/* It owns the vectors. */
typedef struct {
    const linear_system *level;
    sumac_vector *inverse_diagonal, *x, *y; /* float32 */
    sumac_vector *noise, *product;          /* float64 */
} range_trial;

static sumac_status refuse(void)
{
    return FAIL(SUMAC_ERROR_SOLVE, "float32 does not have the range for this operator");
}

static sumac_status largest_free_entry(const range_trial *trial, const sumac_vector *vector, double *largest)
{
    sumac_status status = sumac_vector_copy_async(vector, trial->x);
    if (!status) status = system_zero_fixed(trial->level, trial->x);
    return status ? status : sumac_vector_norm(trial->x, SUMAC_NORM_MAX, largest);
}

/* A zero on the diagonal may be an underflow, so it is refused. It shows as 0 / 0. */
static sumac_status measure_diagonal(const range_trial *trial, sumac_vector *diagonal, interval *entries)
{
    int is_finite = 0;
    double inverse = 0;
    sumac_status status = sumac_operator_diagonal(trial->level->op, diagonal);
    if (!status) status = sumac_vector_divide(diagonal, diagonal, trial->y);
    if (!status) status = sumac_vector_is_finite(trial->y, &is_finite);
    if (!status && !is_finite) status = refuse();
    if (!status) status = sumac_vector_divide(trial->y, diagonal, trial->inverse_diagonal);
    if (!status) status = largest_free_entry(trial, diagonal, &entries->upper);
    if (!status) status = largest_free_entry(trial, trial->inverse_diagonal, &inverse);
    entries->lower = 1 / inverse;
    if (!status &&
        !(fmax(entries->upper, inverse) <= most_entry && entries->upper * inverse <= most_contrast))
        status = refuse();
    return status;
}

static sumac_status compare_products(const range_trial *trial, double size)
{
    double error = 0;
    sumac_status status = vector_convert(size, trial->noise, trial->x);
    if (!status) status = system_apply(trial->level, trial->x, trial->y);
    if (!status) status = vector_convert(size, trial->product, trial->x);
    if (!status) status = sumac_vector_update(-1, trial->x, 1, trial->y);
    if (!status) status = sumac_vector_multiply(trial->inverse_diagonal, trial->y, trial->y);
    if (!status) status = sumac_vector_norm(trial->y, SUMAC_NORM_MAX, &error);
    return status || error <= most_error * size ? status : refuse();
}

static sumac_status try_both_ends(const linear_system *exact, range_trial *trial, interval entries,
                                  double *scale)
{
    const double root_of_middle = sqrt(sqrt(entries.lower * entries.upper));
    *scale = ldexp(1, ilogb(root_of_middle / sqrt(least_in_solve * most_in_solve)));
    sumac_status status = system_vector(exact, &trial->noise);
    if (!status) status = system_vector(exact, &trial->product);
    if (!status) status = system_noise(exact, 0, trial->noise);
    if (!status) status = system_apply(exact, trial->noise, trial->product);
    if (!status)
        status = compare_products(trial, fmin(*scale * least_in_solve, least_in_estimate) / entries.upper);
    return status ? status : compare_products(trial, *scale * most_in_solve / entries.lower);
}

sumac_status float32_check_range(const linear_system *exact, const linear_system *level,
                                 sumac_vector *diagonal, double *scale)
{
    range_trial trial = {.level = level};
    interval entries = {0};
    *scale = 1;
    sumac_status status = system_vector(level, &trial.inverse_diagonal);
    if (!status) status = system_vector(level, &trial.x);
    if (!status) status = system_vector(level, &trial.y);
    if (!status) status = measure_diagonal(&trial, diagonal, &entries);
    const bool has_free_unknowns = entries.upper > 0;
    if (!status && has_free_unknowns) status = try_both_ends(exact, &trial, entries, scale);
    sumac_vector *owned[] = {trial.inverse_diagonal, trial.x, trial.y, trial.noise, trial.product};
    for (size_t k = 0; k < sizeof owned / sizeof(sumac_vector *); k++) sumac_vector_destroy(owned[k]);
    return status;
}
