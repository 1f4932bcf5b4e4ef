/* Lets threads take the tasks of a schedule in order, with no barrier between colors.
 *
 * A barrier idles every thread until the color's last task ends, and the last colors have fewer tasks than
 * there are threads. Instead a task starts when all are done up to the last one that shares an unknown with
 * it and comes before it. Each unknown then still gets its terms in the order of the colors, so the bits are
 * those of one thread. */
#pragma once

#include <stdatomic.h>

#include "kernels/arguments.h"
#include "kernels/layout_host.h"

typedef struct {
    sumac_index needs; /* how many of the first tasks must be done */
    atomic_bool done;
} task_state;

/** Marks all tasks as not done. If *tasks is NULL, it first finds what they need, in one pass over the map.
 * The caller frees them. */
sumac_status task_order_start(const cell_schedule *schedule, const cell_arguments *args,
                              const cell_plan *plan, task_state **tasks);

/** Waits until a task may run. Takes and returns how many of the first tasks this thread has seen done. */
sumac_index task_order_wait(const task_state *tasks, sumac_index task, sumac_index n_done);
