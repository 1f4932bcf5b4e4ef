#include "precondition/level.h"

#include "precondition/tensor/prolongation.h"
#include "space/coarser.h"
#include "space/constraints.h"

/* It owns all three. The spaces of a term's read-only fields are NULL where they are the level's own. */
typedef struct {
    sumac_space *space;
    sumac_constraints *fixed;
    sumac_space *(*field_spaces)[PHYSICS_MAX_FIELDS]; /* [n_terms] */
} level_spaces;

static bool is_coarser(const sumac_operator *fine, level_step step)
{
    return step.halves_degree || step.mesh != fine->output->spaces[0]->mesh;
}

static sumac_status make_space(const sumac_space *fine, level_step step, sumac_space **space)
{
    if (step.mesh != fine->mesh) return space_create_on_coarser_mesh(fine, step.mesh, space);
    if (step.halves_degree && fine->degree > 1) return space_create_of_half_degree(fine, space);
    *space = space_retain(fine);
    return SUMAC_OK;
}

/* Sets `complete` if each space could be made. */
static sumac_status make_spaces(const sumac_operator *fine, level_step step, level_spaces *out,
                                bool *complete)
{
    const sumac_space *own = fine->output->spaces[0];
    sumac_status status = ALLOCATE(out->field_spaces, fine->n_terms);
    if (!status) status = make_space(own, step, &out->space);
    *complete = out->space != NULL;
    for (int t = 0; t < fine->n_terms; t++) {
        const operator_form *form = fine->terms[t].term->form;
        for (int f = 0; f < form_count(form, ROLE_FIELD) && !status && *complete; f++) {
            if (form->read_only[f].spaces[0] == own) continue;
            status = make_space(form->read_only[f].spaces[0], step, &out->field_spaces[t][f]);
            *complete = out->field_spaces[t][f] != NULL;
        }
    }
    return status;
}

static sumac_status fix_unknowns(const sumac_operator *fine, level_step step, level_spaces *out)
{
    const vector_layout *layout = fine->output;
    sumac_index *unknowns = NULL, count = layout->n_fixed;
    sumac_status status = sumac_constraints_create(out->space, &out->fixed);
    if (!status && layout_has_fixed(layout) && is_coarser(fine, step))
        status = transfer_list_fixed(layout, out->space, &unknowns, &count);
    if (!status)
        status = sumac_constraints_fix_unknowns(out->fixed, count, unknowns ? unknowns : layout->fixed, NULL);
    free(unknowns);
    return status;
}

static sumac_status make_form(const operator_form *fine, const level_spaces *spaces, int term, bool coarser,
                              sumac_precision precision, operator_form **form)
{
    sumac_field fields[PHYSICS_MAX_FIELDS];
    sumac_operator_options options = {.constraints = spaces->fixed,
                                      .quadrature = coarser ? SUMAC_GAUSS : fine->quadrature,
                                      .points = coarser ? 0 : fine->regions->points.n,
                                      .precision = precision,
                                      .domain = fine->on_faces ? SUMAC_ON_FACES : SUMAC_ON_CELLS,
                                      .tag = fine->tag,
                                      .fields = fields};
    for (int f = 0; f < form_count(fine, ROLE_FIELD); f++)
        if (spaces->field_spaces[term][f])
            fields[options.n_fields++] = (sumac_field){fine->source.declaration.items[ROLE_FIELD][f].name,
                                                       spaces->field_spaces[term][f], NULL};
    return form_create(fine->device, spaces->space, &fine->source.physics, &options, form);
}

static sumac_status add_term(const sumac_operator *fine, int t, level_step step, const level_spaces *spaces,
                             sumac_operator *level)
{
    term_mode mode = fine->terms[t].term->mode;
    sumac_vector *state = NULL;
    operator_form *form = NULL;
    operator_term *term = NULL;
    sumac_status status =
        make_form(fine->terms[t].term->form, spaces, t, is_coarser(fine, step), step.precision, &form);
    if (!status && mode.state)
        status = sumac_vector_create(fine->device, spaces->space->n_unknowns, step.precision, &state);
    mode.state = state;
    if (!status) status = term_create(form, mode, &term);
    if (!status) status = operator_add_term(level, term, fine->terms[t].weight);
    sumac_vector_destroy(state);
    form_release(form);
    return status;
}

static void free_spaces(level_spaces *spaces, int n_terms)
{
    for (int t = 0; t < n_terms && spaces->field_spaces; t++)
        for (int f = 0; f < PHYSICS_MAX_FIELDS; f++) sumac_space_destroy(spaces->field_spaces[t][f]);
    free((void *)spaces->field_spaces);
    sumac_constraints_destroy(spaces->fixed);
    sumac_space_destroy(spaces->space);
}

sumac_status operator_create_level(const sumac_operator *fine, level_step step, sumac_operator **level)
{
    level_spaces spaces = {0};
    sumac_operator *made = NULL;
    bool wanted = false;
    sumac_status status = make_spaces(fine, step, &spaces, &wanted);
    if (!status && wanted) status = fix_unknowns(fine, step, &spaces);
    int64_t n_free = !status && wanted ? spaces.space->n_unknowns - spaces.fixed->fixed.count : 0;
    status = comm_count(operator_comm(fine), status, n_free, NULL, &n_free);
    wanted = !status && wanted && (!is_coarser(fine, step) || n_free > 0);
    if (wanted) status = operator_start(fine->n_terms, SUMAC_FIXED_ONE, &made);
    for (int t = 0; t < fine->n_terms && wanted && !status; t++)
        status = add_term(fine, t, step, &spaces, made);
    free_spaces(&spaces, fine->n_terms);
    return operator_finish(operator_comm(fine), status, made, level);
}
