/* A transfer's work on a group of units, written once for the CPU and the GPU. The including file defines
 * `real`, CELL_INLINE, UNROLL, TEAM_FOR, TEAM_SYNC, load_constant and add_without_waiting.
 *
 * A unit's values stay in one array with room for its fine nodes. The coarse ones stand in its lowest corner,
 * and each sweep stretches or shrinks the lines along one axis in place. */
#pragma once

#include <stdbool.h>

typedef real simd;

#include "kernels/tensor/masks/lines.h"
#include "kernels/prolongation/arguments.h"

/* The shape and the count are constants wherever speed matters. */
typedef struct {
    transfer_shape shape;
    int count;
    int64_t first;
    real *values; /* [count][fine nodes] */
} unit_group;

CELL_INLINE int raised(int base, int exponent)
{
    return exponent == 0 ? 1 : exponent == 1 ? base : exponent == 2 ? base * base : base * base * base;
}

/* From a node's number among the coarse ones to its place in the array. */
CELL_INLINE int in_corner(transfer_shape shape, int node)
{
    const int rest = node / shape.coarse;
    return node % shape.coarse + shape.fine * (rest % shape.coarse + shape.fine * (rest / shape.coarse));
}

/* line = table line, or table^T line, for a table of `rows` by `columns`. */
CELL_INLINE void multiply_line(const real *table, int rows, int columns, bool transposed, real *line,
                               int stride)
{
    const int n_in = transposed ? rows : columns, n_out = transposed ? columns : rows;
    real in[TRANSFER_MOST_NODES];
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
CELL_INLINE void sweep(const transfer_arguments *args, unit_group group, int axis, bool transposed)
{
    const transfer_shape shape = group.shape;
    const int stride = raised(shape.fine, axis), lines = stride * raised(shape.coarse, shape.dim - 1 - axis);
    TEAM_FOR (i, group.count * lines) {
        const int unit = i / lines, line = i % lines;
        const int place = load_constant(args->kinds + group.first + unit) >> KIND_PLACE(axis) & 3;
        const int start = line % stride + stride * shape.fine * in_corner(shape, line / stride);
        multiply_line((const real *)args->tables + transfer_table(shape, place), shape.fine, shape.coarse,
                      transposed, group.values + unit * raised(shape.fine, shape.dim) + start, stride);
    }
    TEAM_SYNC();
}

/* The coarse cell's hanging nodes, as in kernels/tensor/masks/lines.h. */
CELL_INLINE void resolve(const transfer_arguments *args, unit_group group, int axis, bool transposed)
{
    const transfer_shape shape = group.shape;
    const int n = shape.coarse, lines = raised(n, shape.dim - 1);
    TEAM_FOR (i, group.count * lines) {
        const int unit = i / lines, first = i % n, second = i % lines / n;
        const unsigned mask = load_constant(args->kinds + group.first + unit);
        const int start =
            first * (axis == 0 ? shape.fine : 1) + second * raised(shape.fine, axis == 2 ? 1 : 2);
        if (line_hangs(mask, axis, node_side(first, n),
                       shape.dim == 3 ? node_side(second, n) : (int)SIDE_INNER))
            multiply_line((const real *)args->tables +
                              transfer_half(shape, (mask & SUMAC_MASK_UPPER(axis)) != 0),
                          n, n, transposed, group.values + unit * raised(shape.fine, shape.dim) + start,
                          raised(shape.fine, axis));
    }
    TEAM_SYNC();
}

CELL_INLINE bool may_hang(const transfer_arguments *args, unit_group group)
{
    return args->masked &&
           (group.count > 1 || (load_constant(args->kinds + group.first) & ((1 << KIND_PLACE(0)) - 1)));
}

CELL_INLINE void resolve_all(const transfer_arguments *args, unit_group group, bool transposed)
{
    if (!may_hang(args, group)) return;
    resolve(args, group, 0, transposed);
    resolve(args, group, 1, transposed);
    if (group.shape.dim == 3) resolve(args, group, 2, transposed);
}

/* to += P from. No two slots own one unknown. */
CELL_INLINE void prolong_group(const transfer_arguments *args, unit_group group)
{
    const transfer_shape shape = group.shape;
    const int n_fine = raised(shape.fine, shape.dim), n_coarse = raised(shape.coarse, shape.dim);
    TEAM_FOR (i, group.count * n_coarse) {
        const int32_t unknown = load_constant(args->coarse_map + group.first * n_coarse + i);
        group.values[i / n_coarse * n_fine + in_corner(shape, i % n_coarse)] =
            unknown < 0 ? 0 : load_constant((const real *)args->from + unknown);
    }
    TEAM_SYNC();
    resolve_all(args, group, false);
    sweep(args, group, 0, false);
    sweep(args, group, 1, false);
    if (shape.dim == 3) sweep(args, group, 2, false);
    TEAM_FOR (i, group.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + group.first * n_fine + i);
        if (unknown >= 0) add_without_waiting((real *)args->to + unknown, group.values[i]);
    }
}

/* The units' parts of P^T (from - minus). */
CELL_INLINE void restrict_group(const transfer_arguments *args, unit_group group)
{
    const transfer_shape shape = group.shape;
    const int n_fine = raised(shape.fine, shape.dim), n_coarse = raised(shape.coarse, shape.dim);
    TEAM_FOR (i, group.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + group.first * n_fine + i);
        group.values[i] = unknown < 0 ? 0
                                      : load_constant((const real *)args->from + unknown) -
                                            load_constant((const real *)args->minus + unknown);
    }
    TEAM_SYNC();
    if (shape.dim == 3) sweep(args, group, 2, true);
    sweep(args, group, 1, true);
    sweep(args, group, 0, true);
    resolve_all(args, group, true);
    TEAM_FOR (i, group.count * n_coarse)
        ((real *)args->parts)[group.first * n_coarse + i] =
            group.values[i / n_coarse * n_fine + in_corner(shape, i % n_coarse)];
}

CELL_INLINE void sum_parts(const transfer_arguments *args, int32_t unknown)
{
    const int32_t end = load_constant(args->starts + unknown + 1);
    real sum = 0;
    for (int32_t k = load_constant(args->starts + unknown); k < end; k++)
        sum += load_constant((const real *)args->parts + load_constant(args->places + k));
    ((real *)args->to)[unknown] = sum;
}
