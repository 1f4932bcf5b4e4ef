#include "operator/term.h"

#include "operator/border.h"
#include "operator/promises/promises.h"

/* Returns the layout's place in the map. Read-only fields read fixed unknowns too, so any constraints will
 * do. */
static int add_layout(operator_term *term, const vector_layout *layout, bool any_constraints)
{
    for (int l = 0; l < term->n_layouts; l++)
        if (any_constraints ? layout_same_spaces(term->layouts[l], layout)
                            : layout_equal(term->layouts[l], layout))
            return l;
    term->layouts[term->n_layouts] = layout;
    return term->n_layouts++;
}

/* Where a layout starts in a cell's record of the map. */
static int layout_start(const operator_term *term, int layout)
{
    int start = 0;
    for (int l = 0; l < layout; l++) start += term->layouts[l]->dofs_per_cell;
    return start;
}

static void describe_fields(const operator_term *term, int layout, plan_field *fields)
{
    int map = layout_start(term, layout);
    for (int b = 0; b < term->layouts[layout]->n_blocks; b++) {
        const sumac_space *space = term->layouts[layout]->spaces[b];
        fields[b] = (plan_field){space->degree, space->components, map};
        map += space->components * space->nodes_per_cell;
    }
}

sumac_status term_plan(operator_term *term)
{
    const operator_form *form = term->form;
    term->kernels = (cell_kernels){.device = form->device,
                                   .precision = form->precision,
                                   .physics = &form->source,
                                   .ranks = comm_size(form_comm(form))};
    const bool transposed = term->mode.transposed;
    plan_request request = {.declaration = &form->source.declaration,
                            .dim = form->domain.mesh->dim,
                            .points = form->points,
                            .lobatto = form->quadrature == SUMAC_LOBATTO,
                            .face = form->domain.faces != NULL,
                            .transposed = transposed,
                            .difference = term->mode.state != NULL,
                            .instances = form->instances};
    add_layout(term, term_output(term), false);
    const int input = add_layout(term, term_input(term), false);
    term->source_layouts[SOURCE_X] = input;
    term->source_layouts[SOURCE_STATE] = transposed ? 0 : input;
    describe_fields(term, transposed ? 0 : input, request.trial);
    describe_fields(term, transposed ? input : 0, request.test);
    for (int f = 0; f < form_count(form, ROLE_FIELD); f++) {
        term->source_layouts[SOURCE_FIELDS + f] = add_layout(term, &form->read_only[f], true);
        describe_fields(term, term->source_layouts[SOURCE_FIELDS + f], &request.read_only[f]);
    }
    request.map_size = layout_start(term, term->n_layouts);
    return plan_create(&request, &term->kernels.plan);
}

static sumac_status create_setup(operator_term *term, const cell_domain *domain, setup_sequence sequence)
{
    const operator_form *form = term->form;
    const physics_declaration *declaration = &form->source.declaration;
    const bool stored = form->geometry == SUMAC_GEOMETRY_STORED || form->domain.faces;
    setup_request request = {.device = form->device,
                             .domain = domain,
                             .sequence = sequence,
                             .points = form->points,
                             .precision = form->precision,
                             .packing = term->kernels.packing,
                             .n_layouts = term->n_layouts,
                             .masks = form->masks,
                             .least_storage = stored                  ? GEOMETRY_STORED
                                              : declaration->position ? GEOMETRY_MULTILINEAR
                                                                      : GEOMETRY_AFFINE,
                             .inverse_kind = term->kernels.plan.plan.inverse_kind,
                             .position = declaration->position,
                             .normal = declaration->normal,
                             .tags = declaration->tag};
    for (int l = 0; l < term->n_layouts; l++) request.layouts[l] = term->layouts[l];
    return setup_create(&request, &term->setup);
}

sumac_status term_set_up(operator_term *term, const cell_domain *domain, setup_sequence sequence)
{
    sumac_status status = kernels_choose(&term->kernels, domain->n_active);
    if (!status) status = create_setup(term, domain, sequence);
    return status ? status : kernels_prepare(&term->kernels, &term->setup.schedule);
}

sumac_status term_create(operator_form *form, term_mode mode, operator_term **out)
{
    operator_term *term = NULL;
    sumac_status status = ALLOCATE(term, 1);
    if (status) return status;
    term->form = form_retain(form);
    term->mode = mode;
    if (mode.state) vector_retain(mode.state);
    status = term_plan(term);
    if (!status)
        status =
            form_comm(form) ? border_create(term) : term_set_up(term, &form->domain, (setup_sequence){0});
    if (status)
        term_release(term);
    else
        *out = term;
    return status;
}

operator_term *term_retain(operator_term *term)
{
    owners_add(&term->owners);
    return term;
}

void term_release(operator_term *term)
{
    if (!term || !owners_remove(&term->owners)) return;
    border_free(term->border);
    kernels_free(&term->kernels);
    setup_free(term->form->device, &term->setup);
    sumac_vector_destroy((sumac_vector *)term->mode.state);
    form_release(term->form);
    free(term);
}

