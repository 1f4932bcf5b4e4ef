/* The limits and the scratch memory of the kernel by lines. */
#pragma once

#include <stdbool.h>

#include "kernels/cell_plan.h"

enum {
    LINES_MOST_POINTS = 10, /* in a direction */
    LINES_MOST_COMPONENTS = 8
};

/** In a team's scratch memory each component of each cell has a buffer: an array
 *  of values, then one for each derivative. Lines along x are an odd distance apart, which spreads them over
 *  the banks. */
typedef struct {
    int array, buffer, cell; /* sizes, in numbers */
    bool gradients_in, gradients_out;
} lines_layout;

static inline lines_layout lay_out_lines(const cell_plan *plan)
{
    lines_layout layout = {(plan->tensor.points | 1) * plan->n_points / plan->tensor.points, 0, 0, false,
                           false};
    for (int c = 0; c < plan->n_in; c++) layout.gradients_in |= plan->in[c].gradient != 0;
    for (int c = 0; c < plan->n_out; c++) layout.gradients_out |= plan->out[c].gradient != 0;
    /* The second array also holds the nodes. */
    layout.buffer = layout.array * (layout.gradients_in || layout.gradients_out ? 1 + plan->dim : 2);
    layout.cell = layout.buffer * (plan->n_in > plan->n_out ? plan->n_in : plan->n_out);
    return layout;
}
