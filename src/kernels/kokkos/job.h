/* What the library asks of the portable kernels, which Kokkos's compiler has built. */
#pragma once

#include <sumac/compiled/physics.h>

#include "device/kokkos/shim.h"
#include "kernels/arguments.h"

typedef enum {
    PORTABLE_LINES,   /* an apply, with a team for each batch and instance */
    PORTABLE_GENERAL, /* any job, with a team for each cell at a time */
    PORTABLE_UNWRITTEN,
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
    const unwritten_entries *unwritten;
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
