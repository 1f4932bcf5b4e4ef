/* What one run of a kernel is given. All pointers are to the device's memory. Device code includes this too.
 */
#pragma once

#include "kernels/cell_plan.h"

/** A vector to gather from. An encoded DoF below n_free reads its entry. first_fixed + k, for k < n_fixed,
 * reads entry fixed[k]. All others read zero. */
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
    JOB_INTEGRALS, /* results are [position][instance][integral], in double */
    JOB_MATRICES   /* results are [position][instance][column][row] */
};

typedef struct {
    int job;
    int first_batch, n_batches;
    int first_block; /* the first thread block of this launch, if those batches take several launches */
    int batch_cells;
    int repeated_dofs; /* see cell_schedule */
    int reads_rows;    /* some binding varies from cell to cell */
    uint32_t y_length;
    void *y;
    double alpha, beta;
    double typical, typical_gradient; /* sizes of the state, which set the step of the differences */
    cell_arrays arrays;
    const cell_plan *plan;
    const cell_plan *modal_plan; /* NULL, or the one for affine cells; see plan_in_modes */
    const void *tables;
    void *results; /* from the first batch on */
    void *scratch;
    void *buffer; /* for deferred sums, from the first batch on */
    cell_source sources[SOURCE_COUNT];
    cell_binding parameters[PLAN_MAX_PARAMETERS], outputs[PLAN_MAX_OUTPUTS];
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

/** The deferred sums of some targets, and the unwritten entries. Both go to unwritten.y. */
typedef struct {
    sum_arrays lists;
    int64_t first_target, n_targets;
    const void *buffer;
    double alpha, beta;
    unwritten_entries unwritten;
} finish_arguments;

/** A call of a physics at points that belong to no cell. Number k of point i is at [k * n_points + i]. */
typedef struct {
    int dim;
    int64_t n_points;
    const void *in;
    void *out;
    const int32_t *tags; /* [n_points], unless it is a derivative */
    int derivative; /* `out` gets F'(in), by differences, for a physics F with one number in and one out */
    double typical;
} evaluation_arguments;
