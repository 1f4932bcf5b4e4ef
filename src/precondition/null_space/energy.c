#include "precondition/null_space/energy.h"

#include <math.h>
#include <string.h>

#include "core/integers.h"
#include "operator/operator.h"

/* A mode's energy is held against that of a rough vector of the same size, in units of the precision's
 * epsilon. In float32 the margin is narrow, since a mass term on a fine mesh adds little more than rounding
 * does. */
static const double generous_roundings = 64, float32_roundings = 2;

/* The host's arrays are owned. */
typedef struct {
    candidates *set;
    sumac_vector *x, *y;
    double *values; /* [length]: first of x, and then of y */
    int *kept;      /* [bodies] */
} prober;

/* Leaves A m in `values`, where m has candidate k of each body. With `is_rough` its entries get random signs.
 */
static sumac_status multiply(const prober *probe, int k, bool is_rough)
{
    const linear_system *system = probe->set->system;
    const uint64_t seed = ((uint64_t)comm_rank(system_comm(system)) << 32) + 1;
    for (int64_t i = 0; i < system->length; i++) {
        const bool is_flipped = is_rough && bits_mix(seed + (uint64_t)i) >> 63;
        probe->values[i] = candidate_entry(probe->set, i, k) * (is_flipped ? -1 : 1);
    }
    sumac_status status = sumac_vector_set_values(probe->x, probe->values, system->length);
    status = comm_agree(system_comm(system), status);
    if (!status) status = system_apply(system, probe->x, probe->y);
    return status ? status : sumac_vector_get_values(probe->y, probe->values, system->length);
}

/* Adds each motion times A m to row k of each body's matrix. */
static void add_forces(const prober *probe, int k, double *forces)
{
    const candidates *set = probe->set;
    const int n = set->family.motions;
    double motions[MOST_MOTIONS] = {0};
    for (int64_t i = 0; i < set->system->length; i++) {
        if (set->components[i] < 0) continue;
        double *row = forces + ((int64_t)set->bodies->labels[i] * n + k) * n;
        family_motions(&set->family, set->components[i], &set->positions[3 * i], motions);
        for (int j = 0; j < n; j++) row[j] += motions[j] * probe->values[i];
    }
}

static void diagonalize_body(candidates *set, sumac_index body, const double *forces)
{
    const int n = set->family.motions, count = set->counts[body];
    double energies[MOST_MOTIONS * MOST_MOTIONS] = {0}, vectors[MOST_MOTIONS * MOST_MOTIONS];
    double rows[MOST_MOTIONS * MOST_MOTIONS] = {0};
    for (int i = 0; i < count * count; i++)
        for (int j = 0; j < n; j++) {
            const int a = i / count, b = i % count;
            const double half = candidate_row(set, body, a)[j] * forces[b * n + j] / 2;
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
            rows[place * n + i % n] += vectors[k * count + i / n] * candidate_row(set, body, i / n)[i % n];
    }
    memcpy(candidate_row(set, body, 0), rows, (size_t)n * n * sizeof *rows);
}

/* Terms such as springs resist some combinations of the candidates and not others. The eigenvectors of the
 * matrix of energies, m_i . A m_j, keep the two kinds apart. They become the candidates, by rising energy. */
