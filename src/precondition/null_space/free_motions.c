#include "precondition/null_space/free_motions.h"

#include <math.h>
#include <string.h>

#include "operator/operator.h"

/* A combination whose mean square at the free unknowns is below this moves none of them. */
static const double least_square = 1e-12;

static void mark_components(candidates *set)
{
    const motion_family *family = &set->family;
    const vector_layout *layout = set->system->op->output;
    const sumac_space *space = layout->spaces[family->block];
    int8_t *components = set->components + layout->offsets[family->block];
    for (int c = 0; c < family->components; c++) {
        const int component = family->first_component + c;
        for (int64_t u = component; u < space->n_unknowns && !space->host_map; u += space->components)
            components[u] = (int8_t)c;
        for (sumac_index cell = 0; cell < space->mesh->n_cells && space->host_map; cell++)
            for (int node = 0; node < space->nodes_per_cell; node++)
                components[space_unknown(space, cell, component, node)] = (int8_t)c;
    }
}

/* Takes positions of three numbers each. */
static sumac_status centre_positions(candidates *set)
{
    const sumac_index *labels = set->bodies->labels;
    double(*boxes)[2][3] = NULL; /* the upper corner, and the negative of the lower one */
    sumac_status status = ALLOCATE(boxes, set->bodies->count);
    for (int64_t k = 0; k < 6 * (int64_t)set->bodies->count && !status; k++) ((double *)boxes)[k] = -INFINITY;
    for (int64_t i = 0; i < set->system->length && !status; i++)
        for (int a = 0; a < 3 && set->components[i] >= 0; a++) {
            boxes[labels[i]][0][a] = fmax(boxes[labels[i]][0][a], set->positions[3 * i + a]);
            boxes[labels[i]][1][a] = fmax(boxes[labels[i]][1][a], -set->positions[3 * i + a]);
        }
    if (!status)
        status = comm_reduce(system_comm(set->system), status, true, (double *)boxes, 6 * set->bodies->count);
    for (int64_t i = 0; i < set->system->length && !status; i++) {
        if (set->components[i] < 0) continue;
        const double *upper = boxes[labels[i]][0], *lower = boxes[labels[i]][1];
        const double size = fmax(fmax(upper[0] + lower[0], upper[1] + lower[1]), upper[2] + lower[2]);
        double *x = &set->positions[3 * i];
        for (int a = 0; a < 3; a++) x[a] = size > 0 ? (x[a] - (upper[a] - lower[a]) / 2) / size : 0;
    }
    free(boxes);
    return status;
}

static sumac_status find_positions(candidates *set)
{
    const linear_system *system = set->system;
    const sumac_status status = system_locate(system, &set->positions);
    return status ? status : centre_positions(set);
}

static const double *position_of(const candidates *set, int64_t unknown)
{
    return set->positions ? &set->positions[3 * unknown] : NULL;
}

/* Sums the motions' products over each body's fixed unknowns, and over its free ones: `grams` is
 * [bodies][2][motions][motions]. Then takes the fixed unknowns out of the family. */
static sumac_status sum_products(candidates *set, double *grams)
{
    const vector_layout *layout = set->system->op ? set->system->op->output : NULL;
    const int entries = set->family.motions * set->family.motions;
    for (int64_t i = 0, next = 0; i < set->system->length; i++) {
        const bool is_fixed = layout && next < layout->n_fixed && layout->fixed[next] == i;
        next += is_fixed;
        if (set->components[i] < 0) continue;
        family_add_products(&set->family, set->components[i], position_of(set, i),
                            grams + (2 * (int64_t)set->bodies->labels[i] + !is_fixed) * entries);
        if (is_fixed) set->components[i] = -1;
    }
    return comm_reduce(system_comm(set->system), SUMAC_OK, false, grams, 2 * set->bodies->count * entries);
}

static double inner_product(int n, const double *gram, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < n * n; i++) sum += a[i / n] * gram[i] * b[i % n];
    return sum;
}

/* Gram-Schmidt, over the free unknowns, on the motions that leave the fixed ones in place. */
static void choose_for_body(candidates *set, sumac_index body, double *at_fixed, const double *at_free)
{
    const int n = set->family.motions;
    double basis[MOST_MOTIONS * MOST_MOTIONS], size = 0;
    for (int c = 0; c < set->family.components; c++) {
        size += at_free[c * n + c];
        set->has_fixed |= at_fixed[c * n + c] > 0;
    }
    set->sizes[body] = size;
    const int count = size > 0 ? motions_left_free(n, at_fixed, basis) : 0;
    for (double *motion = basis; motion < basis + count * n; motion += n) {
        for (int k = 0; k < set->counts[body]; k++) {
            const double *earlier = candidate_row(set, body, k);
            const double share = inner_product(n, at_free, earlier, motion) / size;
            for (int i = 0; i < n; i++) motion[i] -= share * earlier[i];
        }
        const double square = inner_product(n, at_free, motion, motion) / size;
        if (!(square > least_square)) continue;
        double *row = candidate_row(set, body, set->counts[body]++);
        for (int i = 0; i < n; i++) row[i] = motion[i] / sqrt(square);
    }
}

