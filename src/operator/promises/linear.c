/* A function is linear if it is zero at zero, adds up, and scales.
 *
 * The factors are powers of two, which change no rounding, and reach far enough that a yield limit or a small
 * cubic term shows in any units. One of the terms of the sum is a unit vector, since diagonals, transposes
 * and the kernels' shortcuts take the responses to those for the physics' matrix. */
#include <math.h>
#include <stdlib.h>

#include "operator/promises/probe.h"

enum {
    ROW_ZERO,
    ROW_X,
    ROW_Y,
    ROW_UNIT,
    ROW_SUM,
    ROW_SCALED, /* the first of the multiples of x */
    N_ROWS = 24
};

/* What x is multiplied by in a row. Most factors are near 1. */
static double factor_of(const promise_probe *probe, int row)
{
    const double place =
        (2 * (row - ROW_SCALED) + 1 + probe_random(probe->seed, -row)) / (N_ROWS - ROW_SCALED) - 1;
    const double reach = probe->precision == SUMAC_FLOAT32 ? 64 : 256;
    return ldexp(row % 2 ? -1 : 1, (int)lround(reach * place * place * place));
}

static void fill(const promise_probe *probe)
{
    const int n = physics_numbers(probe->declaration, ROLE_TRIAL, probe->dim);
    const int n_read_only = physics_numbers(probe->declaration, ROLE_FIELD, probe->dim);
    const int unit = (int)(probe->seed % (uint64_t)n), smallness = (int)probe_choice(probe->seed, 0, 4);
    for (int row = 0; row < N_ROWS; row++) {
        double *in = probe_input(probe, row);
        const double factor = row >= ROW_SCALED ? factor_of(probe, row) : row == ROW_X || row == ROW_SUM;
        for (int k = 0; k < n; k++) {
            in[k] = factor * probe_random(probe->seed, 1 + 2 * k);
            if (row == ROW_Y || row == ROW_SUM) in[k] += probe_random(probe->seed, 2 + 2 * k);
            if (row == ROW_UNIT || row == ROW_SUM) in[k] += k == unit;
        }
        for (int k = n; k < n + n_read_only; k++)
            in[k] = ldexp(probe_random(probe->seed, 1 + 2 * k), -smallness);
    }
}

/* The largest response to the inputs of size 1. */
static double size_of(const promise_probe *probe, int number)
{
    double size = 0;
    for (int row = ROW_X; row <= ROW_SUM; row++) size = fmax(size, fabs(probe_result(probe, row, number)));
    return size;
}

static bool exceeds(double error, double bound)
{
    return isfinite(error) && fabs(error) > bound;
}

/* Terms that cancel, as in (1 + u) - 1, can leave a small offset too, but then they also swallow inputs whose
 * response is as small as that. A source term in small units swallows nothing. */
static bool has_offset(const promise_probe *probe, int number, double noise)
{
    const double offset = probe_result(probe, ROW_ZERO, number);
    bool has = exceeds(offset, noise);
    for (int row = ROW_SCALED; row < N_ROWS && offset != 0 && !has; row++) {
        const double response = factor_of(probe, row) * probe_result(probe, ROW_X, number);
        has = fabs(response) < fabs(offset) &&
              fabs(probe_result(probe, row, number) - offset - response) < fabs(response) / 64;
    }
    return has;
}

/* The factor nearest to 1 by which a result fails to scale; 0 if there is none. */
static double find_bad_factor(const promise_probe *probe, int number, double noise)
{
    const double bound = probe_tolerance(probe) * size_of(probe, number);
    double bad = 0;
    for (int row = ROW_SCALED; row < N_ROWS; row++) {
        const double factor = factor_of(probe, row);
        const double error = probe_result(probe, row, number) - factor * probe_result(probe, ROW_X, number);
        if (exceeds(error, fabs(factor) * bound + fmax(1, fabs(factor)) * noise) &&
            (bad == 0 || abs(ilogb(factor)) < abs(ilogb(bad))))
            bad = factor;
    }
    return bad;
}

static bool adds_up(const promise_probe *probe, int number, double noise)
{
    double error = probe_result(probe, ROW_SUM, number);
    for (int row = ROW_X; row < ROW_SUM; row++) error -= probe_result(probe, row, number);
    return !exceeds(error, probe_tolerance(probe) * size_of(probe, number) + noise);
}

/* A result that is nothing but rounding still scales exactly, but does not add up. So sums are judged by the
 * largest of all results. */
static bool holds(const promise_probe *probe, const probe_member *member)
{
    double size = 0, largest = 0;
    for (int number = physics_numbers(probe->declaration, ROLE_TEST, probe->dim); number-- > 0;)
        largest = fmax(largest, size_of(probe, number));
    for (int k = 0; k < member->count * member->size; k++)
        size = fmax(size, size_of(probe, member_number(member, k)));
    for (int k = 0; k < member->count * member->size; k++) {
        const int number = member_number(member, k);
        const double factor = find_bad_factor(probe, number, probe_noise(probe, size));
        if (has_offset(probe, number, probe_noise(probe, size)))
            error_set("%s%s is %g where the trial fields are zero", member->prefix, member->name,
                      probe_result(probe, ROW_ZERO, number));
        else if (factor != 0)
            error_set("%s%s does not scale with the trial fields when they are multiplied by %g",
                      member->prefix, member->name, factor);
        else if (!adds_up(probe, number, probe_noise(probe, largest)))
            error_set("%s%s for a sum of trial fields is not the sum of its values for each", member->prefix,
                      member->name);
        else
            continue;
        return false;
    }
    return true;
}

const promise_test test_of_linear = {
    "linear", "the operator is then a residual, for Newton's method", N_ROWS, ROLE_TEST, fill, holds};
