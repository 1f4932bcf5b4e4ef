/* Finds a null space: first the bodies, then the rigid-body modes of each group of components, and then those
 * of them that the operator takes to zero. */
#include "operator/operator.h"
#include "precondition/null_space/null_space.h"

static loose_body first_loose_body(const rigid_modes *set)
{
    for (sumac_index body = 0; body < set->bodies->count; body++) {
        const int rotations = rigid_modes_count_rotations(set, body);
        if (set->counts[body])
            return (loose_body){body, set->group, set->counts[body] - rotations, rotations};
    }
    return (loose_body){0};
}

/* A field of which nothing is fixed, and that is free to shift and no more. Beside another field, such as a
 * pressure beside a velocity, that may be so on some bodies only. A matrix does not say what is fixed. */
static bool is_pure_neumann(const rigid_modes *set, const null_verdict *verdict)
{
    const sumac_operator *op = set->system->op;
    bool is_pure = !set->has_fixed && verdict->is_left_null;
    for (sumac_index body = 0; body < set->bodies->count && op; body++)
        is_pure &= !rigid_modes_count_rotations(set, body) && (set->counts[body] || op->output->n_fields > 1);
    return is_pure || !op;
}

static sumac_status add_vector(const rigid_modes *set, int k, null_verdict verdict, null_space *out)
{
    const linear_system *system = set->system;
    double *values = NULL;
    sumac_status status = RESERVE(out->vectors, out->vector_capacity, out->n_vectors + 1);
    if (status) return status;
    mode_vector *mode = &out->vectors[out->n_vectors++];
    *mode = (mode_vector){.group = set->group, .verdict = verdict};
    status = ALLOCATE(mode->squares, set->bodies->count);
    if (!status) status = ALLOCATE(values, system->length);
    for (sumac_index body = 0; body < set->bodies->count && !status; body++)
        mode->squares[body] = k < set->counts[body] ? set->sizes[body] : 0;
    for (int64_t i = 0; i < system->length && !status; i++) values[i] = rigid_mode_entry(set, i, k);
    if (!status) status = system_vector(system, &mode->vector);
    if (!status) status = sumac_vector_set_values(mode->vector, values, system->length);
    free(values);
    return status;
}

/* Leaves in `set` the modes that the system has. */
static sumac_status test_group(rigid_modes *set, null_verdict *verdict, null_space *out)
{
    const sumac_status status = rigid_modes_create(set);
    if (status || !set->most) return status;
    out->was_tested = true;
    return rigid_modes_keep_null(set, out->is_expected, verdict);
}

static sumac_status search_bodies(const linear_system *system, motion_group group, null_space *out)
{
    rigid_modes set = {system, &out->bodies, .group = group};
    null_verdict verdict = {0};
    sumac_status status = test_group(&set, &verdict, out);
    const int most = status ? 0 : set.most;
    out->has_unfixed |= !set.has_fixed && out->was_tested;
    if (most && !loose_body_exists(&out->loose) && !is_pure_neumann(&set, &verdict))
        out->loose = first_loose_body(&set);
    for (int k = 0; k < most && !status; k++) status = add_vector(&set, k, verdict, out);
    if (!status)
        status = RESERVE(out->pins, out->pin_capacity, out->count + (int64_t)out->bodies.count * most);
    if (!status && most) status = rigid_modes_choose_pins(&set, out->pins, &out->count);
    rigid_modes_free(&set);
    return status;
}

/* Looks for a piece that can move about the point or line at which it joins the rest of its body. The
 * unknowns there are in no interior, so the piece's modes leave them in place. */
static sumac_status search_hinges(const linear_system *system, motion_group group, null_space *out)
{
    if (group.motions == 1 || out->interiors.count == out->bodies.count || loose_body_exists(&out->hinged))
        return SUMAC_OK;
    rigid_modes set = {system, &out->interiors, .group = group};
    const sumac_status status = test_group(&set, &(null_verdict){0}, out);
    if (!status) out->hinged = first_loose_body(&set);
    rigid_modes_free(&set);
    return status;
}

static sumac_status search_operator(const linear_system *system, null_space *out)
{
    const sumac_operator *op = system->op;
    labeling pieces = {0};
    sumac_status status = pieces_of_cells(op, &pieces);
    for (motion_group group = {0}; !status && motion_group_next(op, &group);) {
        bool is_held = false;
        status = motions_are_clearly_held(op, &group, &pieces, &is_held);
        if (status || is_held) continue;
        if (!out->bodies.labels) status = bodies_of_operator(op, &pieces, &out->bodies, &out->interiors);
        if (!status) status = search_bodies(system, group, out);
        if (!status) status = search_hinges(system, group, out);
    }
    free(pieces.labels);
    return status;
}

sumac_status null_space_find(const linear_system *system, bool is_expected, null_space *out)
{
    *out = (null_space){.bodies.count = 1, .is_expected = is_expected};
    sumac_status status = system->op       ? search_operator(system, out)
                          : system->matrix ? bodies_of_matrix(system->matrix, &out->bodies)
                                           : ALLOCATE(out->bodies.labels, system->length);
    if (!status && !system->op)
        status = search_bodies(system, (motion_group){.components = 1, .motions = 1}, out);
    if (!status && out->count) status = system_vector(system, &out->work);
    if (!status && out->count) status = ALLOCATE(out->sums, 2 * (int64_t)out->bodies.count);
    if (!loose_body_exists(&out->hinged)) {
        free(out->interiors.labels);
        out->interiors = (labeling){0};
    }
    if (!out->count) {
        free(out->bodies.labels);
        out->bodies = (labeling){0};
    }
    return status;
}
