#include "precondition/null_space/rigid_modes.h"

#include <math.h>
#include <string.h>

#include "operator/operator.h"

/* A combination whose mean square at the free unknowns is below this moves none of them. */
static const double least_square = 1e-12;

static void mark_components(rigid_modes *set)
{
    const motion_group *group = &set->group;
    const vector_layout *layout = set->system->op->output;
    const sumac_space *space = layout->spaces[group->field];
    int8_t *components = set->components + layout->offsets[group->field];
    for (int c = 0; c < group->components; c++) {
        const int component = group->first_component + c;
        for (int64_t u = component; u < space->n_unknowns && !space->application_map; u += space->components)
            components[u] = (int8_t)c;
        for (sumac_index cell = 0; cell < space->mesh->n_cells && space->application_map; cell++)
            for (int node = 0; node < space_element(space, cell)->n_dofs; node++)
                components[space_unknown(space, cell, component, node)] = (int8_t)c;
    }
}

static sumac_status find_positions(rigid_modes *set)
{
    const int dim = set->group.components;
    bounding_box *boxes = NULL;
    const sumac_status status =
        bodies_measure(set->system, set->bodies, set->components, &set->positions, &boxes);
    for (int64_t i = 0; i < set->system->length && !status; i++) {
        if (set->components[i] < 0) continue;
        const bounding_box *box = &boxes[set->bodies->labels[i]];
        double *x = &set->positions[dim * i], size = 0;
        for (int a = 0; a < dim; a++) size = fmax(size, box->upper[a] + box->minus_lower[a]);
        for (int a = 0; a < dim; a++)
            x[a] = size > 0 ? (x[a] - (box->upper[a] - box->minus_lower[a]) / 2) / size : 0;
    }
    free(boxes);
    return status;
}

static const double *position_of(const rigid_modes *set, int64_t unknown)
{
    return set->positions ? &set->positions[set->group.components * unknown] : NULL;
}

/* Sums the motions' products over each body's fixed unknowns, and over its free ones: `grams` is
 * [bodies][2][motions][motions]. Then takes the fixed unknowns out of the group. */