cell_source term_source(const operator_term *term, int source, const void *data, read_entries reads)
{
    const int place = term->source_layouts[source];
    const vector_layout *layout = term->layouts[place];
    return (cell_source){.data = data,
                         .fixed = term->setup.fixed[place],
                         .n_free = reads & READ_FREE ? (uint32_t)layout->length : 0,
                         .first_fixed = (uint32_t)layout->length,
                         .n_fixed = reads & READ_FIXED ? (uint32_t)layout->n_fixed : 0};
}

static sumac_status bind_vector(const operator_term *term, int source, const sumac_vector *vector,
                                const char *name, cell_arguments *args)
{
    const operator_form *form = term->form;
    if (!vector)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the field '%s' has no unknowns yet: call sumac_operator_set_field",
                    name);
    args->sources[source] = term_source(term, source, vector->data, READ_ALL);
    return vector_check(vector, name, form->device, form->precision,
                        term->layouts[term->source_layouts[source]]->length);
}

static sumac_status bind_data(const operator_form *form, const form_data *data, const char *name,
                              cell_binding *binding)
{
    if (data->varies == VARIES_NOT) {
        *binding = (cell_binding){data->constant->data, 0, data->size, 1, 0};
        return SUMAC_OK;
    }
    if (!data->data) return SUMAC_OK;
    const int points = data->varies == VARIES_BY_POINT ? form_points(form) : 1;
    *binding = (cell_binding){.data = data->data->data,
                              .row_step = (data->by_instance ? form->instances : 1) * data->size * points,
                              .instance_step = data->by_instance ? data->size * points : 0,
                              .entry_step = points,
                              .point_step = data->varies == VARIES_BY_POINT};
    return vector_check(data->data, name, form->device, form->precision, form_data_length(form, data));
}

sumac_status term_arguments(const operator_term *term, int job, const void *x, read_entries reads,
                            cell_arguments *args)
{
    const operator_form *form = term->form;
    const physics_declaration *declaration = &form->source.declaration;
    *args = (cell_arguments){.job = job,
                             .typical = term->mode.typical,
                             .typical_gradient = term->mode.typical_gradient > 0 ? term->mode.typical_gradient
                                                                                 : term->mode.typical,
                             .y_length = (uint32_t)term_output(term)->length};
    args->sources[SOURCE_X] = term_source(term, SOURCE_X, x, reads);
    sumac_status status = promises_verdict(form);
    if (!status && term->mode.state)
        status = bind_vector(term, SOURCE_STATE, term->mode.state, "the state", args);
    for (int k = 0; k < form_count(form, ROLE_FIELD) && !status; k++)
        status = bind_vector(term, SOURCE_FIELDS + k, form->fields[k], declaration->items[ROLE_FIELD][k].name,
                             args);
    for (int k = 0; k < form_count(form, ROLE_PARAMETER) && !status; k++) {
        status = bind_data(form, &form->parameters[k], declaration->items[ROLE_PARAMETER][k].name,
                           &args->parameters[k]);
        args->reads_rows |= args->parameters[k].row_step != 0;
    }
    for (int k = 0;
         k < term->kernels.plan.plan.n_outputs && job == JOB_APPLY && (reads & READ_FREE) && !status; k++) {
        status =
            bind_data(form, &form->outputs[k], declaration->items[ROLE_OUTPUT][k].name, &args->outputs[k]);
        args->reads_rows |= args->outputs[k].row_step != 0;
    }
    return status;
}

sumac_status term_write_cells(operator_term *term, cell_arguments *args, unwritten_entries rest)
{
    const bool keeps_all = rest.from_x == 0 && rest.fixed_from_y == 1 && rest.others_from_y == 1;
    rest.entries = term->setup.fixed[0];
    rest.n_fixed = term->layouts[0]->n_fixed;
    rest.n_entries = keeps_all ? 0 : rest.others_from_y == 1 ? rest.n_fixed : term->setup.n_unwritten;
    rest.y = args->y;
    return kernels_run(&term->kernels, &term->setup, args, &rest);
}

sumac_status term_write(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args,
                        unwritten_entries rest)
{
    if (term->border) return border_write(term, status, reads, args, rest);
    return status ? status : term_write_cells(term, args, rest);
}

sumac_status term_collect(operator_term *term, cell_arguments *args, int64_t size, void *results)
{
    sumac_device *device = term->form->device;
    const int64_t slots = (int64_t)args->n_batches * term->setup.schedule.batch_cells;
    device_array array = {0};
    sumac_status status = device_allocate(
        device, size_product(slots, size * (int64_t)precision_size(term->form->precision)), &array);
    args->results = array.data;
    if (!status) status = kernels_run(&term->kernels, &term->setup, args, NULL);
    if (!status) status = device_download(device, results, array.data, array.bytes);
    device_free(device, &array);
    return status;
}
