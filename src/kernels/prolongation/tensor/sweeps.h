/* Interpolation on tensor cells, by sum factorization. A record's coarse values stand among its fine ones, at
 * the lowest indices of each axis, and each sweep interpolates the lines along one axis in place. */
#pragma once

#include "kernels/prolongation/batch.h"

typedef real simd;

#include "kernels/tensor/masks/lines.h"

/* From the local index of a coarse node to its index in the array. */
CELL_INLINE int coarse_index(prolongation_sizes sizes, int node)
{
    const int rest = node / sizes.coarse;
    return node % sizes.coarse + sizes.fine * (rest % sizes.coarse + sizes.fine * (rest / sizes.coarse));
}

/* line = table line, or table^T line, for a table of `rows` by `columns`. */
CELL_INLINE void multiply_line(const real *table, int rows, int columns, bool transposed, real *line,
                               int stride)
{
    const int n_in = transposed ? rows : columns, n_out = transposed ? columns : rows;
    real in[PROLONGATION_MOST_NODES];
    UNROLL
    for (int j = 0; j < n_in; j++) in[j] = line[j * stride];
    UNROLL
    for (int i = 0; i < n_out; i++) {
        real sum = 0;
        UNROLL
        for (int j = 0; j < n_in; j++)
            sum += load_constant(table + (transposed ? j * columns + i : i * columns + j)) * in[j];
        line[i * stride] = sum;
    }
}

/* The axes before this one have their fine nodes, and those after it their coarse ones. */
CELL_INLINE void sweep(const prolongation_arguments *args, record_batch batch, int axis, bool transposed)
{
    const prolongation_sizes sizes = batch.sizes;
    const int stride = raised(sizes.fine, axis), lines = stride * raised(sizes.coarse, sizes.axes - 1 - axis);
    TEAM_FOR (i, batch.count * lines) {
        const int record = i / lines, line = i % lines;
        const int covers = load_constant(args->placements + batch.first + record) >> PLACEMENT_BIT(axis) & 3;
        const int start = line % stride + stride * sizes.fine * coarse_index(sizes, line / stride);
        multiply_line((const real *)args->tables + prolongation_table(sizes, covers), sizes.fine,
                      sizes.coarse, transposed,
                      batch.values + record * raised(sizes.fine, sizes.axes) + start, stride);
    }
    TEAM_SYNC();
}

/* The coarse cell's hanging nodes, as in kernels/tensor/masks/lines.h. */
CELL_INLINE void resolve(const prolongation_arguments *args, record_batch batch, int axis, bool transposed)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n = sizes.coarse, lines = raised(n, sizes.axes - 1);
    TEAM_FOR (i, batch.count * lines) {
        const int record = i / lines, first = i % n, second = i % lines / n;
        const unsigned mask = load_constant(args->placements + batch.first + record);
        const int start =
            first * (axis == 0 ? sizes.fine : 1) + second * raised(sizes.fine, axis == 2 ? 1 : 2);
        if (line_hangs(mask, axis, node_side(first, n),
                       sizes.axes == 3 ? node_side(second, n) : (int)SIDE_INNER))
            multiply_line((const real *)args->tables +
                              prolongation_half_table(sizes, (mask & SUMAC_MASK_UPPER(axis)) != 0),
                          n, n, transposed, batch.values + record * raised(sizes.fine, sizes.axes) + start,
                          raised(sizes.fine, axis));
    }
    TEAM_SYNC();
}

CELL_INLINE void resolve_all(const prolongation_arguments *args, record_batch batch, bool transposed)
{
    if (!args->masked) return;
    const unsigned mask_bits = (1 << PLACEMENT_BIT(0)) - 1;
    if (batch.count == 1 && !(load_constant(args->placements + batch.first) & mask_bits)) return;
    resolve(args, batch, 0, transposed);
    resolve(args, batch, 1, transposed);
    if (batch.sizes.axes == 3) resolve(args, batch, 2, transposed);
}

CELL_INLINE void tensor_interpolate(const prolongation_arguments *args, record_batch batch)
{
    resolve_all(args, batch, false);
    sweep(args, batch, 0, false);
    sweep(args, batch, 1, false);
    if (batch.sizes.axes == 3) sweep(args, batch, 2, false);
}

CELL_INLINE void tensor_interpolate_transposed(const prolongation_arguments *args, record_batch batch)
{
    if (batch.sizes.axes == 3) sweep(args, batch, 2, true);
    sweep(args, batch, 1, true);
    sweep(args, batch, 0, true);
    resolve_all(args, batch, true);
}
