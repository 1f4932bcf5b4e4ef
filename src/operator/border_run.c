#include "operator/border.h"

/* Diagonals and matrices do not depend on x. */
static int first_source(const cell_arguments *args)
{
    return args->job == JOB_APPLY || args->job == JOB_INTEGRALS ? SOURCE_X : SOURCE_STATE;
}

static sumac_status start_reads(term_border *border, const cell_arguments *args)
{
    sumac_status status = SUMAC_OK;
    for (int source = first_source(args); source < SOURCE_COUNT; source++)
        status = halo_start(&border->reads[source], status, args->sources[source].data);
    return status;
}

static sumac_status finish_reads(term_border *border, sumac_status status, read_entries reads,
                                 cell_arguments *args)
{
    status = halo_wait(border->cells.form->device, status);
    for (int source = first_source(args); source < SOURCE_COUNT; source++) {
        vector_halo *halo = &border->reads[source];
        status = halo_finish(halo, status, NULL);
        if (halo->device)
            args->sources[source] = term_source(&border->cells, source, halo->entries.data,
                                                source == SOURCE_X ? reads : READ_ALL);
    }
    args->y = border->sums.entries.data;
    args->y_length = (uint32_t)border->sums.length;
    args->beta = 0;
    return status;
}

sumac_status border_fetch(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args)
{
    status = comm_agree(form_comm(term->form), status);
    return status ? status : finish_reads(term->border, start_reads(term->border, args), reads, args);
}

static sumac_status run_cells(operator_term *term, sumac_status status, cell_arguments args,
                              unwritten_entries rest)
{
    return status || !term->kernels.backend ? status : term_write_cells(term, &args, rest);
}

/* A back end may scale all of y in each run, and here there are two. */
static sumac_status apply_beta(const operator_form *form, cell_arguments *args, unwritten_entries *rest)
{
    const double beta = args->beta;
    if (beta == 0 || beta == 1) return SUMAC_OK;
    sumac_vector y = vector_view(form->device, args->y, args->y_length, form->precision);
    rest->fixed_from_y /= beta;
    rest->others_from_y /= beta;
    args->beta = 1;
    return sumac_vector_scale(&y, beta);
}

sumac_status border_write(operator_term *term, sumac_status status, read_entries reads, cell_arguments *args,
                          unwritten_entries rest)
{
    term_border *border = term->border;
    status = comm_agree(form_comm(term->form), status);
    if (status) return status;
    cell_arguments in_halos = *args;

    status = start_reads(border, args);
    if (!status) status = apply_beta(term->form, args, &rest);
    status =
        run_cells(&border->early, status, *args, (unwritten_entries){.fixed_from_y = 1, .others_from_y = 1});
    status = finish_reads(border, status, reads, &in_halos);

    status = run_cells(&border->cells, status, in_halos, (unwritten_entries){0});

    status = halo_start(&border->sums, status, NULL);
    status = run_cells(term, status, *args, rest);
    return halo_finish(&border->sums, halo_wait(term->form->device, status), args->y);
}
