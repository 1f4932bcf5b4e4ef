/* Chooses `typical` for a Jacobian by differences, in whatever units the problem has. That of gradients is
 * that of values over the length of the mesh.
 *
 * A step that is too long jumps over what the physics does, and one that is too short is lost in its
 * rounding. Either way the derivative changes with the step. The search starts at the size of the unknowns,
 * and goes only as far from there as it must to end that change. */

#include <math.h>
#include <sumac/mesh.h>

#include "operator/operator.h"
#include "solve/newton_run.h"

enum {
    MOST_MOVES = 12 /* in one direction */
};

/* With a larger change the derivative says nothing, not even which way is better. */
static const double useless_change = 0.01;

/* The derivative is taken along random numbers, which the vector of Newton's step holds meanwhile. */
typedef struct {
    const sumac_newton *newton;
    double small_change; /* as good as a central difference gets */
} scale_search;

typedef struct {
    double typical, change;
} scale_trial;

sumac_status newton_measure_mesh(sumac_newton *newton)
{
    const sumac_operator *jacobian = newton->jacobian;
    sumac_mesh_info info = {.size = sizeof info};
    sumac_status status = sumac_mesh_get_info(jacobian->output->spaces[0]->mesh, &info);
    double ends[2][3];
    for (int a = 0; a < 3; a++) {
        ends[0][a] = info.cells ? -info.lower[a] : -INFINITY;
        ends[1][a] = info.cells ? info.upper[a] : -INFINITY;
    }
    for (int k = 0; k < 2; k++) status = comm_reduce(operator_comm(jacobian), status, true, ends[k], 3);
    for (int a = 0; a < 3; a++) newton->length = fmax(newton->length, ends[0][a] + ends[1][a]);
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
    for (int t = 0; t < search->newton->jacobian->n_terms; t++) {
        term_mode *mode = &search->newton->jacobian->terms[t].term->mode;
        if (!mode->state) continue;
        mode->typical = typical;
        mode->typical_gradient = typical / search->newton->length;
    }
}

/* The sum of magnitudes makes little of the few points that lie within a step of a kink. */
static sumac_status measure_change(const scale_search *search, scale_trial *tried)
{
    sumac_status status = SUMAC_OK;
    sumac_vector *const products[] = {search->newton->trial, search->newton->trial_f};
    double size = 0, change = 0;
    for (int k = 0; k < 2 && !status; k++) {
        set_typical(search, k ? tried->typical / 3 : tried->typical);
        status = sumac_operator_apply(search->newton->jacobian, search->newton->step, products[k]);
    }
    if (!status) status = sumac_vector_norm(products[0], SUMAC_NORM_1, &size);
    if (!status) status = sumac_vector_update(-1, products[0], 1, products[1]);
    if (!status) status = sumac_vector_norm(products[1], SUMAC_NORM_1, &change);
    tried->change = isfinite(change / size) ? change / size : INFINITY;
    return status;
}

/* A physics that adds 1 to a tiny strain loses a step of that size altogether, and so shows no change. A
 * typical of 1 is therefore preferred while it is as good as any, and 1 does not swallow the strain itself.
 */
static sumac_status choose_start(const scale_search *search, double size, scale_trial *start)
{
    const double unit = unit_typical(search->newton->jacobian, search->newton->length);
    const double epsilon = precision_epsilon(search->newton->system.precision);
    const bool has_size = isnormal(size),
               tries_unit = !has_size || (size < unit && size > pow(epsilon, 0.75) * unit);
    *start = (scale_trial){unit, INFINITY};
    const sumac_status status = tries_unit ? measure_change(search, start) : SUMAC_OK;
    if (status || !has_size || start->change <= search->small_change) return status;
    start->typical = size;
    return measure_change(search, start);
}

/* Leaps until the derivative is of use. It leaves `best` alone if that never happens. */
static sumac_status leap(const scale_search *search, double factor, scale_trial *best)
{
    sumac_status status = SUMAC_OK;
    scale_trial tried = *best;
    for (int k = 0; k < MOST_MOVES && !status && best->change > useless_change; k++) {
        tried.typical *= factor;
        status = measure_change(search, &tried);
        if (tried.change <= useless_change) *best = tried;
    }
    return status;
}

/* Walks while that halves the change. */
static sumac_status walk(const scale_search *search, double factor, scale_trial *best)
{
    sumac_status status = SUMAC_OK;
    for (int k = 0; k < MOST_MOVES && !status && best->change > search->small_change; k++) {
        scale_trial tried = {.typical = best->typical * factor};
        status = measure_change(search, &tried);
        if (!(tried.change < best->change / 2)) break;
        *best = tried;
    }
    return status;
}

/* Shorter steps come first, since a physics that saturates looks linear again to a very long one. */
sumac_status newton_linearize(newton_run *run, double size)
{
    const sumac_newton *newton = run->newton;
    if (!newton->chooses_typical) return SUMAC_OK;
    const scale_search search = {newton, 30 * pow(precision_epsilon(newton->system.precision), 2.0 / 3)};
    scale_trial best = {0};
    double largest = 0;
    sumac_status status = sumac_vector_norm(newton->u, SUMAC_NORM_MAX, &largest);
    if (!status) status = system_noise(&newton->system, 0, newton->step);
    if (!status) status = choose_start(&search, fmax(size, largest), &best);
    if (!status) status = leap(&search, 0x1p-10, &best);
    if (!status) status = leap(&search, 0x1p10, &best);
    const double start = best.typical;
    if (!status) status = walk(&search, 0x1p-4, &best);
    if (!status && best.typical == start) status = walk(&search, 0x1p4, &best);
    set_typical(&search, best.typical);
    return status;
}