static sumac_status diagonalize_energies(const prober *probe, int most)
{
    candidates *set = probe->set;
    const int entries = set->family.motions * set->family.motions;
    double *forces = NULL;
    sumac_status status = ALLOCATE(forces, (int64_t)set->bodies->count * entries);
    for (int k = 0; k < most && !status; k++) {
        status = multiply(probe, k, false);
        if (!status) add_forces(probe, k, forces);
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

/* `room` is [3][bodies]. */
static sumac_status measure(const prober *probe, int k, bool is_rough, double *room, product_sizes *out)
{
    const candidates *set = probe->set;
    const int64_t bodies = set->bodies->count;
    *out = (product_sizes){room, room + bodies, room + 2 * bodies};
    memset(room, 0, 3 * (size_t)bodies * sizeof *room);
    sumac_status status = multiply(probe, k, is_rough);
    for (int64_t i = 0; i < set->system->length && !status; i++) {
        const sumac_index body = set->bodies->labels[i];
        if (body < 0) continue;
        const double y = probe->values[i], term = candidate_entry(set, i, k) * y;
        if (fabs(y) > out->largest[body]) out->largest[body] = fabs(y);
        out->sums[body] += term;
        out->magnitudes[body] += fabs(term);
    }
    status = comm_reduce(system_comm(set->system), status, true, out->largest, (int)bodies);
    return comm_reduce(system_comm(set->system), status, false, out->sums, 2 * (int)bodies);
}

/* Counts candidate k of each body in `kept` if it is null, and so are all before it. A Jacobian by
 * differences is exact only to about the root of the precision, and so is the bound on the entries. Errors
 * cancel in the energy, which tells more. */
static sumac_status test_candidate(const prober *probe, int k, double roundings, double *room,
                                   probe_result *out)
{
    candidates *set = probe->set;
    const double epsilon = precision_epsilon(set->system->precision);
    /* The rough vector shows that a sum is conserved only if it stirs all unknowns. */
    const vector_layout *layout = set->system->op ? set->system->op->output : NULL;
    const bool is_scalar = layout && layout->n_blocks == 1 && layout->spaces[0]->components == 1;
    product_sizes smooth, rough;
    sumac_status status = measure(probe, k, false, room, &smooth);
    if (!status) status = measure(probe, k, true, room + 3 * (int64_t)set->bodies->count, &rough);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++) {
        if (k >= set->counts[body] || probe->kept[body] < k) continue;
        const rounding_bounds bounds = {sqrt(epsilon) * rough.largest[body],
                                        roundings * epsilon * rough.magnitudes[body]};
        const bool is_right_null = smooth.largest[body] <= bounds.largest;
        const bool is_left_null = fabs(rough.sums[body]) <= sqrt(epsilon) * rough.magnitudes[body];
        if (isfinite(bounds.largest + bounds.energy) && fabs(smooth.sums[body]) <= bounds.energy &&
            (is_right_null || (is_scalar && fabs(rough.sums[body]) <= bounds.energy))) {
            out->bounds.largest = fmax(out->bounds.largest, bounds.largest);
            out->is_right_null &= is_right_null;
            out->is_left_null &= is_left_null;
            out->bounds.energy += bounds.energy;
            probe->kept[body]++;
        }
    }
    return status;
}

static bool goes_on_after(const prober *probe, int count)
{
    for (sumac_index body = 0; body < probe->set->bodies->count; body++)
        if (probe->kept[body] == count && probe->set->counts[body] > count) return true;
    return false;
}

static void keep_first(candidates *set, sumac_index body, int count)
{
    const int n = set->family.motions;
    memset(candidate_row(set, body, count), 0, (size_t)(n - count) * n * sizeof(double));
    set->counts[body] = count;
}

sumac_status probe_candidates(candidates *set, bool is_expected, sumac_vector *x, sumac_vector *y,
                              probe_result *out)
{
    const bool is_narrow = !is_expected && set->system->precision == SUMAC_FLOAT32;
    const int most = candidates_most(set);
    prober probe = {set, x, y, NULL, NULL};
    double *room = NULL;
    *out = (probe_result){.is_right_null = true, .is_left_null = true};
    sumac_status status = ALLOCATE(probe.values, most ? set->system->length : 0);
    if (!status) status = ALLOCATE(room, 6 * (int64_t)set->bodies->count);
    if (!status) status = ALLOCATE(probe.kept, set->bodies->count);
    if (!status && most > 1) status = diagonalize_energies(&probe, most);
    for (int k = 0; !status && goes_on_after(&probe, k); k++)
        status = test_candidate(&probe, k, is_narrow ? float32_roundings : generous_roundings, room, out);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++)
        keep_first(set, body, probe.kept[body]);
    free(probe.values);
    free(probe.kept);
    free(room);
    return status;
}
