/* A step that is too long jumps over what the physics does, and one that is too short is lost in its
 * rounding. Either way the derivative changes with the step. The search starts at the size of the physics'
 * arguments, and goes only as far from there as it must to end that change. */
#include "solve/difference_scale.h"

#include <math.h>
#include <sumac/mesh.h>

#include "operator/operator.h"
#include "solve/system.h"

enum {
    MOST_MOVES = 12 /* in one direction */
};

/* With a larger change the derivative says nothing, not even which way is better. */
static const double useless_change = 0.01;

typedef struct {
    sumac_operator *jacobian;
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

/* Of the values or the gradients that the physics takes, whichever are smaller. */
static double size_of_arguments(const sumac_operator *jacobian, double size, double length)
{
    double least = INFINITY;
    for (int t = 0; t < jacobian->n_terms; t++) {
        const operator_term *term = jacobian->terms[t].term;
        for (int f = 0; f < form_count(term->form, ROLE_TRIAL) && term->mode.state; f++) {
            const physics_item *field = &term->form->source.declaration.items[ROLE_TRIAL][f];
            if (field->value) least = fmin(least, size);
            if (field->gradient) least = fmin(least, size / length);
        }
    }
    return isnormal(least) ? least : 1;
}

static void set_typical(sumac_operator *jacobian, double typical)
{
    for (int t = 0; t < jacobian->n_terms; t++)
        if (jacobian->terms[t].term->mode.state) jacobian->terms[t].term->mode.typical = typical;
}

/* The sum of magnitudes makes little of the few points that lie within a step of a kink. */
static sumac_status measure_change(const scale_search *search, candidate *tried)
{
    sumac_status status = SUMAC_OK;
    double size = 0, change = 0;
    for (int k = 0; k < 2 && !status; k++) {
        set_typical(search->jacobian, k ? tried->typical / 3 : tried->typical);
        status = sumac_operator_apply(search->jacobian, search->direction, search->products[k]);
    }
    if (!status) status = sumac_vector_norm(search->products[0], SUMAC_NORM_1, &size);
    if (!status) status = sumac_vector_update(-1, search->products[0], 1, search->products[1]);
    if (!status) status = sumac_vector_norm(search->products[1], SUMAC_NORM_1, &change);
    tried->change = isfinite(change / size) ? change / size : INFINITY;
    return status;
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
    const scale_search search = {
        jacobian, work[0], {work[1], work[2]}, 30 * pow(precision_epsilon(system.precision), 2.0 / 3)};
    candidate best = {.typical = size_of_arguments(jacobian, size, length)};
    sumac_status status = system_noise(&system, 0, search.direction);
    if (!status) status = measure_change(&search, &best);
    if (!status) status = leap(&search, 0x1p-10, &best);
    if (!status) status = leap(&search, 0x1p10, &best);
    const double start = best.typical;
    if (!status) status = walk(&search, 0x1p-4, &best);
    if (!status && best.typical == start) status = walk(&search, 0x1p4, &best);
    set_typical(jacobian, best.typical);
    return status;
}
