/* Refusing a problem that has no solution, or more than one. */
#include <math.h>

#include "core/text.h"
#include "operator/operator.h"
#include "solve/solver.h"

enum {
    ROUNDINGS = 16 /* that an entry of a right-hand side has been through */
};

static void append_point(text_buffer *text, int dim, const double *x, double sign)
{
    for (int a = 0; a < dim; a++) text_append(text, "%s%.6g", a ? ", " : "(", sign * x[a] + 0.0);
    text_append(text, ")");
}

/* Names a body by the box around its unknowns, or in a matrix by its first and last row. */
static sumac_status append_place(const linear_system *system, const labeling *bodies, sumac_index body,
                                 text_buffer *text)
{
    double *positions = NULL;
    bounding_box *boxes = NULL;
    const sumac_status status = bodies_measure(system, bodies, NULL, &positions, &boxes);
    if (!status && system->op) {
        text_append(text, " from ");
        append_point(text, system_dim(system), boxes[body].minus_lower, -1);
        text_append(text, " to ");
        append_point(text, system_dim(system), boxes[body].upper, 1);
    } else if (!status) {
        text_append(text, " of connected unknowns in rows %.0f to %.0f", 0.0 - boxes[body].minus_lower[0],
                    boxes[body].upper[0]);
    }
    free(positions);
    free(boxes);
    return status;
}

static sumac_status append_body(const linear_system *system, const labeling *bodies, sumac_index body,
                                text_buffer *text)
{
    text_append(text, "the body");
    const sumac_status status = append_place(system, bodies, body, text);
    if (bodies->count > 1) text_append(text, ", one of %d separate bodies", (int)bodies->count);
    return status;
}

/* Names the field and the component, as far as the operator has several. */
static void append_group(const linear_system *system, const motion_group *group, text_buffer *text)
{
    if (!system->op) return;
    const vector_layout *layout = system->op->output;
    if (group->components < layout->spaces[group->field]->components)
        text_append(text, " in component %d", group->first_component);
    if (layout->n_fields > 1)
        text_append(text, " in the field '%s'",
                    system->op->terms[0].term->form->source.declaration.items[ROLE_TRIAL][group->field].name);
}

static void append_motions(const loose_body *loose, text_buffer *text)
{
    static const char *const directions[] = {"one direction", "two directions", "three directions"};
    static const char *const axes[] = {"an axis", "two axes", "three axes"};
    if (loose->shifts) text_append(text, "to move in %s", directions[loose->shifts - 1]);
    if (loose->rotations)
        text_append(text, "%sto rotate about %s", loose->shifts ? " and " : "", axes[loose->rotations - 1]);
}

static sumac_status describe_loose(const linear_system *system, const null_space *modes, text_buffer *text)
{
    const loose_body *loose = &modes->loose;
    text_append(text, "within rounding nothing holds ");
    const sumac_status status = append_body(system, &modes->bodies, loose->body, text);
    const bool is_constant = loose->group.motions == 1;
    text_append(text, is_constant ? ": it has no fixed unknown" : ": too little of it is fixed");
    append_group(system, &loose->group, text);
    text_append(text,
                is_constant ? ", so any constant can be added there" : ", so as a rigid body it is free ");
    if (!is_constant) append_motions(loose, text);
    text_append(text,
                ". Fix more of it or, to solve it as a pure Neumann problem whose loads balance, choose the "
                "option up_to_constant");
    return status;
}

static sumac_status describe_hinged(const linear_system *system, const null_space *modes, text_buffer *text)
{
    text_append(text, "nothing holds the piece");
    const sumac_status status = append_place(system, &modes->interiors, modes->hinged.body, text);
    text_append(
        text,
        ": it is connected to the rest only at a point or along a line, so as a rigid body it is free ");
    append_motions(&modes->hinged, text);
    text_append(text, ". Join it along a face, or fix more of it");
    return status;
}

static sumac_status refuse(sumac_status status, const char *verdict, text_buffer *text)
{
    if (!status) status = text->status;
    if (!status) status = FAIL(SUMAC_ERROR_SOLVE, "the problem has %s, since %s", verdict, text->chars);
    text_free(text);
    return status;
}

sumac_status ill_posed_check_modes(const linear_system *system, const null_space *modes, bool up_to_constant)
{
    text_buffer text = {0};
    if (loose_body_exists(&modes->loose) && !up_to_constant)
        return refuse(describe_loose(system, modes, &text), "no unique solution", &text);
    if (loose_body_exists(&modes->hinged))
        return refuse(describe_hinged(system, modes, &text), "no unique solution", &text);
    return SUMAC_OK;
}

static sumac_status refuse_imbalance(const linear_system *system, const null_space *modes, imbalance found)
{
    const motion_group *group = &modes->vectors[found.vector].group;
    text_buffer text = {0};
    text_append(&text, "the %s do not balance on ",
                group->motions > 1 ? "forces or their moments" : "sources");
    const sumac_status status = append_body(system, &modes->bodies, found.body, &text);
    text_append(&text, ". Within rounding nothing holds it");
    append_group(system, group, &text);
    text_append(
        &text,
        ", and in such a pure Neumann problem sources and fluxes must sum to zero, but %.3g%% of them is "
        "left over. Balance them or fix unknowns; the option imbalance drops a small rest",
        100 * found.share);
    return refuse(status, "no solution", &text);
}

/* The right-hand side of a Jacobian is a residual, whose rounding errors go with its state and not with
 * itself. */
static sumac_status rounding_of_residual(const linear_system *system, const null_space *modes, double *size)
{
    const sumac_vector *state = NULL;
    double gain = 0, norm = 0;
    for (int k = 0; system->op && k < system->op->n_terms && !state; k++)
        state = system->op->terms[k].term->mode.state;
    for (int64_t k = 0; k < modes->n_vectors; k++) gain = fmax(gain, modes->vectors[k].verdict.largest_bound);
    const sumac_status status = state ? sumac_vector_norm(state, SUMAC_NORM_2, &norm) : SUMAC_OK;
    *size = ROUNDINGS * sqrt(precision_epsilon(system->precision)) * gain * norm;
    return status;
}

sumac_status ill_posed_check_balance(const linear_system *system, const null_space *modes,
                                     const sumac_vector *b, double tolerance, double allowed, double *share)
{
    double norm = 0, rounding = 0;
    imbalance found = {0};
    sumac_status status = sumac_vector_norm(b, SUMAC_NORM_2, &norm);
    if (!status) status = rounding_of_residual(system, modes, &rounding);
    const double negligible = norm * fmax(tolerance / 10, ROUNDINGS * precision_epsilon(system->precision));
    if (!status) status = null_space_imbalance(modes, b, fmax(negligible, rounding), &found);
    *share = found.share;
    return !status && found.share > allowed ? refuse_imbalance(system, modes, found) : status;
}
