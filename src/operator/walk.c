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
        const int place = loop->layouts->of_source[source];
        if (place < 0) continue;
        const vector_layout *layout = loop->layouts->list[place];
        const read_entries reads = source == SOURCE_X ? job->reads : READ_ALL;
        const bool in_halo = border && source >= first_source(job);
        args.sources[source] = (cell_source){.data = in_halo ? border->reads[source].entries.data
                                                             : source_data(term, job, source),
                                             .fixed = loop->setup.fixed[place],
                                             .n_free = reads & READ_FREE ? (uint32_t)layout->length : 0,
                                             .first_fixed = (uint32_t)layout->length,
                                             .n_fixed = reads & READ_FIXED ? (uint32_t)layout->n_fixed : 0};
    }
    for (int k = 0; k < form_count(form, ROLE_PARAMETER); k++)
        bind_data(loop, &form->parameters[k], &args.parameters[k], &args.reads_rows);
    for (int k = 0; k < form_count(form, ROLE_OUTPUT) && stores_outputs(term, job); k++)
        bind_data(loop, &form->outputs[k], &args.outputs[k], &args.reads_rows);
    return args;
}

static sumac_status write_loop(cell_loop *loop, cell_arguments *args, unwritten_entries unwritten)
{
    if (loop->stage == STAGE_BORDER) unwritten = (unwritten_entries){0};
    if (!loop->completes) unwritten = KEEP_UNWRITTEN;
    const bool keeps_fixed = unwritten.from_x == 0 && unwritten.fixed_from_y == 1;
    unwritten.y = args->y;
    unwritten.entries = loop->setup.fixed[0];
    unwritten.n_fixed = loop->layouts->list[0]->n_fixed;
    unwritten.n_entries = loop->setup.n_unwritten;
    if (unwritten.others_from_y == 1) unwritten.n_entries = keeps_fixed ? 0 : unwritten.n_fixed;
    return kernels_run(&loop->kernels, &loop->setup.schedule, &loop->setup.arrays, args, &unwritten);
}

static sumac_status run_stage(operator_term *term, sumac_status status, loop_stage stage, const term_job *job)
{
    for (cell_loop *loop = term->loops; loop < term->loops + term->n_loops && !status; loop++) {
        if (loop->stage != stage) continue;
        cell_arguments args = arguments_of(term, loop, job);
        status =
            job->collect ? job->collect(loop, &args, job->context) : write_loop(loop, &args, job->unwritten);
    }
    return status;
}

/* A back end may scale all of y by beta in each loop, so several loops need a y that is already scaled. */
static sumac_status scale_y(const operator_term *term, term_job *job)
{
    const double beta = job->beta;
    if (beta == 0 || beta == 1 || (!term->border && term->n_loops == 1)) return SUMAC_OK;
    sumac_vector y =
        vector_view(term->form->device, job->y, term_output(term)->length, term->form->precision);
    job->unwritten.fixed_from_y /= beta;
    job->unwritten.others_from_y /= beta;
    job->beta = 1;
    return sumac_vector_scale(&y, beta);
}

/* Once the ranks have agreed to start, each makes every exchange, or its neighbours would wait for ever. */
sumac_status term_run(operator_term *term, term_job job)
{
    term_border *border = term->border;
    sumac_device *device = term->form->device;
    sumac_status status = comm_agree(form_comm(term->form), SUMAC_OK);
    if (status) return status;
    status = scale_y(term, &job);
    if (!border) return run_stage(term, status, STAGE_LATE, &job);

    for (int source = first_source(&job); source < SOURCE_COUNT; source++)
        status = halo_start(&border->reads[source], status, source_data(term, &job, source));
    status = run_stage(term, status, STAGE_EARLY, &job);
    status = halo_wait(device, status);
    for (int source = first_source(&job); source < SOURCE_COUNT; source++)
        status = halo_finish(&border->reads[source], status, NULL);

    status = run_stage(term, status, STAGE_BORDER, &job);

    if (!job.collect) status = halo_start(&border->sums, status, NULL);
    status = run_stage(term, status, STAGE_LATE, &job);
    return job.collect ? status : halo_finish(&border->sums, halo_wait(device, status), job.y);
}
