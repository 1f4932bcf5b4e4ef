/* A function is isotropic if rotating all gradients rotates those of the result, and leaves its other
 * numbers.
 *
 * A nonlinear one can lose any number of digits, so no tolerance alone tells its rounding from a fault. Each
 * comparison is therefore repeated at nearby gradients: a fault stays nearly the same there, and rounding
 * does not.
 *
 *   rows:  [magnitude][nearby gradient][as it is, rotated]
 */
#include <math.h>

#include "operator/promises/probe.h"

enum {
    N_MAGNITUDES = 6, /* the first is 1 */
    N_NEARBY = 4,
    N_ROWS = 2 * N_NEARBY * N_MAGNITUDES
};
_Static_assert((int)N_ROWS <= PROBE_MAX_ROWS, "a probe has room for its rows");

typedef struct {
    double at[3][3];
} rotation;

/* From a random quaternion, whose axis in 2D is z. */
static rotation rotation_of(const promise_probe *probe)
{
    double q[4], norm = 0;
    for (int i = 0; i < 4; i++) {
        q[i] = probe->dim == 2 && i < 2 ? 0 : probe_random(probe->seed, -1 - i);
        norm += q[i] * q[i];
    }
    rotation r;
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        r.at[i][i] = 1 - 2 * (q[j] * q[j] + q[k] * q[k]) / norm;
        r.at[i][j] = 2 * (q[i] * q[j] - q[k] * q[3]) / norm;
        r.at[j][i] = 2 * (q[i] * q[j] + q[k] * q[3]) / norm;
    }
    return r;
}

/* Entry i of a rotated gradient, or a value as it is. */
static double rotate(const rotation *r, int size, const double *numbers, int i)
{
    double sum = 0;
    for (int j = 0; j < size; j++) sum += (size == 1 ? 1 : r->at[i][j]) * numbers[j];
    return sum;
}

static double magnitude_of(const promise_probe *probe, int magnitude)
{
    const double place =
        (2 * magnitude - 1 + probe_random(probe->seed, -4 - magnitude)) / (N_MAGNITUDES - 1) - 1;
    const double reach = probe->precision == SUMAC_FLOAT32 ? 32 : 48;
    return magnitude ? exp2(round(reach * place * fabs(place))) : 1;
}

/* Values stay below 1, since a physics may look them up in a table. */
static void fill(const promise_probe *probe)
{
    probe_member members[PROBE_MAX_MEMBERS];
    const int n_members = probe_list_members(probe, ROLE_TRIAL, ROLE_FIELD, members);
    const rotation r = rotation_of(probe);
    for (int pair = 0; pair < N_ROWS / 2; pair++) {
        double *plain = probe_input(probe, 2 * pair), *rotated = probe_input(probe, 2 * pair + 1);
        const double magnitude = magnitude_of(probe, pair / N_NEARBY);
        for (const probe_member *member = members; member < members + n_members; member++)
            for (int first = member->first, c = 0; c < member->count; c++, first += member->step) {
                for (int k = first; k < first + member->size; k++) {
                    const double nearby =
                        probe_random(probe->seed, (int64_t)(1 + pair) * probe->n_in + k) / 64;
                    plain[k] = probe_random(probe->seed, k);
                    if (member->size > 1) plain[k] = magnitude * (plain[k] + nearby);
                }
                for (int i = 0; i < member->size; i++)
                    rotated[first + i] = rotate(&r, member->size, plain + first, i);
            }
    }
}

/* The largest of `size` results in the rows of one magnitude. */
static double size_of(const promise_probe *probe, int magnitude, int first, int size)
{
    double largest = 0;
    for (int row = 2 * N_NEARBY * magnitude; row < 2 * N_NEARBY * (magnitude + 1); row++)
        for (int k = first; k < first + size; k++) largest = fmax(largest, fabs(probe_result(probe, row, k)));
    return largest;
}

/* Whether entry i of a value or a gradient is off by more than `bound`, and alike at all nearby gradients. */
static bool is_off(const promise_probe *probe, const rotation *r, int magnitude, int first, int size, int i,
                   double bound)
{
    double errors[N_NEARBY];
    bool off = true;
    for (int near = 0; near < N_NEARBY && off; near++) {
        const int row = 2 * (N_NEARBY * magnitude + near);
        errors[near] = probe_result(probe, row + 1, first + i) -
                       rotate(r, size, probe->out + (int64_t)row * probe->n_out + first, i);
        off = isfinite(errors[near]) && fabs(errors[near]) > bound &&
              fabs(errors[near] - errors[0]) < fabs(errors[0]) / 16;
    }
    return off;
}

static bool holds(const promise_probe *probe, const probe_member *member)
{
    const rotation r = rotation_of(probe);
    for (int first = member->first, c = 0; c < member->count; c++, first += member->step) {
        const double noise = probe_noise(probe, size_of(probe, 0, first, member->size));
        for (int magnitude = 0; magnitude < N_MAGNITUDES; magnitude++) {
            const double bound =
                probe_tolerance(probe) * size_of(probe, magnitude, first, member->size) + noise;
            for (int i = 0; i < member->size; i++) {
                if (!is_off(probe, &r, magnitude, first, member->size, i, bound)) continue;
                error_set("when gradients of about the size %g are rotated, %s%s %s",
                          magnitude_of(probe, magnitude), member->prefix, member->name,
                          member->size == 1 ? "changes" : "does not rotate with them");
                return false;
            }
        }
    }
    return true;
}

const promise_test test_of_isotropic = {
    "isotropic", "the operator then stores a little more geometry", N_ROWS, ROLE_INTEGRAL, fill, holds};
