/* A cell loop: one run of a kernel over cells of one shape, or over faces of such cells. */
#pragma once

#include "kernels/kernels.h"
#include "operator/form.h"
#include "setup/setup.h"

/** When a loop runs. Without ranks all loops are late; border.h explains the other two. */
typedef enum {
    STAGE_EARLY,
    STAGE_BORDER,
    STAGE_LATE,
    STAGE_COUNT
} loop_stage;

/** The vectors that a loop reads and writes. A cell's record of the map has a section for each layout. */
typedef struct {
    int count;
    const vector_layout *list[SETUP_MAX_LAYOUTS]; /* borrowed; the first is that of y */
    int of_source[SOURCE_COUNT];                  /* the place of each source's layout in the list, or -1 */
} loop_layouts;

/** How a form is run. Zeroed means as it is. */
typedef struct {
    bool transposed;
    const sumac_vector *state; /* where a residual is differentiated; NULL if it is not */
    double typical;
    double typical_gradient; /* 0 if `typical` goes for gradients too */
} term_mode;

/** The caller sets the members up to `completes`, and zeroes the others. What those point to is borrowed. */
typedef struct {
    const operator_form *form;
    const form_region *region;
    const cell_domain *domain; /* the region's, or some of its rows */
    const loop_layouts *layouts;
    loop_stage stage;
    bool completes; /* it is the last to write its y, so it also sets the entries that no cell writes */
    cell_setup setup;
    cell_kernels kernels;
} cell_loop;

/** Plans the loop, fills its arrays and compiles its kernels. `written` marks the entries of y that earlier
 * loops write, and gains this one's. Free the loop whatever the status. */
sumac_status loop_set_up(cell_loop *loop, const term_mode *mode, bool *written);
void loop_free(cell_loop *loop);

/** Runs a job on the batches that `args` names, and copies its results to host memory: `bytes` for each
 * position. */
sumac_status loop_collect(cell_loop *loop, cell_arguments *args, int64_t bytes, void *results);
