/* Asks an operator or a matrix which rigid-body modes it, or its transpose, takes to zero. Bodies do not act
 * on each other, so one product tries a mode of each. */
#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "operator/operator.h"
#include "precondition/null_space/rigid_modes.h"

/* A mode's energy is compared with that of the same vector with random signs, the rough one, in units of the
 * precision's epsilon. In float32 the margin is narrow, since a mass term on a fine mesh adds little more
 * than rounding does. */
static const double generous_roundings = 64, float32_roundings = 2;

/* It owns all but the set. */
typedef struct {
    rigid_modes *set;
    double roundings; /* one of the two above */
    sumac_vector *x, *y;
    double *values; /* [length]: first of x, and then of y */
    double *sizes;  /* [2][3][bodies]: the room for two product_sizes */
} energy_test;

/* Leaves A m in `values`, where m has mode k of each body. With `is_rough` its entries get random signs. */
static sumac_status multiply(const energy_test *test, int k, bool is_rough)
{
    const linear_system *system = test->set->system;
    const uint64_t seed = ((uint64_t)comm_rank(system_comm(system)) << 32) + 1;
    for (int64_t i = 0; i < system->length; i++) {
        const bool is_flipped = is_rough && bits_mix(seed + (uint64_t)i) >> 63;
        test->values[i] = rigid_mode_entry(test->set, i, k) * (is_flipped ? -1 : 1);
    }
    sumac_status status = sumac_vector_set_values(test->x, test->values, system->length);
    status = comm_agree(system_comm(system), status);
    if (!status) status = system_apply(system, test->x, test->y);
    return status ? status : sumac_vector_get_values(test->y, test->values, system->length);
}

/* Adds each motion times A m to row k of each body's matrix. */
static void add_forces(const energy_test *test, int k, double *forces)
{
    const rigid_modes *set = test->set;
    const int n = set->group.motions;
    double motions[MOST_MOTIONS] = {0};
    for (int64_t i = 0; i < set->system->length; i++) {
        if (set->components[i] < 0) continue;
        double *row = forces + ((int64_t)set->bodies->labels[i] * n + k) * n;
        motions_at(&set->group, set->components[i], &set->positions[set->group.components * i], motions);
        for (int j = 0; j < n; j++) row[j] += motions[j] * test->values[i];
    }
}

static void diagonalize_body(rigid_modes *set, sumac_index body, const double *forces)
{
    const int n = set->group.motions, count = set->counts[body];
    double energies[MOST_MOTIONS * MOST_MOTIONS] = {0}, vectors[MOST_MOTIONS * MOST_MOTIONS];
    double rows[MOST_MOTIONS * MOST_MOTIONS] = {0};
    for (int i = 0; i < count * count; i++)
        for (int j = 0; j < n; j++) {
            const int a = i / count, b = i % count;
            const double half = rigid_mode_row(set, body, a)[j] * forces[b * n + j] / 2;
            energies[a * count + b] += half;
            energies[b * count + a] += half;
        }
    symmetric_diagonalize(count, energies, vectors);
    for (int k = 0; k < count; k++) {
        const double own = fabs(energies[k * count + k]);
        int place = 0;
        for (int other = 0; other < count; other++) {
            const double theirs = fabs(energies[other * count + other]);
            place += theirs < own || (theirs == own && other < k);
        }
        for (int i = 0; i < count * n; i++)
            rows[place * n + i % n] += vectors[k * count + i / n] * rigid_mode_row(set, body, i / n)[i % n];
    }
    memcpy(rigid_mode_row(set, body, 0), rows, (size_t)n * n * sizeof *rows);
}

/* Terms such as springs resist some combinations of the modes and not others. The eigenvectors of the
 * matrix of energies, m_i . A m_j, keep the two kinds apart. They become the modes, by rising energy. */
static sumac_status diagonalize_energies(const energy_test *test)
{
    rigid_modes *set = test->set;
    const int entries = set->group.motions * set->group.motions;
    double *forces = NULL;
    sumac_status status = ALLOCATE(forces, (int64_t)set->bodies->count * entries);
    for (int k = 0; k < set->most && !status; k++) {
        status = multiply(test, k, false);
        if (!status) add_forces(test, k, forces);
    }
    status = comm_reduce(system_comm(set->system), status, false, forces, set->bodies->count * entries);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++)
        diagonalize_body(set, body, forces + (int64_t)body * entries);
    free(forces);
    return status;
}

