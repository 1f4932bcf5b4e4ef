// How the kernel by lines holds its cells. A thread has one line of a cell in registers; shared memory only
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
// Beside what channels.cuh needs, the program defines the two steps, and SPILLED.
#pragma once

#include "kernels/cuda/tensor/components.cuh"
#include "kernels/tensor/even_odd.h"
#include "kernels/tensor/separable.h"

constexpr int HOLDER_SIZE = Q * (STEP_A + (DIM == 3 ? STEP_B : 0));

// On a GPU whose shared memory is too small for them, the arrays are spilled to global memory, where they
// give the same bits. SPILLED is then the count of their numbers, and a launch has at most SPILL_BLOCKS
// blocks.
__device__ real spilled_arrays[SPILLED ? SPILL_BLOCKS * SPILLED : 1];

CELL_INLINE real *block_arrays()
{
    return SPILLED ? spilled_arrays + blockIdx.x * SPILLED : shared_memory<real>();
}

template <class H>
CELL_INLINE real *array_a(H h)
{
    return block_arrays() + h.index * HOLDER_SIZE;
}

template <class H>
CELL_INLINE shared_line own_a(H h)
{
    return {array_a(h) + threadIdx.x, STEP_A};
}

template <class H>
CELL_INLINE shared_line own_b(H h)
{
    return {array_a(h) + Q * STEP_A + threadIdx.x, STEP_B};
}

template <class H>
CELL_INLINE shared_line across_a(H h, thread_place at)
{
    return {array_a(h) + (STEP_A - 1) * at.i + threadIdx.x, 1};
}

template <class H>
CELL_INLINE shared_line across_b(H h, thread_place at)
{
    return {array_a(h) + Q * STEP_A + (STEP_B - Q) * at.j + threadIdx.x, Q};
}

