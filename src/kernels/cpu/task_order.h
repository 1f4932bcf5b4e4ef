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

/** Starts zeroed, and owns its arrays. */
typedef struct {
    sumac_index n_tasks;
    sumac_index *needs; /* [task]: how many of the first tasks must be done */
    atomic_bool *done;  /* [task] */
    atomic_int taken;
} task_order;

/** Marks all tasks as not done. The first call finds what they need, in one pass over the map. */
sumac_status task_order_start(task_order *order, const cell_schedule *schedule, const cell_arguments *args,
                              const cell_plan *plan);
void task_order_free(task_order *order);

/** One thread's place. Starts as {-1, 0}. */
typedef struct {
    sumac_index task;
    sumac_index n_done; /* of the first tasks, as far as this thread has looked */
} task_cursor;

/** Marks the thread's task as done, takes the next, and waits until that may run. False if none is left. */
bool task_order_next(task_order *order, task_cursor *cursor);
