/* What the tuned kernel for a dense basis prefetches for later batches. At low degree a batch takes less time
 * than a load from memory, so asking for the next one's data would be too late. */
#pragma once

#include "kernels/cpu/gather_scatter.h"

enum {
    BATCHES_AHEAD = 3,
    STREAM_AHEAD = 4 * CACHE_LINE /* bytes, in the small arrays that the prefetches themselves read */
};

typedef struct {
    new_lines lines;
    int next_batch, end_batch; /* those whose data are still to be asked for */
} look_ahead;

/* Into the first-level cache. The address may lie outside the array, which does no harm. */
CELL_INLINE void prefetch_close(const void *start, uintptr_t bytes)
{
    __builtin_prefetch((const void *)((uintptr_t)start + bytes)); /* NOLINT(performance-no-int-to-ptr) */
}

CELL_INLINE void prefetch_bytes(const void *start, uintptr_t count)
{
    for (uintptr_t offset = 0; offset < count; offset += CACHE_LINE) prefetch_close(start, offset);
}

/* Whether x has the layout of y, so that its components have the DoFs, and the new lines, of plan->out. */
CELL_INLINE bool reads_what_it_writes(const cell_plan *plan)
{
    return plan->n_out && plan->n_columns == plan->n_rows && plan->in->map_offset == plan->out->map_offset;
}

CELL_INLINE void prefetch_vectors(const cell_arguments *args, new_lines lines, int batch)
{
    const cell_plan *plan = args->plan;
    const real *y = args->y;
    const real *x = reads_what_it_writes(plan) ? args->sources[SOURCE_X].data : y;
    const uint32_t *end = lines.entries + lines.starts[batch + 1];
    for (const uint32_t *entry = lines.entries + lines.starts[batch]; entry < end; entry++) {
        prefetch_close(x, sizeof(real) * *entry);
        prefetch_close(y, sizeof(real) * *entry);
    }
    prefetch_close(end, STREAM_AHEAD);
    prefetch_close(lines.starts + batch, STREAM_AHEAD);
}

/* The first entry of each parameter that varies only by cell. */
CELL_INLINE void prefetch_cell_data(const cell_arguments *args, const int32_t *rows)
{
    prefetch_close(rows, STREAM_AHEAD);
    for (int p = 0; p < args->plan->point.n_parameters; p++) {
        const cell_binding *binding = &args->parameters[p];
        if (!binding->row_step || binding->point_step) continue;
        __asm__("" : "+r"(rows)); /* keeps the compiler from holding all rows in registers */
        EACH_LANE (l) prefetch_close(binding->data, sizeof(real) * binding->row_step * rows[l]);
    }
}

CELL_INLINE void prefetch_batch(const cell_arguments *args, new_lines lines, int batch)
{
    const cell_plan *plan = args->plan;
    const int64_t position = (int64_t)batch * LANES;
    const cell_batch *record = &args->arrays.batches[batch];
    prefetch_vectors(args, lines, batch);
    prefetch_close(record, STREAM_AHEAD);
    if (record->storage == GEOMETRY_AFFINE)
        prefetch_bytes((const real *)args->arrays.geometry + record->geometry,
                       sizeof(simd) * geometry_record_size(plan, GEOMETRY_AFFINE));
    prefetch_bytes(args->arrays.map + position * plan->map_size, sizeof(uint32_t) * LANES * plan->map_size);
    if (args->reads_rows) prefetch_cell_data(args, args->arrays.rows + position);
}

/* Call it before each batch. */
CELL_INLINE void look_ahead_from(look_ahead *ahead, const cell_arguments *args, int batch)
{
    for (; ahead->next_batch <= batch + BATCHES_AHEAD && ahead->next_batch < ahead->end_batch;
         ahead->next_batch++)
        prefetch_batch(args, ahead->lines, ahead->next_batch);
}
