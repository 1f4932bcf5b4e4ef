/* A step that is too long jumps over what the physics does, and one that is too short is lost in its
 * rounding. Either way the derivative changes with the step. The search starts at the size of the unknowns,
 * and goes only as far from there as it must to end that change. */
#include "solve/difference_scale.h"

#include <math.h>
#include <sumac/mesh.h>

#include "operator/operator.h"
#include "precondition/system.h"

enum {
    MOST_MOVES = 12 /* in one direction */
};

/* With a larger change the derivative says nothing, not even which way is better. */
static const double useless_change = 0.01;

typedef struct {
    sumac_operator *jacobian;
    double length;
    sumac_vector *direction, *products[2];
    double small_change; /* as good as a central difference gets */
} scale_search;

typedef struct {
    double typical, change;
} candidate;

sumac_status difference_scale_length(const sumac_operator *jacobian, double *length)
{
    sumac_mesh_info info = {.size = sizeof info};
    sumac_status status = sumac_mesh_get_info(jacobian->output->spaces[0]->mesh, &info);
    double ends[2][3];
    for (int a = 0; a < 3; a++) {
        ends[0][a] = info.cells ? -info.lower[a] : -INFINITY;
        ends[1][a] = info.cells ? info.upper[a] : -INFINITY;
    }
    for (int k = 0; k < 2; k++) status = comm_reduce(operator_comm(jacobian), status, true, ends[k], 3);
    *length = 0;
    for (int a = 0; a < 3; a++) *length = fmax(*length, ends[0][a] + ends[1][a]);
    return status;
}

/* What makes the larger of the typical value and gradient 1, among those that the physics takes. */
static double unit_typical(const sumac_operator *jacobian, double length)
{
    double least = INFINITY;
    for (int t = 0; t < jacobian->n_terms; t++) {
        const operator_term *term = jacobian->terms[t].term;
        for (int f = 0; f < form_count(term->form, ROLE_TRIAL) && term->mode.state; f++) {
            const physics_item *field = &term->form->source.declaration.items[ROLE_TRIAL][f];
            if (field->value) least = fmin(least, 1);
            if (field->gradient) least = fmin(least, length);
        }
    }
    return isnormal(least) ? least : 1;
}

static void set_typical(const scale_search *search, double typical)
{
    for (int t = 0; t < search->jacobian->n_terms; t++) {
        term_mode *mode = &search->jacobian->terms[t].term->mode;
        if (!mode->state) continue;
        mode->typical = typical;
        mode->typical_gradient = typical / search->length;
    }
}

/* The sum of magnitudes makes little of the few points that lie within a step of a kink. */
static sumac_status measure_change(const scale_search *search, candidate *tried)
{
    sumac_status status = SUMAC_OK;
    double size = 0, change = 0;
    for (int k = 0; k < 2 && !status; k++) {
        set_typical(search, k ? tried->typical / 3 : tried->typical);
        status = sumac_operator_apply(search->jacobian, search->direction, search->products[k]);
    }
    if (!status) status = sumac_vector_norm(search->products[0], SUMAC_NORM_1, &size);
    if (!status) status = sumac_vector_update(-1, search->products[0], 1, search->products[1]);
    if (!status) status = sumac_vector_norm(search->products[1], SUMAC_NORM_1, &change);
    tried->change = isfinite(change / size) ? change / size : INFINITY;
    return status;
}

/* A physics that adds 1 to a tiny strain loses a step of that size altogether, and so shows no change. A
 * typical of 1 is therefore preferred while it is as good as any, and 1 does not swallow the strain itself.
 */
static sumac_status choose_start(const scale_search *search, double size, candidate *start)
{
    const double unit = unit_typical(search->jacobian, search->length);
    const double epsilon = precision_epsilon(search->direction->precision);
    const bool has_size = isnormal(size),
               tries_unit = !has_size || (size < unit && size > pow(epsilon, 0.75) * unit);
    *start = (candidate){unit, INFINITY};
    const sumac_status status = tries_unit ? measure_change(search, start) : SUMAC_OK;
    if (status || !has_size || start->change <= search->small_change) return status;
    start->typical = size;
    return measure_change(search, start);
}

/* Leaps until the derivative is of use. It leaves `best` alone if that never happens. */
static sumac_status leap(const scale_search *search, double factor, candidate *best)
{
    sumac_status status = SUMAC_OK;
    candidate tried = *best;
    for (int k = 0; k < MOST_MOVES && !status && best->change > useless_change; k++) {
        tried.typical *= factor;
        status = measure_change(search, &tried);
        if (tried.change <= useless_change) *best = tried;
    }
    return status;
}

/* Walks while that halves the change. */
static sumac_status walk(const scale_search *search, double factor, candidate *best)
{
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < MOST_MOVES && !status && best->change > search->small_change; k++) {
        candidate tried = {.typical = best->typical * factor};
        status = measure_change(search, &tried);
        if (!(tried.change < best->change / 2)) break;
        *best = tried;
    }
    return status;
}

/* Shorter steps come first, since a physics that saturates looks linear again to a very long one. */
sumac_status difference_scale_update(sumac_operator *jacobian, double size, double length,
                                     sumac_vector *const work[3])
{
    const linear_system system = system_of_operator(jacobian);
    const scale_search search = {jacobian,
                                 length,
                                 work[0],
                                 {work[1], work[2]},
                                 30 * pow(precision_epsilon(system.precision), 2.0 / 3)};
    candidate best = {0};
    sumac_status status = system_noise(&system, 0, search.direction);
    if (!status) status = choose_start(&search, size, &best);
    if (!status) status = leap(&search, 0x1p-10, &best);
    if (!status) status = leap(&search, 0x1p10, &best);
    const double start = best.typical;
    if (!status) status = walk(&search, 0x1p-4, &best);
    if (!status && best.typical == start) status = walk(&search, 0x1p4, &best);
    set_typical(&search, best.typical);
    return status;
}
