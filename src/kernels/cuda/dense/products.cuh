// The products of a dense kernel with the tables of a basis.
//
// They take a chunk of the thread's points at a time. Each point has a row for each of the component's
// numbers: its value, and then its reference derivatives.
#pragma once

#include "kernels/cuda/dense/geometry.cuh"

using cell_numbers = by_cell<real>;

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

    // What multiplies number k of each thread in this thread's sum.
    __device__ __forceinline__ void load_row(int sum, int k, real *factors) const
    {
        struct alignas(16) tile_row {
            real of[QUAD];
        };
        const real *tiles = start + corner(sum, k);
        const auto place = [&](int from) { return entry(sum % 2, threadIdx.x % QUAD, k % 2, from); };
        if constexpr (TRANSPOSED) {
            UNROLL
            for (int from = 0; from < QUAD; from++) factors[from] = load_constant(tiles + place(from));
        } else {
            const tile_row row = *(const tile_row *)(tiles + place(k % 2 * 2));
            UNROLL
            for (int from = 0; from < QUAD; from++) factors[from] = row.of[from ^ k % 2 * 2];
        }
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

// Its twin, which makes the same multiplications and additions in the same order.
template <class M>
CELL_INLINE void multiply_by_shuffles(M matrix, const cell_numbers *in, cell_numbers *sums)
{
    UNROLL
    for (int k = 0; k < M::n_in; k++) {
        real all[OWN_CELLS][QUAD];
        UNROLL
        for (int cell = 0; cell < OWN_CELLS; cell++) share_in_quad(in[k].of[cell], all[cell]);
        UNROLL
        for (int n = 0; n < M::n_sums; n++) {
            real factors[QUAD];
            matrix.load_row(n, k, factors);
            UNROLL
            for (int from = 0; from < QUAD; from++) {
                UNROLL
                for (int cell = 0; cell < OWN_CELLS; cell++)
                    sums[n].of[cell] = fma(all[cell][from], factors[from], sums[n].of[cell]);
            }
        }
    }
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
        constexpr bool transposed = c.output && CONFIG.dense.transposes;
        const packed_matrix<(c.output ? dofs : rows), (c.output ? rows : dofs), transposed> matrix = {
            (const real *)args.tables + offset + chunk * step};
        if constexpr (CONFIG.dense.tensor_cores && HAS_TENSOR_CORES<real>)
            multiply_on_tensor_cores(matrix, from, to);
        else
            multiply_by_shuffles(matrix, from, to);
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