sumac_status candidates_create(candidates *out)
{
    const int64_t length = out->system->length, bodies = out->bodies->count;
    const int entries = out->family.motions * out->family.motions;
    double *grams = NULL;
    sumac_index checked = 0;
    sumac_status status = index_narrow(6 * bodies * entries, "motions of separate bodies", &checked);
    if (!status) status = ALLOCATE(out->components, length);
    if (!status) status = ALLOCATE(out->sizes, bodies);
    if (!status) status = ALLOCATE(out->counts, bodies);
    if (!status) status = ALLOCATE(out->combinations, bodies * entries);
    if (!status) status = ALLOCATE(grams, 2 * bodies * entries);
    if (!status && out->system->op) {
        memset(out->components, -1, (size_t)length);
        mark_components(out);
    }
    for (int64_t i = 0; i < length && !status; i++)
        if (out->bodies->labels[i] < 0) out->components[i] = -1;
    if (!status && out->family.motions > 1) status = find_positions(out);
    if (!status) status = sum_products(out, grams);
    for (sumac_index body = 0; body < bodies && !status; body++)
        choose_for_body(out, body, grams + 2 * (int64_t)body * entries,
                        grams + (2 * (int64_t)body + 1) * entries);
    free(grams);
    return status;
}

void candidates_free(candidates *set)
{
    free(set->components);
    free(set->positions);
    free(set->sizes);
    free(set->counts);
    free(set->combinations);
}

int candidates_most(const candidates *set)
{
    int most = 0;
    for (sumac_index body = 0; body < set->bodies->count; body++)
        if (set->counts[body] > most) most = set->counts[body];
    return most;
}

double candidate_entry(const candidates *set, int64_t unknown, int k)
{
    if (set->components[unknown] < 0) return 0;
    const double *row = candidate_row(set, set->bodies->labels[unknown], k);
    return family_displace(&set->family, set->components[unknown], position_of(set, unknown), row);
}

int candidates_count_rotations(const candidates *set, sumac_index body)
{
    const int shifts = set->family.components, n = set->family.motions - shifts;
    double gram[9] = {0}, vectors[9];
    int count = 0;
    for (int k = 0; k < set->counts[body]; k++) {
        const double *rotation = candidate_row(set, body, k) + shifts;
        for (int i = 0; i < n * n; i++) gram[i] += rotation[i / n] * rotation[i % n];
    }
    symmetric_diagonalize(n, gram, vectors);
    for (int i = 0; i < n; i++) count += gram[i * n + i] > 1e-4;
    return count;
}

/* For each body, the last unknown at which candidate k is largest, and the entries of all its candidates
 * there. */
static sumac_status find_pivots(const candidates *set, int k, double *pivots, double *entries)
{
    sumac_comm *comm = system_comm(set->system);
    const sumac_index bodies = set->bodies->count, *labels = set->bodies->labels;
    const int n = set->family.motions;
    int64_t before = 0, total = 0;
    double *largest = NULL;
    sumac_status status = ALLOCATE(largest, bodies);
    status = comm_count(comm, status, set->system->length, &before, &total);
    for (int64_t i = 0; i < set->system->length && !status; i++)
        if (labels[i] >= 0) largest[labels[i]] = fmax(largest[labels[i]], fabs(candidate_entry(set, i, k)));
    status = comm_reduce(comm, status, true, largest, bodies);
    for (sumac_index body = 0; body < bodies; body++) pivots[body] = -1;
    for (int64_t i = 0; i < set->system->length && !status; i++)
        if (labels[i] >= 0 && fabs(candidate_entry(set, i, k)) > largest[labels[i]] * (1 - 1e-9))
            pivots[labels[i]] = (double)(before + i);
    status = comm_reduce(comm, status, true, pivots, bodies);
    for (int64_t at = 0; at < (int64_t)bodies * n && !status; at++) {
        const int64_t own = (int64_t)pivots[at / n] - before;
        entries[at] = own >= 0 && own < set->system->length ? candidate_entry(set, own, (int)(at % n)) : 0;
    }
    free(largest);
    return comm_reduce(comm, status, false, entries, bodies * n);
}

/* Gaussian elimination with pivoting. */
sumac_status candidates_choose_pins(candidates *set, double *pins)
{
    const int64_t bodies = set->bodies->count;
    const int n = set->family.motions, most = candidates_most(set);
    double *pivots = NULL, *entries = NULL;
    sumac_status status = ALLOCATE(pivots, bodies);
    if (!status) status = ALLOCATE(entries, bodies * n);
    for (int k = 0; k < most && !status; k++) {
        status = find_pivots(set, k, pivots, entries);
        for (sumac_index body = 0; body < bodies && !status; body++) {
            const double *at_pivot = entries + (int64_t)body * n, *row = candidate_row(set, body, k);
            pins[(int64_t)body * n + k] = pivots[body];
            for (int later = k + 1; later < set->counts[body]; later++)
                for (int i = 0; i < n; i++)
                    candidate_row(set, body, later)[i] -= at_pivot[later] / at_pivot[k] * row[i];
        }
    }
    free(pivots);
    free(entries);
    return status;
}
