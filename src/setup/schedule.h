/* The order in which the cells run. */
#pragma once

#include "kernels/layout.h"
#include "setup/domain.h"
#include "setup/vector_layout.h"
#include "setup/waits.h"

/** Colors run one after another. The tasks of a color write different unknowns, so they can run at once. A
 *  task is a run of batches that one worker takes in order.
 *
 *   colors   |     0     |   1   |      color c has tasks color_start[c] .. color_start[c + 1]
 *   tasks    |  0  |  1  |   2   |      task t has batches task_start[t] .. task_start[t + 1]
 *   batches  |0|1|2|3|4|5|6|7|8|9|
 *
 *  Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_index n_colors;
    sumac_index n_tasks;
    sumac_index n_batches;
    int batch_cells;
    sumac_index *color_start;
    sumac_index *task_start;
    cell_batch *batches; /* their `geometry` is left for setup to fill */
    sumac_index *rows;   /* [n_batches][batch_cells]; -1 in spare slots */
    wait_lists waits;    /* if they were asked for */
    bool repeated_dofs;  /* some cell writes one unknown from two slots */
    bool deferred;       /* the colors are slabs whose tasks do collide; see layout.h */
    bool separable;      /* all cells are affine, and need no frame or have a diagonal one; left for setup */
    bool extreme_sizes;  /* some cell is very small or large for float32; left for setup */
    int64_t
        *color_slices; /* [n_colors + 1] if deferred: where the colors' sums start; left for setup to fill */
} cell_schedule;

typedef struct {
    const cell_domain *domain;
    const vector_layout *written;
    const uint8_t *storages; /* optional, [row] */
    const uint16_t *masks;   /* optional, [cell] */
    int batch_cells;
    int unit_cells;    /* in a colored unit. With 1, a task is one batch; otherwise it is a unit. */
    int tile_unknowns; /* 0 for the default */
    bool deferred;
    bool waits;
} schedule_request;

sumac_status schedule_create(const schedule_request *request, cell_schedule *out);
void schedule_free(cell_schedule *schedule);

static inline sumac_index schedule_first_batch(const cell_schedule *schedule, sumac_index color)
{
    return schedule->task_start[schedule->color_start[color]];
}

static inline int64_t schedule_positions(const cell_schedule *schedule)
{
    return (int64_t)schedule->n_batches * schedule->batch_cells;
}
