// The products of a dense kernel with the tables of a basis.
//
// They take a chunk of the thread's points at a time. Each point has a row for each of the component's
// numbers: its value, and then its reference derivatives.
#pragma once

#include "kernels/cuda/dense/geometry.cuh"

constexpr bool TENSOR_CORES = CONFIG.dense.tensor_cores;

using cell_numbers = by_cell<real>;

struct alignas(16) tile_row {
    real of[QUAD];
};

// A matrix that is packed as config.h says, or the transpose of one.
template <int N_SUMS, int N_IN, bool TRANSPOSED>
struct packed_matrix {
    static constexpr int n_sums = N_SUMS, n_in = N_IN;
    const real *start;

    static __device__ __forceinline__ int entry(unsigned sum, unsigned to, unsigned k, unsigned from)
    {
        return TRANSPOSED ? PACKED_ENTRY(N_SUMS, k, from, sum, to) : PACKED_ENTRY(N_IN, sum, to, k, from);
    }

    // The permutation within a tile repeats for each 2 x 2 tiles, so a thread has few different addresses.
    static __device__ __forceinline__ int corner(int sum, int k)
    {
        return entry(sum / 2 * 2, 0, k / 2 * 2, 0);
    }

    // What multiplies number k of each thread in this thread's sum. The parities must be constants.
    __device__ __forceinline__ tile_row load_row(int sum, int sum_parity, int k, int parity) const
    {
        static_assert(!TRANSPOSED, "");
        const int first = corner(sum, k) + entry(sum_parity, threadIdx.x % QUAD, parity, 2 * parity);
        const tile_row stored = *(const tile_row *)(start + first);
        tile_row row;
        UNROLL
        for (int from = 0; from < QUAD; from++) row.of[from] = stored.of[from ^ 2 * parity];
        return row;
    }
};

// sums += M in, where `sums` has room for an even count.
template <class M>
CELL_INLINE void multiply_on_tensor_cores(M matrix, const cell_numbers *in, cell_numbers *sums)
{
    const unsigned quad = threadIdx.x % 32 / QUAD, thread = threadIdx.x % QUAD;
    const real *own[2];
    UNROLL
    for (int k = 0; k < 2; k++) {
        own[k] = matrix.start + M::entry(quad % 2, quad / 2, k, thread);
        forget_origin(own[k]);
    }
    UNROLL
    for (int k = 0; k < M::n_in; k++) {
        UNROLL
        for (int n = 0; n < M::n_sums; n += 2)
            tensor_core_product(in[k].of, load_constant(own[k % 2] + M::corner(n, k)), sums[n].of,
                                sums[n + 1].of);
    }
}

// Calls visit(index, index % 2) for a component's DoFs. Unrolled, the twin's code for many DoFs would take a
// minute to compile, so those stay in a loop, and in local memory.
template <int COUNT, class F>
CELL_INLINE void each_own_dof(const F &visit)
{
    constexpr bool unrolls = !CONFIG.dense.loops_over_dofs;
    UNROLL_IF(unrolls)
    for (int even = 0; even < COUNT; even += 2) {
        visit(even, 0);
        if (even + 1 < COUNT) visit(even + 1, 1);
    }
}

// One number of each thread in a quad.
struct quad_numbers {
    real of[OWN_CELLS][QUAD];

    __device__ __forceinline__ void share(cell_numbers own)
    {
        UNROLL
        for (int cell = 0; cell < OWN_CELLS; cell++) share_in_quad(own.of[cell], of[cell]);
    }

    __device__ __forceinline__ void add_to(cell_numbers &sum, const tile_row &factors) const
    {
        UNROLL
        for (int j = 0; j < OWN_CELLS * QUAD; j++)
            sum.of[j / QUAD] = fma(of[j / QUAD][j % QUAD], factors.of[j % QUAD], sum.of[j / QUAD]);
    }
};

// The twin of the tensor cores, in both directions. Each sum gets the same terms in the same order.
template <class M>
CELL_INLINE void evaluate_by_shuffles(M matrix, const cell_numbers *dofs, cell_numbers *rows)
{
    each_own_dof<M::n_in>([&](int k, int odd) {
        quad_numbers all;
        all.share(dofs[k]);
        UNROLL
        for (int n = 0; n < M::n_sums; n++) all.add_to(rows[n], matrix.load_row(n, n % 2, k, odd));
    });
}

template <class M>
CELL_INLINE void integrate_by_shuffles(M matrix, const cell_numbers *rows, cell_numbers *dofs)
{
    quad_numbers all[M::n_in];
    UNROLL
    for (int k = 0; k < M::n_in; k++) all[k].share(rows[k]);
    each_own_dof<M::n_sums>([&](int n, int odd) {
        cell_numbers sum = dofs[n];
        UNROLL
        for (int k = 0; k < M::n_in; k++) all[k].add_to(sum, matrix.load_row(n, odd, k, k % 2));
        dofs[n] = sum;
    });
}

// Adds to `to` the product of `from` with the component's table at POINTS points of a chunk: from the DoFs to
// the rows for an input, and back for an output.
template <class RULE, int POINTS, class C>
CELL_INLINE void multiply_by_table(const cell_arguments &args, C c, int chunk, const cell_numbers *from,
                                   cell_numbers *to)
{
    constexpr int chunk_points = CONFIG.dense.chunk_points[RULE::modal];
    constexpr int rows = POINTS * c.numbers, dofs = own_count(c.n_dofs);
    if constexpr (CELL_THREADS == QUAD) {
        constexpr int offset = CONFIG.dense.matrices[RULE::modal][c.output][c.index];
        constexpr int step = PACKED_SIZE(chunk_points * c.numbers, dofs);
        constexpr bool transposed = c.output && TENSOR_CORES;
        const packed_matrix<(c.output ? dofs : rows), (c.output ? rows : dofs), transposed> matrix = {
            (const real *)args.tables + offset + chunk * step};
        if constexpr (TENSOR_CORES)
            multiply_on_tensor_cores(matrix, from, to);
        else if constexpr (c.output)
            integrate_by_shuffles(matrix, from, to);
        else
            evaluate_by_shuffles(matrix, from, to);
    } else {
        constexpr int offset = RULE::modal ? c.modal : c.dense;
        UNROLL
        for (int row = 0; row < rows; row++) {
            const int along = row % c.numbers + !c.value, q = chunk * chunk_points + row / c.numbers;
            UNROLL
            for (int i = 0; i < dofs; i++)
                to[c.output ? i : row].of[0] +=
                    TABLES[offset + (along * RULE::n_points + q) * dofs + i] * from[c.output ? row : i].of[0];
        }
    }
}
