/* Hanging nodes. After the gather, the nodes of a hanging face or edge hold the values of the whole coarse
 * one. One sweep for each axis replaces every line of nodes that lies in such a face, or is such an edge, by
 * its interpolation onto the cell's half. The sweeps commute, so their transposes can run in the same order.
 */
#pragma once

#include <stdint.h>
#include <sumac/mask.h>

/* Where a node lies on an axis. */
enum {
    SIDE_LOWER,
    SIDE_UPPER,
    SIDE_INNER,
    SIDE_COUNT
};

CELL_INLINE int node_side(int node, int nodes)
{
    return node == 0 ? SIDE_LOWER : node == nodes - 1 ? SIDE_UPPER : SIDE_INNER;
}

/* The lines along `axis` differ by their sides on the two other axes, in their order; in 2D the second is
 * inner. Bit first + SIDE_COUNT * second says whether such a line hangs. */
CELL_INLINE uint32_t hanging_lines(unsigned mask, int axis)
{
    const int first = axis == 0 ? 1 : 0, second = axis == 2 ? 1 : 2;
    const uint32_t on_first = 0111U << ((mask & SUMAC_MASK_UPPER(first)) != 0);
    const uint32_t on_second = mask & SUMAC_MASK_UPPER(second) ? 070 : 07;
    return on_first * ((mask & SUMAC_MASK_FACE(first)) != 0) |
           on_second * ((mask & SUMAC_MASK_FACE(second)) != 0) |
           (on_first & on_second) * ((mask & SUMAC_MASK_EDGE(axis)) != 0);
}

CELL_INLINE bool line_hangs(unsigned mask, int axis, int first_side, int second_side)
{
    return hanging_lines(mask, axis) >> (first_side + SIDE_COUNT * second_side) & 1;
}

/* out = H in, or H^T in, where H interpolates onto the lower half. For the upper half both lines are
 * reversed. */
CELL_INLINE void half_product(const real *half, int nodes, bool transposed, const simd *in, simd *out)
{
    const int row_step = transposed ? 1 : nodes, column_step = transposed ? nodes : 1;
    UNROLL
    for (int i = 0; i < nodes; i++) {
        simd sum = half[i * row_step] * in[0];
        UNROLL
        for (int j = 1; j < nodes; j++) sum += half[i * row_step + j * column_step] * in[j];
        out[i] = sum;
    }
}
