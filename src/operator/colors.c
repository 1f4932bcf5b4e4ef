/* The color in which an operator runs each cell. */
#include "operator/border.h"
#include "operator/operator.h"

static void fill_colors(const cell_schedule *schedule, int32_t first, int32_t *colors)
{
    for (int64_t color = 0, slot = 0; color < schedule->n_colors; color++) {
        const int64_t end =
            (int64_t)schedule->task_start[schedule->color_start[color + 1]] * schedule->batch_cells;
        for (; slot < end; slot++)
            if (schedule->rows[slot] >= 0) colors[schedule->rows[slot]] = first + (int32_t)color;
    }
}

sumac_status sumac_operator_get_colors(const sumac_operator *op, int32_t *colors, int64_t length)
{
    if (REQUIRE(op)) return SUMAC_ERROR_ARGUMENT;
    operator_term *term = op->terms[0].term;
    const sumac_status status = space_check_array(colors, "colors", length, term->form->domain.n_rows);
    if (status) return status;
    for (int64_t row = 0; row < length; row++) colors[row] = -1;
    for (int32_t k = 0, first = 0; term_cells(term, k);
         first += term_cells(term, k++)->setup.schedule.n_colors)
        fill_colors(&term_cells(term, k)->setup.schedule, first, colors);
    return SUMAC_OK;
}