template <class H>
CELL_INLINE bool has_nodes(H h, thread_place at)
{
    return h.nodes == Q || (at.i < h.nodes && at.j < h.nodes);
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

// What lines of nodes are turned into: the values at the points, or the weights of the modes.
template <bool MODES, class H>
struct image {
    static constexpr int size = MODES ? H::nodes : Q;

    template <bool BACK>
    CELL_INLINE void convert(real *line)
    {
        if constexpr (MODES) {
            modes_product(TABLES + H::to_modes, size, BACK, line);
        } else {
            multiply<BACK ? H::nodes : Q, BACK ? Q : H::nodes, 1, H::table>(line);
        }
    }

    // Whether a thread has a line that is converted on the last `done` axes.
    CELL_INLINE bool has_line(thread_place at, int done)
    {
        const int i_size = done < DIM - 1 ? H::nodes : size, j_size = done < 1 ? H::nodes : size;
        return (i_size == Q || at.i < i_size) && (j_size == Q || at.j < j_size);
    }
};

// The own lines, at the nodes or at the points, and their derivatives along themselves.
struct own_lines {
    real value[HOLDERS][Q];
    real slope[HOLDERS][Q];
};

template <bool MODES>
CELL_INLINE void interpolate(thread_place at, own_lines &own)
{
    each_holder<false>([&](auto h) {
        constexpr image<MODES, decltype(h)> to;
        if (!to.has_line(at, 0)) return;
        to.template convert<false>(own.value[h.index]);
        (DIM == 3 ? across_b(h, at) : across_a(h, at)).template put<to.size>(own.value[h.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<false>([&](auto h) {
            constexpr image<MODES, decltype(h)> to;
            if (!to.has_line(at, 1)) return;
            real line[Q];
            own_b(h).template get<h.nodes>(line);
            to.template convert<false>(line);
            across_a(h, at).template put<to.size>(line);
        });
        __syncthreads();
    }
    each_holder<false>([&](auto h) {
        constexpr image<MODES, decltype(h)> to;
        if (!to.has_line(at, DIM - 1)) return;
        own_a(h).template get<h.nodes>(own.value[h.index]);
        to.template convert<false>(own.value[h.index]);
    });
}

template <bool MODES>
CELL_INLINE void interpolate_back(thread_place at, own_lines &own)
{
    each_holder<true>([&](auto h) {
        constexpr image<MODES, decltype(h)> from;
        if (!from.has_line(at, DIM - 1)) return;
        from.template convert<true>(own.value[h.index]);
        own_a(h).template put<h.nodes>(own.value[h.index]);
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<true>([&](auto h) {
            constexpr image<MODES, decltype(h)> from;
            if (!from.has_line(at, 1)) return;
            real line[Q];
            across_a(h, at).template get<from.size>(line);
            from.template convert<true>(line);
            own_b(h).template put<h.nodes>(line);
        });
        __syncthreads();
    }
    each_holder<true>([&](auto h) {
        constexpr image<MODES, decltype(h)> from;
        if (!from.has_line(at, 0)) return;
        (DIM == 3 ? across_b(h, at) : across_a(h, at)).template get<from.size>(own.value[h.index]);
        from.template convert<true>(own.value[h.index]);
    });
}

template <bool OUT>
CELL_INLINE void differentiate_across(thread_place at)
{
    constexpr int table = OUT ? PLAN.tensor.derivative_back : PLAN.tensor.derivative;
    __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (h.gradient) sweep<Q, Q, -1, table>(across_a(h, at), across_a(h, at));
        if (h.gradient && DIM == 3) sweep<Q, Q, -1, table>(across_b(h, at), across_b(h, at));
    });
    __syncthreads();
}

// Leaves the derivatives across the own lines at their places in A and B.
CELL_INLINE void differentiate(thread_place at, own_lines &own)
{
    each_holder<false>([&](auto h) {
        if (!h.gradient) return;
        own_a(h).template put<Q>(own.value[h.index]);
        if (DIM == 3) own_b(h).template put<Q>(own.value[h.index]);
        UNROLL
        for (int q = 0; q < Q; q++) own.slope[h.index][q] = own.value[h.index][q];
        multiply<Q, Q, -1, PLAN.tensor.derivative>(own.slope[h.index]);
    });
    differentiate_across<false>(at);
}

CELL_INLINE void differentiate_back(thread_place at, own_lines &own)
{
    each_holder<true>([&](auto h) {
        if (!h.gradient) return;
        real *value = own.value[h.index], *slope = own.slope[h.index];
        multiply<Q, Q, -1, PLAN.tensor.derivative_back>(slope);
        UNROLL
        for (int q = 0; q < Q; q++) value[q] = h.value ? value[q] + slope[q] : slope[q];
    });
    differentiate_across<true>(at);
    each_holder<true>([&](auto h) {
        if (!h.gradient) return;
        UNROLL
        for (int q = 0; q < Q; q++) {
            own.value[h.index][q] += own_a(h).at[q * STEP_A];
            if (DIM == 3) own.value[h.index][q] += own_b(h).at[q * STEP_B];
        }
    });
}

// The hanging-node passes on the own lines of nodes, in A. In 2D the interpolation next to them uses A too.
template <bool OUT>
CELL_INLINE void resolve_hanging(thread_place at, unsigned mask, own_lines &own)
{
    if (DIM == 2 && OUT) __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (!has_nodes(h, at)) return;
        own_a(h).template put<h.nodes>(own.value[h.index]);
        resolve_line<OUT>(h, mask, DIM - 1, at.i, at.j, own_a(h));
    });
    __syncthreads();
    each_holder<OUT>([&](auto h) {
        if (has_nodes(h, at)) resolve_line<OUT>(h, mask, 0, DIM == 3 ? at.j : at.i, at.i, across_a(h, at));
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_holder<OUT>([&](auto h) {
            const shared_line along_y = {array_a(h) + (STEP_A - Q) * at.j + threadIdx.x, Q};
            if (has_nodes(h, at)) resolve_line<OUT>(h, mask, 1, at.i, at.j, along_y);
        });
        __syncthreads();
    }
    each_holder<OUT>([&](auto h) {
        if (has_nodes(h, at)) own_a(h).template get<h.nodes>(own.value[h.index]);
    });
    if (DIM == 2 && !OUT) __syncthreads();
}
