#include "kernels/cpu/task_order.h"

#include <sched.h>

#include "core/memory.h"
#include "core/threads.h"

enum {
    SPINS = 4096 /* before a thread supposes that the one it waits for has no core */
};

/* writers[i] counts the tasks up to the last that wrote unknown i. */
static sumac_index record_writes(const cell_schedule *schedule, const cell_arguments *args,
                                 const cell_plan *plan, sumac_index task, sumac_index *writers)
{
    const int64_t lanes = schedule->batch_cells;
    /* The DoFs of y come first in a cell's record, and end with the last component. */
    const plan_component *last = &plan->out[plan->n_out ? plan->n_out - 1 : 0];
    const int64_t n_dofs =
        lanes * (last->map_offset + (plan->instances - 1) * last->instance_step + last->n_dofs);
    sumac_index needs = 0;
    for (sumac_index batch = schedule->task_start[task]; batch < schedule->task_start[task + 1]; batch++) {
        const uint32_t *dofs = args->arrays.map + batch * lanes * plan->map_size;
        for (int64_t i = 0; i < n_dofs; i++) {
            const uint32_t index = dofs[i] & ~DOF_FIRST_WRITE;
            if (index >= args->y_length) continue;
            const sumac_index before = writers[index] > task ? 0 : writers[index];
            needs = before > needs ? before : needs;
            writers[index] = task + 1;
        }
    }
    return needs;
}

static sumac_status find_needs(task_order *order, const cell_schedule *schedule, const cell_arguments *args,
                               const cell_plan *plan)
{
    sumac_index *writers = NULL;
    sumac_status status = ALLOCATE(writers, args->y_length);
    if (!status) status = ALLOCATE(order->needs, schedule->n_tasks);
    if (!status) status = ALLOCATE(order->done, schedule->n_tasks);
    if (status) {
        task_order_free(order);
    } else {
#pragma omp parallel num_threads(threads_available())
        for (sumac_index color = 0; color < schedule->n_colors; color++) {
#pragma omp for
            for (sumac_index task = schedule->color_start[color]; task < schedule->color_start[color + 1];
                 task++)
                order->needs[task] = record_writes(schedule, args, plan, task, writers);
        }
        /* Last, so that a child that is forked meanwhile starts again. */
        order->n_tasks = schedule->n_tasks;
    }
    free(writers);
    return status;
}

sumac_status task_order_start(task_order *order, const cell_schedule *schedule, const cell_arguments *args,
                              const cell_plan *plan)
{
    const sumac_status status = order->n_tasks ? SUMAC_OK : find_needs(order, schedule, args, plan);
    for (sumac_index task = 0; task < order->n_tasks; task++) atomic_init(&order->done[task], false);
    atomic_init(&order->taken, 0);
    return status;
}

void task_order_free(task_order *order)
{
    free(order->needs);
    free(order->done);
    *order = (task_order){0};
}

/* Tasks are taken in order and wait only for earlier ones, so the earliest that is not done can always run.
 */
bool task_order_next(task_order *order, task_cursor *cursor)
{
    if (cursor->task >= 0) atomic_store_explicit(&order->done[cursor->task], true, memory_order_release);
    cursor->task = atomic_fetch_add_explicit(&order->taken, 1, memory_order_relaxed);
    if (cursor->task >= order->n_tasks) return false;
    for (; cursor->n_done < order->needs[cursor->task]; cursor->n_done++)
        for (int spins = 0; !atomic_load_explicit(&order->done[cursor->n_done], memory_order_acquire);)
            if (spins < SPINS)
                spins++;
            else
                sched_yield();
    return true;
}
