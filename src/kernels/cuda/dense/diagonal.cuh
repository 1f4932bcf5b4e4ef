// The diagonal for dense tables, with the patches of the apply. A thread takes a few DoFs of one cell.
//
// Entry i is the sum over points and over pairs (a, b) of D_a phi_i M_ab D_b phi_i, where M is the matrix at
// a point and D_a takes the value or a reference derivative.
#pragma once

#include "kernels/cuda/dense/geometry.cuh"
#include "kernels/cuda/paired_sums.cuh"

constexpr int PIECE_DOFS = PLAN.largest < 12 ? PLAN.largest : 12;
constexpr int PIECES = (PLAN.largest + PIECE_DOFS - 1) / PIECE_DOFS;

// Of one shape function at one point.
template <class RULE, class C>
CELL_INLINE point_numbers tabulated(const cell_arguments &args, C c, int q, int local)
{
    const real *table = (const real *)args.tables + (RULE::modal ? c.modal : c.dense) + q * c.n_dofs + local;
    point_numbers found = {};
    UNROLL
    for (int a = !c.value; a < !c.value + c.numbers; a++)
        found[a] = load_constant(table + a * RULE::n_points * c.n_dofs);
    return found;
}

// The function with the coefficient `weight(local)` for each shape function.
template <class RULE, class C, class F>
CELL_INLINE point_numbers combine(const cell_arguments &args, C c, int q, const F &weight)
{
    point_numbers sum = {};
    UNROLL_IF(false)
    for (int local = 0; local < c.n_dofs; local++) {
        point_numbers term = tabulated<RULE>(args, c, q, local);
        const real factor = weight(local);
        UNROLL
        for (int a = 0; a <= DIM; a++) sum[a] += factor * term[a];
    }
    return sum;
}

// Sets columns[b] to the response of the output `out` to number b of the same input.
template <int STORAGE, class C>
CELL_INLINE void find_point_matrix(const cell_arguments &args, own_cells own, const point_geometry &point,
                                   int q, C out, point_numbers *columns)
{
    using rule = cell_rule<STORAGE>;
    constexpr component<false, C::index, 0> in;
    const int32_t tag = READS_TAG ? load_constant(args.arrays.tags + own.position(0)) : 0;
    data_index at = first_data(args, own.position(0), own.instance);
    at.point = rule::modal ? 0 : q;
    point_numbers given[COMPONENTS] = {};
    each_input([&](auto c) {
        if constexpr (c.source != SOURCE_X)
            given[c.index] = combine<rule>(args, c, q, [&](int local) {
                return read_entry(&args.sources[c.source], load_constant(own.dofs(args, c, 0) + local));
            });
    });
    UNROLL
    for (int b = !in.value; b < !in.value + in.numbers; b++) {
        given[in.index][b] = 1;
        apply_physics_at_point<rule::mapped_as>(
            args, tag, point, at, [&](auto c) { return given[c.index]; },
            [&](auto c, point_numbers result) {
                if constexpr (c.index == C::index) columns[b] = result;
            });
        given[in.index][b] = 0;
    }
}

template <int STORAGE, class C>
CELL_INLINE void find_piece(const cell_arguments &args, const cell_batch &batch, own_cells own, C out,
                            int first)
{
    using rule = cell_rule<STORAGE>;
    constexpr component<false, C::index, 0> in;
    const cell_geometry<STORAGE> geometry(args, batch, own);
    const uint32_t *dofs = own.dofs(args, out, 0);
    real sums[PIECE_DOFS] = {};
    UNROLL_IF(false)
    for (int q = 0; q < rule::n_points; q++) {
        point_numbers columns[1 + DIM] = {};
        const point_geometry point = geometry.at_point(geometry.load(own, q), 0, rule::weight(args, q));
        find_point_matrix<STORAGE>(args, own, point, q, out, columns);
        UNROLL
        for (int k = 0; k < PIECE_DOFS; k++) {
            const int i = first + k < out.n_dofs ? first + k : first;
            point_numbers trial = tabulated<rule>(args, in, q, i), test = tabulated<rule>(args, out, q, i);
            // An unknown that a cell holds twice has the sum of both shape functions.
            if constexpr (CONFIG.dense.repeated_dofs)
                test = combine<rule>(args, out, q, [&](int j) { return (real)(dofs[j] == dofs[i]); });
            UNROLL
            for (int b = !in.value; b < !in.value + in.numbers; b++) {
                real product = 0;
                UNROLL
                for (int a = !out.value; a < !out.value + out.numbers; a++)
                    product += columns[b][a] * test[a];
                sums[k] += product * trial[b];
            }
        }
    }
    UNROLL
    for (int k = 0; k < PIECE_DOFS; k++)
        if (first + k < out.n_dofs)
            shared_memory<real>()[own.places(args, out).read(first + k).of[0]] = sums[k];
}

KERNEL(sumac_cells, cell_arguments, THREADS, CONFIG.resident)
{
    allow_next_launch();
    const own_patch patch(args);
    patch.each_batch(PIECES, [&](own_cells own, int piece) {
        const cell_batch batch = batch_header(args, own.batch);
        with_storage(batch, [&](auto storage) {
            each_output([&](auto out) {
                if (piece * PIECE_DOFS < out.n_dofs)
                    find_piece<decltype(storage)::value>(args, batch, own, out, piece * PIECE_DOFS);
            });
        });
    });
    scatter_paired<1>(args, patch.first_target, patch.n_targets);
}
