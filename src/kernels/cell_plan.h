/* What a cell loop does, and what one run of it is given. Device code includes this too.
 *
 * The other headers of this folder are the steps of a cell's work, written once for C and C++. They compute
 * on `wide` numbers, with one cell in each lane. cpu/lanes.h and cuda/lanes.cuh define what they need.
 */
#pragma once

#include "kernels/layout.h"

enum {
    PLAN_MAX_COMPONENTS = 64,
    PLAN_MAX_PARAMETERS = 16,
    PLAN_MAX_OUTPUTS = 8
};

/** The vectors that a loop reads. */
enum {
    SOURCE_X,
    SOURCE_STATE, /* where a residual is differentiated */
    SOURCE_FIELDS,
    SOURCE_COUNT = SOURCE_FIELDS + 8
};

/** One component of a field. */
typedef struct {
    int nodes; /* in each direction */
    int size;  /* nodes in all */
    int value, gradient;
    int number; /* of its value, or else of its gradient, in a point's row */
    int source;
    int map, map_step; /* its codes start at map + repeat * map_step in a cell's record */

    /* Places in the tables. */
    int to_points, to_nodes;   /* folded, see line.h */
    int half, half_back;       /* [fine node][node], onto the lower half, and its transpose */
    int mass, stiffness;       /* folded: the 1D matrices M and M^-1 K; only with as many points as nodes */
    int to_modes, eigenvalues; /* see basis_modes; likewise */
    int values, derivatives;   /* [point][node], with one more point at 0 for faces */
} plan_component;

/** Numbers in a point's row. */
typedef struct {
    int number, size;
} plan_item;

/** A point's row of inputs is
 *
 *     | weights of the test numbers, if transposed | direction, if by differences | the physics' input |
 *
 *  Its row of outputs is the physics' own, or the derivative of its test numbers, or if transposed one number
 * for each trial number. */
typedef struct {
    int transposed, difference;
    int trial, test, input, output; /* how many numbers the physics has */
    int gradients[4 * PLAN_MAX_COMPONENTS /
                  32]; /* by differences, a bit for each trial number of a gradient */
} row_plan;

/** Only ints, so that it can be written out as a list of constants. */
typedef struct {
    int dim;
    int points;   /* in each direction */
    int n_points; /* in a cell or face */
    int face;
    int collocated; /* all nodes are the points */
    int instances;  /* how many components a scalar physics acts on */
    int map_size;

    int inverse_kind;
    int stored_size;      /* entries at a point of the stored form */
    int x_slowest;        /* see setup_packing */
    int position, normal; /* their first number in the row, or -1 */
    int tag;

    /* The tables start with the points. These are the places of the weights, and of the folded derivative
     * from points to points and its transpose. */
    int weights, derivative, derivative_back;

    row_plan rows;
    int in_size, out_size, work_size; /* of the rows */
    int n_parameters, n_outputs;
    plan_item parameters[PLAN_MAX_PARAMETERS];
    plan_item outputs[PLAN_MAX_OUTPUTS];
    plan_item integrals;

    int n_in, n_out;
    int n_active;          /* the first channels, which read x */
    int one_component;     /* in and out alike, and a physics that sees no position and has no outputs */
    int n_columns, n_rows; /* nodes of the active and of the out channels */
    int largest;           /* array between any two sweeps */
    plan_component in[PLAN_MAX_COMPONENTS];
    plan_component out[PLAN_MAX_COMPONENTS];
} cell_plan;

/** A code below n_free reads its entry. Code first_fixed + k, for k < n_fixed, reads entry fixed[k]. All
 * others read zero. */
typedef struct {
    const void *data;
    const int32_t *fixed;
    uint32_t n_free, first_fixed, n_fixed;
} cell_source;

/** Where a parameter is read or an output written. A step of 0 means that it does not vary. */
typedef struct {
    void *data;
    int32_t row_step, instance_step, entry_step, point_step;
} cell_binding;

enum {
    JOB_APPLY,
    JOB_DIAGONAL,
    JOB_INTEGRALS, /* results are [slot][repeat][integral], in double */
    JOB_MATRICES   /* results are [slot][repeat][column][row] */
};

/** All pointers are to the device's memory. */
typedef struct {
    int job;
    int first_batch, n_batches;
    int first_block; /* of this launch, if those batches take several */
    int batch_cells;
    int repeated_dofs; /* see cell_schedule */
    int reads_rows;    /* some binding varies from cell to cell */
    uint32_t y_length;
    void *y;
    double alpha, beta;
    double typical, typical_gradient;
    cell_arrays arrays;
    const cell_plan *plan;
    const void *tables;
    void *results; /* from the first batch on */
    void *scratch;
    void *buffer; /* for deferred sums, from the first batch on; NULL if cells write y */
    wait_arrays waits;
    sum_arrays sums;
    patch_arrays patches; /* NULL unless the batches are patches */
    cell_source sources[SOURCE_COUNT];
    cell_binding parameters[PLAN_MAX_PARAMETERS];
    cell_binding outputs[PLAN_MAX_OUTPUTS];
} cell_arguments;

/** The entries of y that no cell writes: first the fixed ones, then the others.
 *
 *    fixed:   y = from_x * x + fixed_from_y * y, where a NULL x holds ones
 *    others:  y = others_from_y * y
 *
 *  What has the factor 0 is not read. */
typedef struct {
    const int32_t *entries;
    int32_t n_fixed, n_entries;
    const void *x;
    void *y;
    double from_x, fixed_from_y, others_from_y;
} unwritten_entries;

/** The deferred sums of some targets, and the rest. Both go to the rest's y. */
typedef struct {
    sum_arrays lists;
    int64_t first_target, n_targets;
    const void *buffer;
    double alpha, beta;
    unwritten_entries rest;
} finish_arguments;

typedef struct {
    const void *t;
    void *derivative;
    int64_t length;
    double typical;
} difference_arguments;

/** The general path's scratch space for one team, in wide numbers. */
#define GENERAL_SCRATCH(plan)                                                                                \
    ((int64_t)((plan)->in_size + (plan)->out_size + (plan)->work_size + FRAME_ROWS) * (plan)->n_points +     \
     3 * (plan)->largest + 2 * (plan)->n_rows)

/** On a GPU, room for any record of geometry follows that. */
#define GENERAL_BLOCK_SCRATCH(plan) (GENERAL_SCRATCH(plan) + (plan)->stored_size * (plan)->n_points + 24)

enum {
    FRAME_ROWS = 10 /* JxW, then K */
};
