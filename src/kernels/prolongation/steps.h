/* The sum-factorized prolongation and restriction of a batch of records, written once for the CPU and the
 * GPU. The including file defines `real`, CELL_INLINE, UNROLL, TEAM_FOR, TEAM_SYNC, load_constant and
 * add_without_waiting.
 *
 * A record's values stay in one array with room for its fine nodes. The coarse ones stand at the lowest
 * indices of each axis, and each sweep interpolates the lines along one axis in place. */
#pragma once

#include <stdbool.h>

typedef real simd;

#include "kernels/prolongation/arguments.h"
#include "kernels/tensor/masks/lines.h"

/* The sizes and the count are constants wherever speed matters. */
typedef struct {
    prolongation_sizes sizes;
    int count;
    int64_t first;
    real *values; /* [count][fine nodes] */
} record_batch;

CELL_INLINE int raised(int base, int exponent)
{
    return exponent == 0 ? 1 : exponent == 1 ? base : exponent == 2 ? base * base : base * base * base;
}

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
    const int stride = raised(sizes.fine, axis), lines = stride * raised(sizes.coarse, sizes.dim - 1 - axis);
    TEAM_FOR (i, batch.count * lines) {
        const int record = i / lines, line = i % lines;
        const int covers = load_constant(args->placements + batch.first + record) >> PLACEMENT_BIT(axis) & 3;
        const int start = line % stride + stride * sizes.fine * coarse_index(sizes, line / stride);
        multiply_line((const real *)args->tables + prolongation_table(sizes, covers), sizes.fine,
                      sizes.coarse, transposed, batch.values + record * raised(sizes.fine, sizes.dim) + start,
                      stride);
    }
    TEAM_SYNC();
}

/* The coarse cell's hanging nodes, as in kernels/tensor/masks/lines.h. */
CELL_INLINE void resolve(const prolongation_arguments *args, record_batch batch, int axis, bool transposed)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n = sizes.coarse, lines = raised(n, sizes.dim - 1);
    TEAM_FOR (i, batch.count * lines) {
        const int record = i / lines, first = i % n, second = i % lines / n;
        const unsigned mask = load_constant(args->placements + batch.first + record);
        const int start =
            first * (axis == 0 ? sizes.fine : 1) + second * raised(sizes.fine, axis == 2 ? 1 : 2);
        if (line_hangs(mask, axis, node_side(first, n),
                       sizes.dim == 3 ? node_side(second, n) : (int)SIDE_INNER))
            multiply_line((const real *)args->tables +
                              prolongation_half_table(sizes, (mask & SUMAC_MASK_UPPER(axis)) != 0),
                          n, n, transposed, batch.values + record * raised(sizes.fine, sizes.dim) + start,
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
    if (batch.sizes.dim == 3) resolve(args, batch, 2, transposed);
}

/* to += P from. No two entries of the map own one unknown. */
CELL_INLINE void prolong_batch(const prolongation_arguments *args, record_batch batch)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n_fine = raised(sizes.fine, sizes.dim), n_coarse = raised(sizes.coarse, sizes.dim);
    TEAM_FOR (i, batch.count * n_coarse) {
        const int32_t unknown = load_constant(args->coarse_map + batch.first * n_coarse + i);
        batch.values[i / n_coarse * n_fine + coarse_index(sizes, i % n_coarse)] =
            unknown < 0 ? 0 : load_constant((const real *)args->from + unknown);
    }
    TEAM_SYNC();
    resolve_all(args, batch, false);
    sweep(args, batch, 0, false);
    sweep(args, batch, 1, false);
    if (sizes.dim == 3) sweep(args, batch, 2, false);
    TEAM_FOR (i, batch.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + batch.first * n_fine + i);
        if (unknown >= 0) add_without_waiting((real *)args->to + unknown, batch.values[i]);
    }
}

/* The records' terms of P^T (from - minus). */
CELL_INLINE void restrict_batch(const prolongation_arguments *args, record_batch batch)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n_fine = raised(sizes.fine, sizes.dim), n_coarse = raised(sizes.coarse, sizes.dim);
    TEAM_FOR (i, batch.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + batch.first * n_fine + i);
        batch.values[i] = unknown < 0 ? 0
                                      : load_constant((const real *)args->from + unknown) -
                                            load_constant((const real *)args->minus + unknown);
    }
    TEAM_SYNC();
    if (sizes.dim == 3) sweep(args, batch, 2, true);
    sweep(args, batch, 1, true);
    sweep(args, batch, 0, true);
    resolve_all(args, batch, true);
    TEAM_FOR (i, batch.count * n_coarse)
        ((real *)args->to)[batch.first * n_coarse + i] =
            batch.values[i / n_coarse * n_fine + coarse_index(sizes, i % n_coarse)];
}
