/* Running a job on a term: every job walks the same list of loops. */
#include "operator/promises/promises.h"
#include "operator/term.h"

static bool stores_outputs(const operator_term *term, const term_job *job)
{
    return job->kind == JOB_APPLY && (job->reads & READ_FREE) && !term->mode.transposed && !term->mode.state;
}

sumac_status term_check(const operator_term *term, const term_job *job)
{
    const operator_form *form = term->form;
    sumac_status status = promises_verdict(form);
    if (!status && term->mode.state)
        status =
            vector_check(term->mode.state, "the state", form->device, form->precision, form->trial.length);
    for (int k = 0; k < form_count(form, ROLE_FIELD) && !status; k++) {
        const char *name = form_name(form, ROLE_FIELD, k);
        if (!form->fields[k])
            return FAIL(SUMAC_ERROR_ARGUMENT,
                        "the field '%s' has no unknowns yet: call sumac_operator_set_field", name);
        status =
            vector_check(form->fields[k], name, form->device, form->precision, form->read_only[k].length);
    }
    for (int k = 0; k < form_count(form, ROLE_PARAMETER) && !status; k++)
        status = form_check_data(form, &form->parameters[k], form_name(form, ROLE_PARAMETER, k));
    for (int k = 0; k < form_count(form, ROLE_OUTPUT) && stores_outputs(term, job) && !status; k++)
        status = form_check_data(form, &form->outputs[k], form_name(form, ROLE_OUTPUT, k));
    return status;
}

/* The array that the job reads as one of the kernels' sources; NULL if there is none. */
static const void *source_data(const operator_term *term, const term_job *job, int source)
{
    if (source == SOURCE_X) return job->x;
    const sumac_vector *vector =
        source == SOURCE_STATE ? term->mode.state : term->form->fields[source - SOURCE_FIELDS];
    return vector ? vector->data : NULL;
}

/* Diagonals and matrices do not depend on x. */
static int first_source(const term_job *job)
{
    return job->kind == JOB_APPLY || job->kind == JOB_INTEGRALS ? SOURCE_X : SOURCE_STATE;
}

static void bind_data(const cell_loop *loop, const form_data *data, cell_binding *binding, int *reads_rows)
{
    const data_layout layout = form_data_layout(loop->form, loop->region, data);
    if (!layout.vector) return;
    *binding = (cell_binding){.data = vector_range(layout.vector, layout.start, layout.length).data,
                              .row_step = (int32_t)layout.row_step,
                              .instance_step = data->by_instance ? data->size * layout.points : 0,
                              .entry_step = layout.points,
                              .point_step = data->varies == VARIES_BY_POINT};
    *reads_rows |= layout.row_step != 0;
}

/* A loop of the border has halos in place of the caller's vectors. */
static cell_arguments arguments_of(const operator_term *term, const cell_loop *loop, const term_job *job)
{
    const operator_form *form = term->form;
    const term_mode *mode = &term->mode;
    const term_border *border = loop->stage == STAGE_BORDER ? term->border : NULL;
    cell_arguments args = {.job = job->kind,
                           .alpha = job->alpha,
                           .beta = border ? 0 : job->beta,
                           .y = border ? border->sums.entries.data : job->y,
                           .y_length = (uint32_t)loop->layouts->list[0]->length,
                           .typical = mode->typical,
                           .typical_gradient =
                               mode->typical_gradient > 0 ? mode->typical_gradient : mode->typical};
    for (int source = 0; source < SOURCE_COUNT; source++) {
        if (term->layouts.of_source[source] < 0) continue;
        const void *data = border && source >= first_source(job) ? border->reads[source].entries.data
                                                                 : source_data(term, job, source);
        args.sources[source] = loop_source(loop, source, data, source == SOURCE_X ? job->reads : READ_ALL);
    }
    for (int k = 0; k < form_count(form, ROLE_PARAMETER); k++)
        bind_data(loop, &form->parameters[k], &args.parameters[k], &args.reads_rows);
    for (int k = 0; k < form_count(form, ROLE_OUTPUT) && stores_outputs(term, job); k++)
        bind_data(loop, &form->outputs[k], &args.outputs[k], &args.reads_rows);
    return args;
}

static sumac_status visit_stage(operator_term *term, sumac_status status, loop_stage stage,
                                const term_job *job, loop_visitor *visit, void *context)
{
    for (cell_loop *loop = term->loops; loop < term->loops + term->n_loops && !status; loop++) {
        if (loop->stage != stage) continue;
        cell_arguments args = arguments_of(term, loop, job);
        status = visit(loop, &args, context);
    }
    return status;
}

/* Once the ranks have agreed to start, each makes every exchange, or its neighbours would wait for ever. */
static sumac_status walk_stages(operator_term *term, sumac_status status, const term_job *job,
                                loop_visitor *visit, void *context)
{
    term_border *border = term->border;
    sumac_device *device = term->form->device;
    if (!border) return visit_stage(term, status, STAGE_LATE, job, visit, context);

    for (int source = first_source(job); source < SOURCE_COUNT; source++)
        status = halo_start(&border->reads[source], status, source_data(term, job, source));
    status = visit_stage(term, status, STAGE_EARLY, job, visit, context);
    status = halo_wait(device, status);
    for (int source = first_source(job); source < SOURCE_COUNT; source++)
        status = halo_finish(&border->reads[source], status, NULL);

    status = visit_stage(term, status, STAGE_BORDER, job, visit, context);

    const bool writes_y = job->kind == JOB_APPLY || job->kind == JOB_DIAGONAL;
    if (writes_y) status = halo_start(&border->sums, status, NULL);
    status = visit_stage(term, status, STAGE_LATE, job, visit, context);
    return writes_y ? halo_finish(&border->sums, halo_wait(device, status), job->y) : status;
}

sumac_status term_walk(operator_term *term, const term_job *job, loop_visitor *visit, void *context)
{
    const sumac_status status = comm_agree(form_comm(term->form), SUMAC_OK);
    return status ? status : walk_stages(term, status, job, visit, context);
}

static sumac_status write_loop(cell_loop *loop, cell_arguments *args, void *context)
{
    const term_job *job = context;
    if (!loop->completes) return loop_write(loop, args, KEEP_UNWRITTEN);
    return loop_write(loop, args, loop->stage == STAGE_BORDER ? (unwritten_entries){0} : job->unwritten);
}

sumac_status term_write(operator_term *term, term_job job)
{
    const operator_form *form = term->form;
    sumac_status status = comm_agree(form_comm(form), SUMAC_OK);
    if (status) return status;
    /* A back end may scale all of y by beta in each loop, so several loops get a y that is already scaled. */
    if (job.beta != 0 && job.beta != 1 && (term->border || term->n_loops > 1)) {
        sumac_vector y = vector_view(form->device, job.y, term_output(term)->length, form->precision);
        status = sumac_vector_scale(&y, job.beta);
        job.unwritten.fixed_from_y /= job.beta;
        job.unwritten.others_from_y /= job.beta;
        job.beta = 1;
    }
    return walk_stages(term, status, &job, write_loop, &job);
}
