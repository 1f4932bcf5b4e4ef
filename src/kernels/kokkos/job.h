/* What the library asks of the portable kernels, which Kokkos's compiler has built. */
#pragma once

#include <sumac/compiled/physics.h>

#include "device/kokkos/shim.h"
#include "kernels/arguments.h"

/** The limits of the kernel by lines. */
enum {
    LINES_MOST_POINTS = 10, /* in a direction */
    LINES_MOST_CHANNELS = 8
};

typedef enum {
    PORTABLE_LINES,   /* an apply, with a team for each batch and repeat */
    PORTABLE_GENERAL, /* any job, with a team for each cell at a time */
    PORTABLE_REST,
    PORTABLE_DIFFERENCE,
    PORTABLE_EVALUATION
} portable_kind;

/** One launch. Its pointers are to the host's memory. */
typedef struct {
    portable_kind kind;
    const void *instance; /* of the execution space */
    sumac_precision precision;
    int variant;            /* 2 * physics + dim - 2 */
    sumac_point_loop *loop; /* in its place, on a host space */

    const cell_plan *plan;
    const double *tables;
    const cell_arguments *cells;
    int teams; /* for which the general kernel has scratch memory */
    const unwritten_entries *rest;
    const difference_arguments *difference;
    const evaluation_arguments *evaluation;
} portable_job;

typedef struct {
    const char *text; /* by which it is known */
    bool by_lines[2]; /* [dim - 2]: whether the kernel by lines has it */
} portable_physics;

struct sumac_kokkos_kernels {
    size_t layout; /* PORTABLE_LAYOUT, as it was compiled */
    int n_physics;
    const portable_physics *physics;
    sumac_status (*launch)(const portable_job *job, shim_message *message);
};

/** Tells apart kernels that were compiled with another sumac's structs. */
#define PORTABLE_LAYOUT (sizeof(cell_plan) << 24 | sizeof(cell_arguments) << 8 | sizeof(portable_job))

/** How the kernel by lines lays out a team's scratch memory. Each channel of each cell has a holder: an array
 *  of values, then one for each derivative. Lines along x are an odd distance apart, which spreads them over
 *  the banks. */
typedef struct {
    int array, holder, cell; /* sizes, in numbers */
    bool gradients_in, gradients_out;
} lines_layout;

static inline lines_layout lay_out_lines(const cell_plan *plan)
{
    lines_layout layout = {(plan->tensor.points | 1) * plan->n_points / plan->tensor.points, 0, 0, false,
                           false};
    for (int c = 0; c < plan->n_in; c++) layout.gradients_in |= plan->in[c].gradient != 0;
    for (int c = 0; c < plan->n_out; c++) layout.gradients_out |= plan->out[c].gradient != 0;
    /* The second array also holds the nodes. */
    layout.holder = layout.array * (layout.gradients_in || layout.gradients_out ? 1 + plan->dim : 2);
    layout.cell = layout.holder * (plan->n_in > plan->n_out ? plan->n_in : plan->n_out);
    return layout;
}
