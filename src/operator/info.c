/* What an operator says of its setup. */
#include "core/options.h"
#include "operator/operator.h"

static void count_halo(const vector_halo *halo, sumac_operator_info *info)
{
    info->setup_copies += halo->lists.bytes > 0;
    info->setup_bytes += halo->lists.bytes;
    info->apply_bytes += halo->lists.bytes;
}

/* The bytes of the data that a loop reads or writes; 0 for a constant. */
static int64_t data_bytes(const cell_loop *loop, const form_data *data)
{
    const data_layout layout = form_data_layout(loop->form, loop->region, data);
    const int64_t numbers = layout.vector ? layout.row_step * loop->domain->n_active : 0;
    return numbers * (int64_t)precision_size(loop->form->precision);
}

/* A kernel reads the list of its cells' rows only to find their data. */
static int64_t loop_bytes(const operator_term *term, const cell_loop *loop)
{
    const operator_form *form = term->form;
    int64_t data = 0;
    for (int k = 0; k < form_count(form, ROLE_PARAMETER); k++) data += data_bytes(loop, &form->parameters[k]);
    for (int k = 0; k < loop->kernels.plan.point.n_outputs; k++) data += data_bytes(loop, &form->outputs[k]);
    const int64_t rows = schedule_positions(&loop->setup.schedule) * (int64_t)sizeof(int32_t);
    return loop->setup.bytes + (data ? data : -rows);
}

static int64_t bytes_of_vectors(const operator_term *term)
{
    const operator_form *form = term->form;
    int64_t entries = form->test.length + form->trial.length * (int64_t)(term->mode.state ? 2 : 1);
    for (int f = 0; f < form_count(form, ROLE_FIELD); f++) entries += form->read_only[f].length;
    return entries * (int64_t)precision_size(form->precision);
}

static void count_term(const operator_term *term, sumac_operator_info *info)
{
    for (int k = 0; k < term->n_loops; k++) {
        const cell_setup *setup = &term->loops[k].setup;
        info->colors += setup->schedule.n_colors;
        info->setup_copies += setup->copies;
        info->setup_bytes += setup->bytes;
        info->apply_bytes += loop_bytes(term, &term->loops[k]);
        info->affine_cells += setup->geometry_cells[GEOMETRY_AFFINE];
        info->multilinear_cells += setup->geometry_cells[GEOMETRY_MULTILINEAR];
        info->stored_cells += setup->geometry_cells[GEOMETRY_STORED];
        info->masked_cells += setup->masked_cells;
    }
    info->apply_bytes += bytes_of_vectors(term);
    if (!term->border) return;
    count_halo(&term->border->sums, info);
    for (int source = 0; source < SOURCE_COUNT; source++) count_halo(&term->border->reads[source], info);
}

/* 0 if the rows differ. */
static int points_per_row(const operator_form *form)
{
    int points = 0;
    for (const form_region *region = form->regions; region < form->regions + form->n_regions; region++) {
        if (points && region->domain.n_rows && region->quadrature.n_points != points) return 0;
        if (region->domain.n_rows) points = region->quadrature.n_points;
    }
    return points ? points : form->regions->quadrature.n_points;
}

sumac_status sumac_operator_get_info(const sumac_operator *op, sumac_operator_info *info)
{
    if (!op) return info_refuse(info, REQUIRE(op));
    const operator_term *first = op->terms[0].term;
    sumac_operator_info ours = {.device = op->device,
                                .precision = op->precision,
                                .linear = op->linear,
                                .rows = op->output->length,
                                .columns = op->input->length,
                                .data_rows = first->form->n_rows,
                                .points_per_cell = points_per_row(first->form),
                                .kernel = first->kernels};
    for (int k = 0; k < op->n_terms; k++) count_term(op->terms[k].term, &ours);
    return INFO_WRITE(info, ours);
}

sumac_status sumac_operator_get_colors(const sumac_operator *op, int32_t *colors, int64_t length)
{
    if (REQUIRE(op)) return SUMAC_ERROR_ARGUMENT;
    const operator_term *term = op->terms[0].term;
    const sumac_status status = space_check_array(colors, "colors", length, term->form->n_rows);
    if (status) return status;
    for (int64_t row = 0; row < length; row++) colors[row] = -1;
    int32_t next_color = 0;
    for (const cell_loop *loop = term->loops; loop < term->loops + term->n_loops; loop++) {
        const cell_schedule *schedule = &loop->setup.schedule;
        for (int64_t color = 0, at = 0; color < schedule->n_colors; color++, next_color++)
            for (;
                 at < (int64_t)schedule_first_batch(schedule, (sumac_index)color + 1) * schedule->batch_cells;
                 at++)
                if (schedule->rows[at] >= 0)
                    colors[loop->region->first_row + schedule->rows[at]] = next_color;
    }
    return SUMAC_OK;
}