static sumac_status sum_products(rigid_modes *set, double *grams)
{
    const vector_layout *layout = set->system->op ? set->system->op->output : NULL;
    const int entries = set->group.motions * set->group.motions;
    for (int64_t i = 0, next = 0; i < set->system->length; i++) {
        const bool is_fixed = layout && next < layout->n_fixed && layout->fixed[next] == i;
        next += is_fixed;
        if (set->components[i] < 0) continue;
        motions_add_products(&set->group, set->components[i], position_of(set, i),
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
static void choose_for_body(rigid_modes *set, sumac_index body, double *at_fixed, const double *at_free)
{
    const int n = set->group.motions;
    double basis[MOST_MOTIONS * MOST_MOTIONS], size = 0;
    for (int c = 0; c < set->group.components; c++) {
        size += at_free[c * n + c];
        set->has_fixed |= at_fixed[c * n + c] > 0;
    }
    set->sizes[body] = size;
    const int count = size > 0 ? motions_left_free(n, at_fixed, basis) : 0;
    for (double *motion = basis; motion < basis + count * n; motion += n) {
        for (int k = 0; k < set->counts[body]; k++) {
            const double *earlier = rigid_mode_row(set, body, k);
            const double share = inner_product(n, at_free, earlier, motion) / size;
            for (int i = 0; i < n; i++) motion[i] -= share * earlier[i];
        }
        const double square = inner_product(n, at_free, motion, motion) / size;
        if (!(square > least_square)) continue;
        double *row = rigid_mode_row(set, body, set->counts[body]++);
        for (int i = 0; i < n; i++) row[i] = motion[i] / sqrt(square);
    }
    if (set->counts[body] > set->most) set->most = set->counts[body];
}

sumac_status rigid_modes_create(rigid_modes *out)
{
    const int64_t length = out->system->length, bodies = out->bodies->count;
    const int entries = out->group.motions * out->group.motions;
    double *grams = NULL;
    sumac_status status = index_narrow(6 * bodies * entries, "motions of separate bodies", &(sumac_index){0});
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
    if (!status && out->group.motions > 1) status = find_positions(out);
    if (!status) status = sum_products(out, grams);
    for (sumac_index body = 0; body < bodies && !status; body++)
        choose_for_body(out, body, grams + 2 * (int64_t)body * entries,
                        grams + (2 * (int64_t)body + 1) * entries);
    free(grams);
    return status;
}

void rigid_modes_free(rigid_modes *set)
{
    free(set->components);
    free(set->positions);
    free(set->sizes);
    free(set->counts);
    free(set->combinations);
}

double rigid_mode_entry(const rigid_modes *set, int64_t unknown, int k)
{
    if (set->components[unknown] < 0) return 0;
    const double *row = rigid_mode_row(set, set->bodies->labels[unknown], k);
    return motions_combine(&set->group, set->components[unknown], position_of(set, unknown), row);
}

int rigid_modes_count_rotations(const rigid_modes *set, sumac_index body)
{
    const int shifts = set->group.components, n = set->group.motions - shifts;
    double gram[9] = {0}, vectors[9];
    int count = 0;
    for (int k = 0; k < set->counts[body]; k++) {
        const double *rotation = rigid_mode_row(set, body, k) + shifts;
        for (int i = 0; i < n * n; i++) gram[i] += rotation[i / n] * rotation[i % n];
    }
    symmetric_diagonalize(n, gram, vectors);
    for (int i = 0; i < n; i++) count += gram[i * n + i] > 1e-4;
    return count;
}

/* For each body, the last unknown at which mode k is largest, and the entries of all its modes there. */
static sumac_status find_pivots(const rigid_modes *set, int k, double *pivots, double *entries)
{
    sumac_comm *comm = system_comm(set->system);
    const sumac_index bodies = set->bodies->count, *labels = set->bodies->labels;
    const int n = set->group.motions;
    int64_t before = 0, total = 0;
    double *largest = NULL;
    sumac_status status = ALLOCATE(largest, bodies);
    status = comm_count(comm, status, set->system->length, &before, &total);
    for (int64_t i = 0; i < set->system->length && !status; i++)
        if (labels[i] >= 0) largest[labels[i]] = fmax(largest[labels[i]], fabs(rigid_mode_entry(set, i, k)));
    status = comm_reduce(comm, status, true, largest, bodies);
    for (sumac_index body = 0; body < bodies; body++) pivots[body] = -1;
    for (int64_t i = 0; i < set->system->length && !status; i++)
        if (labels[i] >= 0 && fabs(rigid_mode_entry(set, i, k)) > largest[labels[i]] * (1 - 1e-9))
            pivots[labels[i]] = (double)(before + i);
    status = comm_reduce(comm, status, true, pivots, bodies);
    for (int64_t at = 0; at < (int64_t)bodies * n && !status; at++) {
        const int64_t own = (int64_t)pivots[at / n] - before;
        entries[at] = own >= 0 && own < set->system->length ? rigid_mode_entry(set, own, (int)(at % n)) : 0;
    }
    free(largest);
    return comm_reduce(comm, status, false, entries, bodies * n);
}

/* Gaussian elimination with pivoting. */
sumac_status rigid_modes_choose_pins(rigid_modes *set, int64_t *pins, int *count)
{
    const int64_t bodies = set->bodies->count;
    const int n = set->group.motions;
    double *pivots = NULL, *entries = NULL;
    sumac_status status = ALLOCATE(pivots, bodies);
    if (!status) status = ALLOCATE(entries, bodies * n);
    for (int k = 0; k < set->most && !status; k++) {
        status = find_pivots(set, k, pivots, entries);
        for (sumac_index body = 0; body < bodies && !status; body++) {
            const double *at_pivot = entries + (int64_t)body * n, *row = rigid_mode_row(set, body, k);
            if (k < set->counts[body]) pins[(*count)++] = (int64_t)pivots[body];
            for (int later = k + 1; later < set->counts[body]; later++)
                for (int i = 0; i < n; i++)
                    rigid_mode_row(set, body, later)[i] -= at_pivot[later] / at_pivot[k] * row[i];
        }
    }
    free(pivots);
    free(entries);
    return status;
}
