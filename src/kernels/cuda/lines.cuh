// How the tuned kernel holds its cells. A thread has one line of a cell in registers; shared memory only
// turns lines.
//
// A cell has Q^(dim-1) threads, (i, j) with i fastest. Each component of a field has two arrays, A and B, in
// which entry q of a thread's own line is at [thread + q * STEP]. Seen from the other side,
//
//     in A, thread (i, j) takes the line across the threads (*, j), at their entry i;
//     in B, thread (i, j) takes the line across the threads (i, *), at their entry j.
//
// With STEP_A = 1 and STEP_B = Q modulo the number of banks, none of the four accesses has a bank conflict.
//
// The program defines PLAN, TABLES, CELLS (in a block), GROUP (the repeats that a block takes) and the two
// steps.
#pragma once

#include "kernels/cell/hanging.h"
#include "kernels/cell/line.h"

constexpr int DIM = PLAN.dim, Q = PLAN.points;
constexpr int LINES = DIM == 3 ? Q * Q : Q, THREADS = CELLS * LINES;
constexpr int CHANNELS = PLAN.n_in > PLAN.n_out ? PLAN.n_in : PLAN.n_out;
constexpr int HOLDERS = GROUP * CHANNELS;
constexpr int HOLDER_SIZE = Q * (STEP_A + (DIM == 3 ? STEP_B : 0));

// A thread gathers a line along the last axis. Interpolation turns it, and leaves it one along the first.
constexpr int OWN_AXIS = PLAN.collocated ? DIM - 1 : 0;
constexpr int AXIS_A = OWN_AXIS == 0 ? 1 : 0, AXIS_B = OWN_AXIS == 2 ? 1 : 2;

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
    static constexpr plan_channel channel = OUT ? PLAN.out[CHANNEL] : PLAN.in[CHANNEL];
    static constexpr int nodes = channel.nodes, number = channel.number, source = channel.source;
    static constexpr int map = channel.map, map_step = channel.map_step;
    static constexpr int table = OUT ? channel.to_nodes : channel.to_points, half = channel.half;
    static constexpr int plane = DIM == 3 ? nodes * nodes : nodes;
    static constexpr bool value = channel.value, gradient = channel.gradient;
    static constexpr int repeat = REPEAT, index = REPEAT * CHANNELS + CHANNEL;

    CELL_INLINE real *array_a()
    {
        return shared_memory<real>() + index * HOLDER_SIZE;
    }
    CELL_INLINE shared_line own_a()
    {
        return {array_a() + threadIdx.x, STEP_A};
    }
    CELL_INLINE shared_line own_b()
    {
        return {array_a() + Q * STEP_A + threadIdx.x, STEP_B};
    }
    CELL_INLINE shared_line across_a(thread_place at)
    {
        return {array_a() + (STEP_A - 1) * at.i + threadIdx.x, 1};
    }
    CELL_INLINE shared_line across_b(thread_place at)
    {
        return {array_a() + Q * STEP_A + (STEP_B - Q) * at.j + threadIdx.x, Q};
    }
    CELL_INLINE bool has_nodes(thread_place at)
    {
        return nodes == Q || (at.i < nodes && at.j < nodes);
    }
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

template <int CHANNEL = 1>
CELL_INLINE constexpr bool same_nodes_out()
{
    if constexpr (CHANNEL < PLAN.n_out)
        return holder<true, CHANNEL, 0>::nodes == holder<true, 0, 0>::nodes && same_nodes_out<CHANNEL + 1>();
    else
        return true;
}

// In place, in registers.
template <int M, int N, int SIGN, int TABLE>
CELL_INLINE void multiply(real *line)
{
    real in[N];
    UNROLL
    for (int k = 0; k < N; k++) in[k] = line[k];
    line_product(TABLES + TABLE, M, N, SIGN, in, line);
}

template <int M, int N, int SIGN, int TABLE>
CELL_INLINE void sweep(shared_line from, shared_line to)
{
    real line[Q];
    from.get<N>(line);
    multiply<M, N, SIGN, TABLE>(line);
    to.put<M>(line);
}

// The own lines, at the nodes or at the points, and their derivatives along themselves.
struct own_lines {
    real value[HOLDERS][Q];
    real slope[HOLDERS][Q];
};

