/* Single entries of the vectors, by their encoded DoFs. */
#pragma once

#include "kernels/arguments.h"

CELL_INLINE real read_entry(const cell_source *source, uint32_t dof)
{
    const real *data = (const real *)source->data;
    const uint32_t index = dof & ~DOF_FIRST_WRITE, fixed = index - source->first_fixed;
    if (index < source->n_free) return data[index];
    return fixed < source->n_fixed ? data[source->fixed[fixed]] : 0;
}

/* The first writer of an entry also scales it by beta. */
CELL_INLINE void add_to_entry(real *y, uint32_t dof, real term, real beta)
{
    real *entry = y + (dof & ~DOF_FIRST_WRITE);
    if (dof & DOF_FIRST_WRITE)
        *entry = beta == 0 ? term : beta * *entry + term;
    else
        *entry += term;
}

/* A cell's record in the buffer of deferred sums. It has the order of the cell's record of the map. */
CELL_INLINE real *buffer_record(const cell_arguments *args, int64_t position, int size)
{
    return (real *)args->buffer + (position - (int64_t)args->first_batch * args->batch_cells) * size;
}

CELL_INLINE void write_unwritten(const unwritten_entries *args, int32_t k)
{
    const int32_t index = args->entries[k];
    const bool fixed = k < args->n_fixed;
    const real from_y = (real)(fixed ? args->fixed_from_y : args->others_from_y);
    real *entry = (real *)args->y + index, sum = from_y == 0 ? 0 : from_y * *entry;
    if (fixed && args->from_x != 0)
        sum += (real)args->from_x * (args->x ? ((const real *)args->x)[index] : 1);
    *entry = sum;
}
