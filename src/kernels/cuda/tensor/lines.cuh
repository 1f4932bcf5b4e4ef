// How the kernels by lines hold their cells. Each thread has one line of a cell in its registers, and applies
// the 1D matrices to it. Shared memory is used only to transpose the data between axes.
//
// A cell has Q^(dim-1) threads, (i, j) with i fastest. Each component has two arrays in shared memory, A and
// B, in which entry q of a thread's own line is at [thread + q * STEP]. A thread also sees a line across the
// others:
//
//     in A, thread (i, j) sees entry i of the threads (*, j), which exchanges its line's axis with that of i;
//     in B, thread (i, j) sees entry j of the threads (i, *), which exchanges it with that of j.
//
// With STEP_A = 1 and STEP_B = Q modulo the number of banks, none of the four accesses has a bank conflict.
#pragma once

#include "kernels/cuda/tensor/geometry.cuh"
#include "kernels/cuda/tensor/hanging.cuh"

constexpr int STEP_A = CONFIG.step_a, STEP_B = CONFIG.step_b;
constexpr int ARRAYS_SIZE = Q * (STEP_A + (DIM == 3 ? STEP_B : 0)); // A and B of one component

// A thread's own lines, at the nodes or at the points, and their derivatives along themselves.
struct own_lines {
    real value[THREAD_COMPONENTS][Q];
    real slope[THREAD_COMPONENTS][Q];
};

// On a GPU whose shared memory is too small for them, the arrays stand here, where they give the same bits.
__device__ real spilled_arrays[SPILLED ? SPILL_BLOCKS * SPILLED : 1];

CELL_INLINE real *block_arrays()
{
    return SPILLED ? spilled_arrays + blockIdx.x * SPILLED : shared_memory<real>();
}

template <class C>
CELL_INLINE real *array_a(C c)
{
    return block_arrays() + c.index * ARRAYS_SIZE;
}

template <class C>
CELL_INLINE shared_line own_a(C c)
{
    return {array_a(c) + threadIdx.x, STEP_A};
}

template <class C>
CELL_INLINE shared_line own_b(C c)
{
    return {array_a(c) + Q * STEP_A + threadIdx.x, STEP_B};
}

template <class C>
CELL_INLINE shared_line across_a(C c, line_index at)
{
    return {array_a(c) + (STEP_A - 1) * at.i + threadIdx.x, 1};
}

template <class C>
CELL_INLINE shared_line across_b(C c, line_index at)
{
    return {array_a(c) + Q * STEP_A + (STEP_B - Q) * at.j + threadIdx.x, Q};
}

// With fewer nodes than points, some threads have no line of nodes.
template <class C>
CELL_INLINE bool has_nodes(C c, line_index at)
{
    return c.nodes == Q || (at.i < c.nodes && at.j < c.nodes);
}

// Interpolates to the hanging nodes of the own lines, axis by axis, or for the outputs does the transpose. It
// works in A, which in 2D the interpolation next to it uses too.
template <bool OUTPUT>
CELL_INLINE void resolve_hanging(line_index at, unsigned mask, own_lines &own)
{
    if (DIM == 2 && OUTPUT) __syncthreads();
    each_component<OUTPUT>([&](auto c) {
        if (!has_nodes(c, at)) return;
        own_a(c).template put<c.nodes>(own.value[c.index]);
        resolve_line<OUTPUT>(c, mask, DIM - 1, at.i, at.j, own_a(c));
    });
    __syncthreads();
    each_component<OUTPUT>([&](auto c) {
        if (has_nodes(c, at)) resolve_line<OUTPUT>(c, mask, 0, DIM == 3 ? at.j : at.i, at.i, across_a(c, at));
    });
    __syncthreads();
    if constexpr (DIM == 3) {
        each_component<OUTPUT>([&](auto c) {
            const shared_line along_y = {array_a(c) + (STEP_A - Q) * at.j + threadIdx.x, Q};
            if (has_nodes(c, at)) resolve_line<OUTPUT>(c, mask, 1, at.i, at.j, along_y);
        });
        __syncthreads();
    }
    each_component<OUTPUT>([&](auto c) {
        if (has_nodes(c, at)) own_a(c).template get<c.nodes>(own.value[c.index]);
    });
    if (DIM == 2 && !OUTPUT) __syncthreads();
}
