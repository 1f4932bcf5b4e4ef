/* The hanging-node passes for cells that differ from lane to lane. Factors of 0 and 1 stand in for branches.
 */
#pragma once

#include "kernels/cell/hanging.h"

enum {
    LINE_KINDS = SIDE_COUNT * SIDE_COUNT /* first side + SIDE_COUNT * second side */
};

typedef struct {
    wide upper[3];
    wide hangs[3][LINE_KINDS];
    bool any[3][LINE_KINDS];
} lane_masks;

CELL_INLINE void lane_masks_fill(const uint16_t *masks, int dim, lane_masks *out)
{
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        if (axis == dim) break;
        EACH_LANE (l) LANE(out->upper[axis], l) = (masks[l] & SUMAC_MASK_UPPER(axis)) != 0;
        UNROLL
        for (int kind = 0; kind < LINE_KINDS; kind++) {
            int any = 0;
            EACH_LANE (l) {
                const int hangs = line_hangs(masks[l], axis, kind % SIDE_COUNT, kind / SIDE_COUNT);
                LANE(out->hangs[axis][kind], l) = (real)hangs;
                any |= hangs;
            }
            out->any[axis][kind] = any;
        }
    }
}

CELL_INLINE int line_kind(int dim, int nodes, int first, int second)
{
    return node_side(first, nodes) + SIDE_COUNT * (dim == 3 ? node_side(second, nodes) : SIDE_INNER);
}

/* Whether a pass touches this node in any lane. */
CELL_INLINE bool node_hangs(const lane_masks *masks, int dim, int nodes, int node)
{
    const int x = node % nodes, y = node / nodes % nodes, z = node / (nodes * nodes);
    return masks->any[0][line_kind(dim, nodes, y, z)] || masks->any[1][line_kind(dim, nodes, x, z)] ||
           (dim == 3 && masks->any[2][line_kind(dim, nodes, x, y)]);
}

CELL_INLINE void resolve_line(const real *half, int nodes, bool transposed, wide upper, wide hangs,
                              wide *line, int step)
{
    const wide lower = 1 - upper, as_upper = hangs * upper, as_lower = hangs * lower, kept = 1 - hangs;
    wide in[MOST_NODES], out[MOST_NODES];
    UNROLL
    for (int j = 0; j < nodes; j++) in[j] = lower * line[j * step] + upper * line[(nodes - 1 - j) * step];
    half_product(half, nodes, transposed, in, out);
    UNROLL
    for (int j = 0; j < nodes; j++)
        line[j * step] = kept * line[j * step] + as_lower * out[j] + as_upper * out[nodes - 1 - j];
}

CELL_INLINE void resolve_masks(const lane_masks *masks, const real *half, int dim, int nodes, bool transposed,
                               wide *values)
{
    for (int axis = 0, step = 1; axis < dim; axis++, step *= nodes) {
        const int first_step = axis == 0 ? nodes : 1, second_step = axis == 2 ? nodes : nodes * nodes;
        TEAM_FOR (line, dim == 3 ? nodes * nodes : nodes) {
            const int first = line % nodes, second = line / nodes,
                      kind = line_kind(dim, nodes, first, second);
            if (masks->any[axis][kind])
                resolve_line(half, nodes, transposed, masks->upper[axis], masks->hangs[axis][kind],
                             values + first * first_step + second * second_step, step);
        }
        TEAM_SYNC();
    }
}
