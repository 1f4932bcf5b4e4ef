#include "precondition/level.h"

#include "precondition/prolongation.h"
#include "space/constraints.h"

static bool is_coarser(const sumac_operator *fine, level_step step)
{
    return step.halves_degree || step.mesh != fine->output->spaces[0]->mesh;
}

static sumac_status make_space(const sumac_space *fine, level_step step, sumac_space **space)
{
    if (step.mesh != fine->mesh || (step.halves_degree && fine->degree > 1))
        return space_create_coarser(fine, step.mesh, space);
    *space = space_retain(fine);
    return SUMAC_OK;
}

static sumac_status fix_unknowns(const sumac_operator *fine, level_step step, sumac_constraints *fixed)
{
    const vector_layout *layout = fine->output;
    return layout_has_fixed(layout) && is_coarser(fine, step)
               ? prolongation_fix_sources(layout, fixed)
               : sumac_constraints_fix_unknowns(fixed, layout->n_fixed, layout->fixed, NULL);
}

/* Read-only fields on other spaces get coarser ones too. The form stays NULL if one cannot be made. */
static sumac_status make_form(const operator_form *fine, level_step step, bool coarser,
                              sumac_constraints *fixed, operator_form **form)
{
    sumac_space *spaces[PHYSICS_MAX_FIELDS] = {0};
    sumac_field fields[PHYSICS_MAX_FIELDS];
    sumac_operator_options options = {.constraints = fixed,
                                      .quadrature = coarser ? SUMAC_GAUSS : fine->quadrature,
                                      .quadrature_degree = coarser ? 0 : fine->quadrature_degree,
                                      .precision = step.precision,
                                      .domain = fine->on_faces ? SUMAC_ON_FACES : SUMAC_ON_CELLS,
                                      .tag = fine->tag,
                                      .fields = fields};
    sumac_status status = SUMAC_OK;
    bool complete = true;
    for (int f = 0; f < form_count(fine, ROLE_FIELD) && !status && complete; f++) {
        if (fine->read_only[f].spaces[0] == fine->trial.spaces[0]) continue;
        status = make_space(fine->read_only[f].spaces[0], step, &spaces[f]);
        complete = spaces[f] != NULL;
        fields[options.n_fields++] =
            (sumac_field){fine->source.declaration.items[ROLE_FIELD][f].name, spaces[f], NULL};
    }
    if (!status && complete)
        status = form_create(fine->device, fixed->space, &fine->source.physics, &options, form);
    for (int f = 0; f < PHYSICS_MAX_FIELDS; f++) sumac_space_destroy(spaces[f]);
    return status;
}

/* Adds nothing if the term has no form on this level. */
static sumac_status add_term(const sumac_operator *fine, int t, level_step step, sumac_constraints *fixed,
                             sumac_operator *level)
{
    term_mode mode = fine->terms[t].term->mode;
    sumac_vector *state = NULL;
    operator_form *form = NULL;
    operator_term *term = NULL;
    sumac_status status = make_form(fine->terms[t].term->form, step, is_coarser(fine, step), fixed, &form);
    if (status || !form) return status;
    if (mode.state)
        status = sumac_vector_create(fine->device, fixed->space->n_unknowns, step.precision, &state);
    mode.state = state;
    if (!status) status = term_create(form, mode, &term);
    if (!status) status = operator_add_term(level, term, fine->terms[t].weight);
    sumac_vector_destroy(state);
    form_release(form);
    return status;
}

sumac_status operator_create_level(const sumac_operator *fine, level_step step, sumac_operator **level)
{
    sumac_space *space = NULL;
    sumac_constraints *fixed = NULL;
    sumac_operator *made = NULL;
    sumac_status status = make_space(fine->output->spaces[0], step, &space);
    if (!status && space) status = sumac_constraints_create(space, &fixed);
    if (!status && fixed) status = fix_unknowns(fine, step, fixed);
    int64_t n_free = !status && fixed ? space->n_unknowns - fixed->fixed.count : 0;
    status = comm_count(operator_comm(fine), status, n_free, NULL, &n_free);
    if (!status && fixed && (!is_coarser(fine, step) || n_free > 0))
        status = operator_start(fine->n_terms, SUMAC_FIXED_ONE, &made);
    for (int t = 0; t < fine->n_terms && made && !status; t++) {
        status = add_term(fine, t, step, fixed, made);
        if (made->n_terms > t) continue;
        sumac_operator_destroy(made);
        made = NULL;
    }
    sumac_constraints_destroy(fixed);
    sumac_space_destroy(space);
    return operator_finish(operator_comm(fine), status, made, level);
}

