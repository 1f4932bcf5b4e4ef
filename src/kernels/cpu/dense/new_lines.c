#include "kernels/cpu/dense/new_lines.h"

#include <string.h>

#include "core/memory.h"
#include "core/threads.h"

enum {
    RECENT_LINES = 512 /* that a task remembers, each in one place. One that it has lost is listed again. */
};

/* Without `entries` it counts the lines of batch b in starts[b + 1]. An index has its line in the bits above
 * `shift`. */
static void list_task(const cell_schedule *schedule, const cell_arguments *args, int shift, sumac_index task,
                      new_lines lines)
{
    const int64_t lanes = schedule->batch_cells, n_dofs = lanes * args->plan->n_rows * args->plan->instances;
    const uint32_t length = args->y_length;
    uint32_t recent[RECENT_LINES];
    memset(recent, 0xFF, sizeof recent);
    for (sumac_index batch = schedule->task_start[task]; batch < schedule->task_start[task + 1]; batch++) {
        const uint32_t *dofs = args->arrays.map + batch * lanes * args->plan->map_size;
        int64_t count = 0;
        for (int64_t i = 0; i < n_dofs; i++) {
            const uint32_t index = dofs[i] & ~DOF_FIRST_WRITE, line = index >> shift;
            if (recent[line % RECENT_LINES] == line || index >= length) continue;
            recent[line % RECENT_LINES] = line;
            if (lines.entries) lines.entries[lines.starts[batch] + count] = index;
            count++;
        }
        if (!lines.entries) lines.starts[batch + 1] = count;
    }
}

static void list_tasks(const cell_schedule *schedule, const cell_arguments *args, int shift, new_lines lines)
{
#pragma omp parallel for num_threads(threads_if(schedule->n_tasks > schedule->n_colors))
    for (sumac_index task = 0; task < schedule->n_tasks; task++)
        list_task(schedule, args, shift, task, lines);
}

sumac_status new_lines_find(const cell_schedule *schedule, const cell_arguments *args, int line_entries,
                            new_lines *lines)
{
    if (lines->entries) return SUMAC_OK;
    const int shift = __builtin_ctz((unsigned)line_entries);
    new_lines found = {0};
    sumac_status status = ALLOCATE(found.starts, (int64_t)schedule->n_batches + 1);
    if (status) return status;
    list_tasks(schedule, args, shift, found);
    for (sumac_index batch = 0; batch < schedule->n_batches; batch++)
        found.starts[batch + 1] += found.starts[batch];
    status = ALLOCATE(found.entries, found.starts[schedule->n_batches]);
    if (!status) list_tasks(schedule, args, shift, found);
    if (status) new_lines_free(&found);
    *lines = found; /* last, so that a child that is forked meanwhile starts again */
    return status;
}

void new_lines_free(new_lines *lines)
{
    free(lines->starts);
    free(lines->entries);
    *lines = (new_lines){0};
}
