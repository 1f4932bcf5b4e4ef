/* The hanging-node sweeps for cells whose masks differ from lane to lane. A line is worked on if it hangs in
 * any lane, and the other lanes keep their values. */
#pragma once

#include "kernels/tensor/masks/lines.h"

enum {
    LINE_KINDS = SIDE_COUNT * SIDE_COUNT, /* the bits of hanging_lines */
    UPPER_BITS = 3 * LINE_KINDS
};

/* Bit axis * LINE_KINDS + kind says that such lines hang, and bit UPPER_BITS + axis that the cell is the
 * upper half of its parent. */
typedef struct {
    simd_bits lanes;
    uint32_t any;
} lane_masks;

CELL_FUNCTION void lane_masks_fill(const uint16_t *masks, lane_masks *out)
{
    out->any = 0;
    EACH_LANE (l) {
        uint32_t bits = 0;
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            bits |= hanging_lines(masks[l], axis) << axis * LINE_KINDS |
                    (uint32_t)((masks[l] & SUMAC_MASK_UPPER(axis)) != 0) << (UPPER_BITS + axis);
        LANE_BITS(out->lanes, l) = (int32_t)bits;
        out->any |= bits;
    }
}

CELL_INLINE int line_bit(int dim, int nodes, int axis, int first, int second)
{
    return axis * LINE_KINDS + node_side(first, nodes) +
           SIDE_COUNT * (dim == 3 ? node_side(second, nodes) : SIDE_INNER);
}

/* Whether a sweep touches this node in any lane. */
CELL_INLINE bool node_hangs(const lane_masks *masks, int dim, int nodes, int node)
{
    const int x = node % nodes, y = node / nodes % nodes, z = node / (nodes * nodes);
    return masks->any >> line_bit(dim, nodes, 0, y, z) & 1 ||
           masks->any >> line_bit(dim, nodes, 1, x, z) & 1 ||
           (dim == 3 && masks->any >> line_bit(dim, nodes, 2, x, y) & 1);
}

CELL_INLINE void resolve_line(const real *half, int nodes, simd_bits upper, simd_bits hangs, simd *line,
                              int step)
{
    simd in[MOST_NODES], out[MOST_NODES];
    UNROLL
    for (int j = 0; j < nodes; j++) in[j] = simd_select(upper, line[(nodes - 1 - j) * step], line[j * step]);
    half_product(half, nodes, false, in, out);
    UNROLL
    for (int j = 0; j < nodes; j++)
        line[j * step] = simd_select(hangs, simd_select(upper, out[nodes - 1 - j], out[j]), line[j * step]);
}

/* `half` is the tensor_basis table of that name, or its transpose. */
CELL_INLINE void resolve_masks(const lane_masks *masks, const real *half, int dim, int nodes, simd *values)
{
    const lane_masks own = *masks;
    for (int axis = 0, step = 1; axis < dim; axis++, step *= nodes) {
        const int first_step = axis == 0 ? nodes : 1, second_step = axis == 2 ? nodes : nodes * nodes;
        const simd_bits upper = has_bit(own.lanes, UPPER_BITS + axis);
        TEAM_FOR (line, dim == 3 ? nodes * nodes : nodes) {
            const int first = line % nodes, second = line / nodes,
                      bit = line_bit(dim, nodes, axis, first, second);
            if (own.any >> bit & 1)
                resolve_line(half, nodes, upper, has_bit(own.lanes, bit),
                             values + first * first_step + second * second_step, step);
        }
        TEAM_SYNC();
    }
}

CELL_FUNCTION void resolve_any_masks(const lane_masks *masks, const real *half, int dim, int nodes,
                                     simd *values)
{
    resolve_masks(masks, half, dim, nodes, values);
}
