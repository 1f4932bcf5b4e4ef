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

sumac_status task_order_start(const cell_schedule *schedule, const cell_arguments *args,
                              const cell_plan *plan, task_state **tasks)
{
    if (*tasks) {
        for (sumac_index task = 0; task < schedule->n_tasks; task++) atomic_init(&(*tasks)[task].done, false);
        return SUMAC_OK;
    }
    sumac_index *writers = NULL;
    task_state *found = NULL;
    sumac_status status = ALLOCATE(writers, args->y_length);
    if (!status) status = ALLOCATE(found, schedule->n_tasks);
#pragma omp parallel num_threads(threads_available())
    for (sumac_index color = 0; color < schedule->n_colors && !status; color++) {
#pragma omp for
        for (sumac_index task = schedule->color_start[color]; task < schedule->color_start[color + 1]; task++)
            found[task].needs = record_writes(schedule, args, plan, task, writers);
    }
    free(writers);
    *tasks = found; /* last, so that a child that is forked meanwhile starts again */
    return status;
}

sumac_index task_order_wait(const task_state *tasks, sumac_index task, sumac_index n_done)
{
    for (; n_done < tasks[task].needs; n_done++)
        for (int spins = 0; !atomic_load_explicit(&tasks[n_done].done, memory_order_acquire);)
            if (spins < SPINS)
                spins++;
            else
                sched_yield();
    return n_done;
}
