/* The limits and the scratch memory of the kernel by lines. */
#pragma once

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
    int gradients_in, gradients_out;
} lines_layout;

static inline lines_layout lay_out_lines(const cell_plan *plan)
{
    const int array = (plan->tensor.points | 1) * plan->n_points / plan->tensor.points;
    /* The second array also holds the nodes. */
    const int buffer = array * (plan->inverse_kind == INVERSE_NONE ? 2 : 1 + plan->dim);
    const lines_layout layout = {array, buffer, buffer * plan->n_arrays, plan->gradients_in,
                                 plan->gradients_out};
    return layout;
}
