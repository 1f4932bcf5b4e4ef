/* Single entries of the vectors, by their codes in the map. */
#pragma once

#include "kernels/cell_plan.h"

CELL_INLINE real read_entry(const cell_source *source, uint32_t code)
{
    const real *data = (const real *)source->data;
    const uint32_t index = code & ~DOF_FIRST_WRITE, fixed = index - source->first_fixed;
    if (index < source->n_free) return data[index];
    return fixed < source->n_fixed ? data[source->fixed[fixed]] : 0;
}

CELL_INLINE void add_to_entry(real *y, uint32_t code, real term, real beta)
{
    real *entry = y + (code & ~DOF_FIRST_WRITE);
    if (code & DOF_FIRST_WRITE)
        *entry = beta == 0 ? term : beta * *entry + term;
    else
        *entry += term;
}

CELL_INLINE void write_entry(const cell_arguments *args, uint32_t code, real value)
{
    if ((code & ~DOF_FIRST_WRITE) < args->y_length)
        add_to_entry((real *)args->y, code, (real)args->alpha * value, (real)args->beta);
}

/* A slot's part of the buffer, which has the order of the written codes. */
CELL_INLINE real *buffer_of_slot(const cell_arguments *args, int64_t slot, int size)
{
    return (real *)args->buffer + (slot - (int64_t)args->first_batch * args->batch_cells) * size;
}

CELL_INLINE void write_rest(const unwritten_entries *args, int32_t k)
{
    const int32_t index = args->entries[k];
    const bool fixed = k < args->n_fixed;
    const real from_y = (real)(fixed ? args->fixed_from_y : args->others_from_y);
    real *entry = (real *)args->y + index, sum = from_y == 0 ? 0 : from_y * *entry;
    if (fixed && args->from_x != 0)
        sum += (real)args->from_x * (args->x ? ((const real *)args->x)[index] : 1);
    *entry = sum;
}

CELL_INLINE real *bound_entry(const cell_binding *binding, int32_t row, int instance, int entry, int point)
{
    return (real *)binding->data + (int64_t)row * binding->row_step +
           (instance * binding->instance_step + entry * binding->entry_step + point * binding->point_step);
}
