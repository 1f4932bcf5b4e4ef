/* What a cell loop does: the layout at a point, the basis and the summation. Device code includes this too.
 *
 * The headers in point/, tensor/, dense/, sum/ and general/ are the steps that follow such a plan, written
 * once for C and C++. They compute on `simd` numbers, with one cell in each lane, and share their loops among
 * a team of threads. cpu/lanes.h, cuda/lanes.cuh and kokkos/steps.hpp define what they need. */
#pragma once

#include "kernels/layout.h"
#include "kernels/point/layout.h"
#include "kernels/tensor/basis.h"

/** The vectors that a loop reads. */
enum {
    SOURCE_X,
    SOURCE_STATE, /* where a residual is differentiated */
    SOURCE_FIELDS,
    SOURCE_COUNT = SOURCE_FIELDS + 8
};

/** How a component gets from its DoFs to the points: by sum factorization, or by one full table. */
enum {
    BASIS_TENSOR,
    BASIS_DENSE
};

/** What stands in place of the reference axis of a derivative. */
enum {
    THE_VALUE = -1,
    NO_FACTOR = -2
};

/** One component of a field. */
typedef struct {
    int value, gradient; /* whether a point's row has these, in this order */
    int point_offset;
    int source;
    int map_offset, instance_step;  /* its DoFs start at map_offset + instance * instance_step in a record */
    int degree, n_dofs, added_dofs; /* of its element; see element_added_dofs */
    tensor_basis tensor;            /* for BASIS_TENSOR */
    int dense; /* else its table's offset: [value, then reference derivatives][point][local index] */
    int modal; /* the same with modes for points, if the plan has them; zeros for what the row lacks */
} plan_component;

/** Only ints, so that it can be written out as a list of constants. */
typedef struct {
    int dim;
    int n_points;  /* in a cell or face */
    int instances; /* how many components a scalar physics is applied to */
    int map_size;  /* entries in a cell's record of the map */
    int inverse_kind;
    int stored_size; /* entries at a point of stored geometry */

    point_layout point;
    int basis;          /* BASIS_TENSOR or BASIS_DENSE */
    tensor_rule tensor; /* zero for a dense basis */
    int weights;        /* the offset of a dense basis' weights, which start the tables */
    int sums;           /* a `summation` */
    /* If not 0, an affine cell whose parameters do not vary by point gets the same matrix from so many
     * "points" of weight 1, the modes, which are fewer than n_points. See dense/modes.c. */
    int n_modes, mode_weights;

    int n_in, n_out; /* components that are gathered, and scattered */
    int n_active;    /* the first of `in`, which come from x */
    int n_arrays;    /* the larger of n_in and n_out: tuned kernels store in[k] and out[k] in one place */
    int gradients_in, gradients_out; /* whether any component has its gradient */
    int n_columns, n_rows;           /* of a cell's matrix: the DoFs of the active components, and of `out` */
    int one_component; /* the same in and out, with no position, normal, outputs or differences */
    int largest;       /* the longest array on the way from a component's DoFs to the points */
    plan_component in[PLAN_MAX_COMPONENTS], out[PLAN_MAX_COMPONENTS];
} cell_plan;

/** The general kernel's scratch space for one team, in simd numbers. */
#define GENERAL_SCRATCH(plan)                                                                                \
    ((int64_t)POINT_NUMBERS((plan)->point) * (plan)->n_points + 3 * (plan)->largest + 2 * (plan)->n_rows)

/** With CUDA, room for any record of geometry follows that. */
#define GENERAL_BLOCK_SCRATCH(plan)                                                                          \
    (GENERAL_SCRATCH(plan) + (plan)->stored_size * (plan)->n_points + MULTILINEAR_SIZE(3))