/* For each body, with y as the product: the largest |y|, and the sums of m y and of |m y|. */
typedef struct {
    double *largest, *sums, *magnitudes;
} product_sizes;

static sumac_status measure(const energy_test *test, int k, bool is_rough, product_sizes *out)
{
    const rigid_modes *set = test->set;
    const int64_t bodies = set->bodies->count;
    double *room = test->sizes + 3 * bodies * is_rough;
    *out = (product_sizes){room, room + bodies, room + 2 * bodies};
    memset(room, 0, 3 * (size_t)bodies * sizeof *room);
    sumac_status status = multiply(test, k, is_rough);
    for (int64_t i = 0; i < set->system->length && !status; i++) {
        const sumac_index body = set->bodies->labels[i];
        if (body < 0) continue;
        const double y = test->values[i], term = rigid_mode_entry(set, i, k) * y;
        if (fabs(y) > out->largest[body]) out->largest[body] = fabs(y);
        out->sums[body] += term;
        out->magnitudes[body] += fabs(term);
    }
    status = comm_reduce(system_comm(set->system), status, true, out->largest, (int)bodies);
    return comm_reduce(system_comm(set->system), status, false, out->sums, 2 * (int)bodies);
}

/* Drops mode k of each body, and all after it, unless it is null. A Jacobian by
 * differences is exact only to about the root of the precision, and so is the bound on the entries. Errors
 * cancel in the energy, so its bound is tighter. */
static sumac_status test_mode(const energy_test *test, int k, null_verdict *out)
{
    rigid_modes *set = test->set;
    const double epsilon = precision_epsilon(set->system->precision);
    /* One rough product shows m . A x = 0 for all x only if the rough vector has entries at all unknowns. */
    const vector_layout *layout = set->system->op ? set->system->op->output : NULL;
    const bool is_scalar = layout && layout->n_fields == 1 && layout->spaces[0]->components == 1;
    product_sizes smooth, rough;
    sumac_status status = measure(test, k, false, &smooth);
    if (!status) status = measure(test, k, true, &rough);
    set->most = 0;
    for (sumac_index body = 0; body < set->bodies->count && !status; body++) {
        const double largest = sqrt(epsilon) * rough.largest[body];
        const double energy = test->roundings * epsilon * rough.magnitudes[body];
        const bool is_right_null = smooth.largest[body] <= largest;
        const bool is_left_null = fabs(rough.sums[body]) <= sqrt(epsilon) * rough.magnitudes[body];
        if (k < set->counts[body] && isfinite(largest + energy) && fabs(smooth.sums[body]) <= energy &&
            (is_right_null || (is_scalar && fabs(rough.sums[body]) <= energy))) {
            out->largest_bound = fmax(out->largest_bound, largest);
            out->is_right_null &= is_right_null;
            out->is_left_null &= is_left_null;
            out->energy_bound += energy;
        } else if (k < set->counts[body]) {
            set->counts[body] = k;
        }
        if (set->counts[body] > set->most) set->most = set->counts[body];
    }
    return status;
}

sumac_status rigid_modes_keep_null(rigid_modes *set, bool is_expected, null_verdict *out)
{
    const bool is_narrow = !is_expected && set->system->precision == SUMAC_FLOAT32;
    const size_t n = (size_t)set->group.motions;
    energy_test test = {set, .roundings = is_narrow ? float32_roundings : generous_roundings};
    *out = (null_verdict){.is_right_null = true, .is_left_null = true};
    sumac_status status = system_vector(set->system, &test.x);
    if (!status) status = system_vector(set->system, &test.y);
    if (!status) status = ALLOCATE(test.values, set->system->length);
    if (!status) status = ALLOCATE(test.sizes, 6 * (int64_t)set->bodies->count);
    if (!status && set->most > 1) status = diagonalize_energies(&test);
    for (int k = 0; k < set->most && !status; k++) status = test_mode(&test, k, out);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++)
        memset(rigid_mode_row(set, body, set->counts[body]), 0, (n - set->counts[body]) * n * sizeof(double));
    sumac_vector_destroy(test.x);
    sumac_vector_destroy(test.y);
    free(test.values);
    free(test.sizes);
    return status;
}
