/* Finding the modes of null_space.h: first the bodies, then each family's candidates, and then the operator's
 * word. */
#include "operator/operator.h"
#include "precondition/null_space/null_space.h"

/* It owns all but the first two. */
typedef struct {
    const linear_system *system;
    null_space *out;
    bool is_expected;
    labeling pieces;
    sumac_vector *x;
} mode_search;

/* Says which body is the first with modes. */
static loose_body first_loose_body(const candidates *set)
{
    for (sumac_index body = 0; body < set->bodies->count; body++) {
        const int rotations = candidates_count_rotations(set, body);
        if (set->counts[body])
            return (loose_body){body, set->family, set->counts[body] - rotations, rotations};
    }
    return (loose_body){0};
}

/* A field of which nothing is fixed, and that is free to shift and no more. Beside another field, such as a
 * pressure beside a velocity, that may be so on some bodies only. A matrix does not say what is fixed. */
static bool is_pure_neumann(const candidates *set, const probe_result *probed)
{
    const sumac_operator *op = set->system->op;
    bool is_pure = !set->has_fixed && probed->is_left_null;
    for (sumac_index body = 0; body < set->bodies->count && op; body++)
        is_pure &= !candidates_count_rotations(set, body) && (set->counts[body] || op->output->n_blocks > 1);
    return is_pure || !op;
}

static sumac_status add_layer(const candidates *set, int k, probe_result probed, null_space *out)
{
    const linear_system *system = set->system;
    double *values = NULL;
    sumac_status status = RESERVE(out->layers, out->layer_capacity, out->n_layers + 1);
    if (status) return status;
    mode_layer *layer = &out->layers[out->n_layers++];
    *layer = (mode_layer){.family = set->family, .probed = probed};
    status = ALLOCATE(layer->squares, set->bodies->count);
    if (!status) status = ALLOCATE(values, system->length);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++)
        layer->squares[body] = k < set->counts[body] ? set->sizes[body] : 0;
    for (int64_t i = 0; i < system->length && !status; i++) values[i] = candidate_entry(set, i, k);
    if (!status) status = system_vector(system, &layer->vector);
    if (!status) status = sumac_vector_set_values(layer->vector, values, system->length);
    free(values);
    return status;
}

static sumac_status add_pins(candidates *set, null_space *out)
{
    const int64_t room = (int64_t)set->bodies->count * set->family.motions;
    double *pins = NULL;
    sumac_status status = ALLOCATE(pins, room);
    if (!status) status = RESERVE(out->list, out->mode_capacity, out->count + room);
    if (!status) status = candidates_choose_pins(set, pins);
    for (int64_t at = 0; at < room && !status; at++)
        if (at % set->family.motions < set->counts[at / set->family.motions])
            out->list[out->count++].first = (int64_t)pins[at];
    free(pins);
    return status;
}

/* Leaves in `set` the modes that the system has. */
static sumac_status probe_family(mode_search *search, candidates *set, probe_result *probed)
{
    sumac_status status = candidates_create(set);
    if (status || !candidates_most(set)) return status;
    search->out->was_probed = true;
    status = system_vector(search->system, &search->x);
    if (!status) status = system_vector(search->system, &search->out->work);
    return status ? status : probe_candidates(set, search->is_expected, search->x, search->out->work, probed);
}

static sumac_status search_bodies(mode_search *search, motion_family family)
{
    null_space *out = search->out;
    candidates set = {search->system, &out->bodies, .family = family};
    probe_result probed = {0};
    sumac_status status = probe_family(search, &set, &probed);
    const int most = status ? 0 : candidates_most(&set);
    out->has_unfixed |= !set.has_fixed && out->was_probed;
    if (most && !loose_body_exists(&out->loose) && !is_pure_neumann(&set, &probed))
        out->loose = first_loose_body(&set);
    for (int k = 0; k < most && !status; k++) status = add_layer(&set, k, probed, out);
    if (!status && most) status = add_pins(&set, out);
    candidates_free(&set);
    return status;
}

/* The unknowns that a piece shares are in no interior, so its candidates leave them in place. */
static sumac_status search_hinges(mode_search *search, motion_family family)
{
    null_space *out = search->out;
    if (family.motions == 1 || out->interiors.count == out->bodies.count || loose_body_exists(&out->hinged))
        return SUMAC_OK;
    candidates set = {search->system, &out->interiors, .family = family};
    const sumac_status status = probe_family(search, &set, &(probe_result){0});
    if (!status) out->hinged = first_loose_body(&set);
    candidates_free(&set);
    return status;
}

static sumac_status search_operator(mode_search *search)
{
    const sumac_operator *op = search->system->op;
    null_space *out = search->out;
    sumac_status status = pieces_of_cells(op, &search->pieces);
    for (motion_family family = {0}; !status && family_advance(op, &family);) {
        bool is_held = false;
        status = family_is_clearly_held(op, &family, &search->pieces, &is_held);
        if (status || is_held) continue;
        if (!out->bodies.labels)
            status = bodies_of_operator(op, &search->pieces, &out->bodies, &out->interiors);
        if (!status) status = search_bodies(search, family);
        if (!status) status = search_hinges(search, family);
    }
    return status;
}

sumac_status null_space_find(const linear_system *system, bool is_expected, null_space *out)
{
    mode_search search = {system, out, .is_expected = is_expected};
    out->bodies.count = 1;
    sumac_status status = system->op       ? search_operator(&search)
                          : system->matrix ? bodies_of_matrix(system->matrix, &out->bodies)
                                           : ALLOCATE(out->bodies.labels, system->length);
    if (!status && !system->op)
        status = search_bodies(&search, (motion_family){.components = 1, .motions = 1});
    free(search.pieces.labels);
    sumac_vector_destroy(search.x);
    if (!loose_body_exists(&out->hinged)) {
        free(out->interiors.labels);
        out->interiors = (labeling){0};
    }
    if (!out->count) {
        free(out->bodies.labels);
        sumac_vector_destroy(out->work);
        out->bodies = (labeling){0};
        out->work = NULL;
    }
    return status;
}