/* Makes `*vector` one of this length, and keeps it if it is. */
static sumac_status fit_vector(const operator_form *form, int64_t length, sumac_vector **vector)
{
    if (*vector && (*vector)->length == length) return SUMAC_OK;
    sumac_vector_destroy(*vector);
    return sumac_vector_create(form->device, length, form->precision, vector);
}

/* Data goes from one level to the next through the host. Starts zeroed, and owns its arrays. */
typedef struct {
    double *from, *to;
} host_copies;

static sumac_status copies_create(const sumac_vector *from, const sumac_vector *to, host_copies *out)
{
    sumac_status status = ALLOCATE(out->from, from->length);
    if (!status) status = ALLOCATE(out->to, to->length);
    return status ? status : sumac_vector_get_values(from, out->from, from->length);
}

static sumac_status copies_finish(sumac_status status, host_copies *copies, sumac_vector *to)
{
    if (!status) status = sumac_vector_set_values(to, copies->to, to->length);
    free(copies->from);
    free(copies->to);
    return status;
}

/* For forms on one mesh. On tensor cells an even degree of exactness has the same rule as the next odd one.
 */
static bool have_same_rules(const operator_form *a, const operator_form *b)
{
    return a->quadrature == b->quadrature &&
           (mesh_is_tensor(a->space->mesh) ? a->regions->quadrature.line.n == b->regions->quadrature.line.n
                                           : a->quadrature_degree == b->quadrature_degree);
}

static sumac_status carry_parameter(const operator_form *fine, int place, operator_form *coarse)
{
    const form_data *from = &fine->parameters[place];
    form_data *to = &coarse->parameters[place];
    to->varies = from->varies;
    to->by_instance = from->by_instance;
    if (from->varies == VARIES_NOT) return sumac_vector_copy_async(from->constant, to->constant);
    sumac_status status = fit_vector(coarse, form_data_length(coarse, to), &to->data);
    if (status) return status;
    if (fine->space->mesh == coarse->space->mesh &&
        (from->varies == VARIES_BY_CELL || have_same_rules(fine, coarse)))
        return sumac_vector_copy_async(from->data, to->data);
    host_copies copies = {0};
    status = copies_create(from->data, to->data, &copies);
    if (!status) status = average_onto_level(fine, from, copies.from, coarse, copies.to);
    return copies_finish(status, &copies, to->data);
}

static sumac_status carry_field(const sumac_space *fine, const sumac_vector *from, const sumac_space *coarse,
                                sumac_vector *to)
{
    if (fine == coarse) return sumac_vector_copy_async(from, to);
    host_copies copies = {0};
    sumac_status status = copies_create(from, to, &copies);
    if (!status)
        status = sumac_space_transfer(fine, copies.from, from->length, coarse, copies.to, to->length);
    return copies_finish(status, &copies, to);
}

static sumac_status carry_term(const operator_term *fine, operator_term *coarse)
{
    const operator_form *from = fine->form;
    operator_form *to = coarse->form;
    coarse->mode.typical = fine->mode.typical;
    coarse->mode.typical_gradient = fine->mode.typical_gradient;
    sumac_status status = term_check(fine, &(term_job){.kind = JOB_DIAGONAL});
    for (int p = 0; p < form_count(from, ROLE_PARAMETER) && !status; p++)
        status = carry_parameter(from, p, to);
    for (int f = 0; f < form_count(from, ROLE_FIELD) && !status; f++) {
        status = fit_vector(to, to->read_only[f].length, &to->fields[f]);
        if (!status)
            status = carry_field(from->read_only[f].spaces[0], from->fields[f], to->read_only[f].spaces[0],
                                 to->fields[f]);
    }
    if (!status && fine->mode.state)
        status = carry_field(from->trial.spaces[0], fine->mode.state, to->trial.spaces[0],
                             (sumac_vector *)coarse->mode.state);
    return status;
}

sumac_status operator_carry_data(const sumac_operator *fine, sumac_operator *level)
{
    sumac_status status = SUMAC_OK;
    for (int t = 0; t < fine->n_terms && !status; t++)
        status = carry_term(fine->terms[t].term, level->terms[t].term);
    return status;
}