CELL_INLINE void interpolate(thread_place at, own_lines &own)
{
    each_holder<false>([&](auto h) {
        if (!h.has_nodes(at)) return;
        multiply<Q, h.nodes, 1, h.table>(own.value[h.index]);
        (DIM == 3 ? h.across_b(at) : h.across_a(at)).template put<Q>(own.value[h.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<false>([&](auto h) {
            if (h.nodes == Q || at.i < h.nodes) sweep<Q, h.nodes, 1, h.table>(h.own_b(), h.across_a(at));
        });
        __syncthreads();
    }
    each_holder<false>([&](auto h) {
        h.own_a().template get<h.nodes>(own.value[h.index]);
        multiply<Q, h.nodes, 1, h.table>(own.value[h.index]);
    });
}

CELL_INLINE void interpolate_back(thread_place at, own_lines &own)
{
    each_holder<true>([&](auto h) {
        multiply<h.nodes, Q, 1, h.table>(own.value[h.index]);
        h.own_a().template put<h.nodes>(own.value[h.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<true>([&](auto h) {
            if (h.nodes == Q || at.i < h.nodes) sweep<h.nodes, Q, 1, h.table>(h.across_a(at), h.own_b());
        });
        __syncthreads();
    }
    each_holder<true>([&](auto h) {
        if (!h.has_nodes(at)) return;
        (DIM == 3 ? h.across_b(at) : h.across_a(at)).template get<Q>(own.value[h.index]);
        multiply<h.nodes, Q, 1, h.table>(own.value[h.index]);
    });
}

template <bool OUT>
CELL_INLINE void differentiate_across(thread_place at)
{
    constexpr int table = OUT ? PLAN.derivative_back : PLAN.derivative;
    __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (h.gradient) sweep<Q, Q, -1, table>(h.across_a(at), h.across_a(at));
        if (h.gradient && DIM == 3) sweep<Q, Q, -1, table>(h.across_b(at), h.across_b(at));
    });
    __syncthreads();
}

// Leaves the derivatives across the own lines at their places in A and B.
CELL_INLINE void differentiate(thread_place at, own_lines &own)
{
    each_holder<false>([&](auto h) {
        if (!h.gradient) return;
        h.own_a().template put<Q>(own.value[h.index]);
        if (DIM == 3) h.own_b().template put<Q>(own.value[h.index]);
        UNROLL
        for (int q = 0; q < Q; q++) own.slope[h.index][q] = own.value[h.index][q];
        multiply<Q, Q, -1, PLAN.derivative>(own.slope[h.index]);
    });
    differentiate_across<false>(at);
}

CELL_INLINE void differentiate_back(thread_place at, own_lines &own)
{
    each_holder<true>([&](auto h) {
        if (!h.gradient) return;
        real *value = own.value[h.index], *slope = own.slope[h.index];
        multiply<Q, Q, -1, PLAN.derivative_back>(slope);
        UNROLL
        for (int q = 0; q < Q; q++) value[q] = h.value ? value[q] + slope[q] : slope[q];
    });
    differentiate_across<true>(at);
    each_holder<true>([&](auto h) {
        if (!h.gradient) return;
        UNROLL
        for (int q = 0; q < Q; q++) {
            own.value[h.index][q] += h.own_a().at[q * STEP_A];
            if (DIM == 3) own.value[h.index][q] += h.own_b().at[q * STEP_B];
        }
    });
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

// The hanging-node passes on the own lines of nodes, in A. In 2D the interpolation next to them uses A too.
template <bool OUT>
CELL_INLINE void resolve_hanging(thread_place at, unsigned mask, own_lines &own)
{
    if (DIM == 2 && OUT) __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (!h.has_nodes(at)) return;
        h.own_a().template put<h.nodes>(own.value[h.index]);
        resolve_line<OUT>(h, mask, DIM - 1, at.i, at.j, h.own_a());
    });
    __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (h.has_nodes(at)) resolve_line<OUT>(h, mask, 0, DIM == 3 ? at.j : at.i, at.i, h.across_a(at));
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<OUT>([&](auto h) {
            const shared_line along_y = {h.array_a() + (STEP_A - Q) * at.j + threadIdx.x, Q};
            if (h.has_nodes(at)) resolve_line<OUT>(h, mask, 1, at.i, at.j, along_y);
        });
        __syncthreads();
    }
    each_holder<OUT>([&](auto h) {
        if (h.has_nodes(at)) h.own_a().template get<h.nodes>(own.value[h.index]);
    });
    if (DIM == 2 && !OUT) __syncthreads();
}
