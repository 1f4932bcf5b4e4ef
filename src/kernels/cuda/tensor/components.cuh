// The components of the fields in a tuned kernel, known at compile time.
//
// The program defines PLAN, TABLES, CELLS and THREADS (in a block), GROUP (the repeats that a thread takes),
// RESIDENT (blocks on a multiprocessor), FORMS (a bit for each form of geometry that occurs) and MASKED.
#pragma once

#include "kernels/tensor/masks/lines.h"

constexpr int DIM = PLAN.dim, Q = PLAN.tensor.points;
constexpr int LINES = DIM == 3 ? Q * Q : Q;
constexpr int CHANNELS = PLAN.n_in > PLAN.n_out ? PLAN.n_in : PLAN.n_out;
constexpr int HOLDERS = GROUP * CHANNELS;

// Points are worked on in lines. Those of nodes run along the last axis, and interpolation turns them.
constexpr int OWN_AXIS = PLAN.tensor.collocated ? DIM - 1 : 0;
constexpr int AXIS_A = OWN_AXIS == 0 ? 1 : 0, AXIS_B = OWN_AXIS == 2 ? 1 : 2;

// A line of a cell: its number, and its place on the axes A and B.
struct thread_place {
    int cell, line, i, j;
};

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

// One component of one repeat. The k-th in channel and the k-th out channel take turns in the same holder.
template <bool OUT, int CHANNEL, int REPEAT>
struct holder {
    static constexpr plan_component channel = OUT ? PLAN.out[CHANNEL] : PLAN.in[CHANNEL];
    static constexpr int nodes = channel.tensor.nodes, number = channel.point_offset, source = channel.source;
    static constexpr int map = channel.map_offset, map_step = channel.instance_step;
    static constexpr int table = OUT ? channel.tensor.to_nodes : channel.tensor.to_points,
                         half = channel.tensor.half;
    static constexpr int values = channel.tensor.values, derivatives = channel.tensor.derivatives;
    static constexpr int to_modes = channel.tensor.to_modes, eigenvalues = channel.tensor.eigenvalues;
    static constexpr int plane = DIM == 3 ? nodes * nodes : nodes;
    static constexpr bool value = channel.value, gradient = channel.gradient;
    static constexpr int instance = REPEAT, index = REPEAT * CHANNELS + CHANNEL;
};

template <bool OUT, int REPEAT, int CHANNEL = 0, class F>
CELL_INLINE void each_channel(const F &visit)
{
    if constexpr (CHANNEL < (OUT ? PLAN.n_out : PLAN.n_in)) {
        visit(holder<OUT, CHANNEL, REPEAT>());
        each_channel<OUT, REPEAT, CHANNEL + 1>(visit);
    }
}

template <bool OUT, int REPEAT = 0, class F>
CELL_INLINE void each_holder(const F &visit)
{
    if constexpr (REPEAT < GROUP) {
        each_channel<OUT, REPEAT>(visit);
        each_holder<OUT, REPEAT + 1>(visit);
    }
}

template <bool OUT, int CHANNEL = 0>
CELL_INLINE constexpr bool any_gradient()
{
    if constexpr (CHANNEL < (OUT ? PLAN.n_out : PLAN.n_in))
        return holder<OUT, CHANNEL, 0>::gradient || any_gradient<OUT, CHANNEL + 1>();
    else
        return false;
}

// `first` and `second` are the line's nodes on the other axes.
template <bool OUT, class H>
CELL_INLINE void resolve_line(H h, unsigned mask, int axis, int first, int second, shared_line line)
{
    if (!line_hangs(mask, axis, node_side(first, h.nodes),
                    DIM == 3 ? node_side(second, h.nodes) : SIDE_INNER))
        return;
    if (mask & SUMAC_MASK_UPPER(axis)) line = {line.at + (h.nodes - 1) * line.step, -line.step};
    real in[h.nodes], out[h.nodes];
    line.get<h.nodes>(in);
    half_product(TABLES + h.half, h.nodes, OUT, in, out);
    line.put<h.nodes>(out);
}
