// Hanging nodes on one line in shared memory; kernels/tensor/masks/lines.h has the method.
#pragma once

#include "kernels/cuda/components.cuh"
#include "kernels/tensor/masks/lines.h"

// Numbers in shared memory that are `step` apart.
struct shared_line {
    real *at;
    int step;

    template <int N>
    __device__ __forceinline__ void get(real *numbers) const
    {
        UNROLL
        for (int k = 0; k < N; k++) numbers[k] = at[k * step];
    }

    template <int N>
    __device__ __forceinline__ void put(const real *numbers) const
    {
        UNROLL
        for (int k = 0; k < N; k++) at[k * step] = numbers[k];
    }
};

// The line runs along `axis`, through the nodes `first` and `second` of the other axes.
template <bool TRANSPOSED, class C>
CELL_INLINE void resolve_line(C c, unsigned mask, int axis, int first, int second, shared_line line)
{
    if (!line_hangs(mask, axis, node_side(first, c.nodes),
                    DIM == 3 ? node_side(second, c.nodes) : SIDE_INNER))
        return;
    if (mask & SUMAC_MASK_UPPER(axis)) line = {line.at + (c.nodes - 1) * line.step, -line.step};
    real in[c.nodes], out[c.nodes];
    line.get<c.nodes>(in);
    half_product(TABLES + c.half, c.nodes, TRANSPOSED, in, out);
    line.put<c.nodes>(out);
}
