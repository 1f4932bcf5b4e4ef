// Between the vectors and the threads' own lines of nodes.
#pragma once

#include "kernels/cuda/tensor/lines.cuh"
#include "kernels/cuda/vectors.cuh"

struct line_codes {
    uint32_t at[HOLDERS][Q];
};

// Of the own line's first node, in a cell's record of the map.
template <class H>
CELL_INLINE int first_place(H h, int instance, thread_place at)
{
    return h.map + (instance + h.instance) * h.map_step + at.i + h.nodes * at.j;
}

template <bool OUT>
CELL_INLINE void load_codes(const uint32_t *record, int instance, thread_place at, line_codes &codes)
{
    each_holder<OUT>([&](auto h) {
        const uint32_t *first = record + first_place(h, instance, at);
        UNROLL
        for (int k = 0; k < h.nodes; k++)
            codes.at[h.index][k] = has_nodes(h, at) ? load_once(first + k * h.plane) : DOF_PADDING;
    });
}

// The components of a node share a sector, which a small first-level cache does not keep for long.
CELL_INLINE void gather_lines(const cell_arguments &args, const line_codes &codes, own_lines &own)
{
    UNROLL
    for (int k = 0; k < Q; k++)
        each_holder<false>([&](auto h) {
            if (k < h.nodes) own.value[h.index][k] = read_free(args.sources[h.source], codes.at[h.index][k]);
        });
    each_holder<false>(
        [&](auto h) { read_fixed<h.nodes>(args.sources[h.source], codes.at[h.index], own.value[h.index]); });
}

template <class F>
CELL_INLINE void each_result(const F &visit)
{
    each_holder<true>([&](auto h) {
        UNROLL
        for (int k = 0; k < h.nodes; k++) visit(h.index, k);
    });
}

CELL_INLINE void scatter_lines(const cell_arguments &args, const block_order &order, const line_codes &codes,
                               own_lines &own)
{
    scatter(args, order,
            [&](auto visit) { each_result([&](int h, int k) { visit(codes.at[h][k], own.value[h][k]); }); });
}

CELL_INLINE void write_buffer(real *record, int instance, thread_place at, const own_lines &own)
{
    each_holder<true>([&](auto h) {
        if (!has_nodes(h, at)) return;
        UNROLL
        for (int k = 0; k < h.nodes; k++)
            record[first_place(h, instance, at) + k * h.plane] = own.value[h.index][k];
    });
}

// The components of a node are neighbours in y. If neighbouring threads write them, the cache gets one
// request for them all. So the results of several components are dealt out again, in the order
// [node][component].
constexpr int COMPONENTS = GROUP * PLAN.n_out, NODES = PLAN.out[0].n_dofs;
constexpr bool DEALS_RESULTS = COMPONENTS > 1 && PLAN.n_out == CHANNELS &&
                               (PLAN.n_out == 1 || PLAN.instances == 1) && same_nodes_out();

CELL_INLINE int dealt_entry(int holder, int k)
{
    constexpr int nodes = PLAN.out[0].tensor.nodes;
    return (holder * nodes + k) * THREADS + threadIdx.x;
}

// `records` are those of the block's cells.
CELL_INLINE void load_dealt_codes(const uint32_t *records, int instance, line_codes &codes)
{
    constexpr int map_size = PLAN.map_size;
    each_result([&](int h, int k) {
        const unsigned entry = dealt_entry(h, k), node = entry / COMPONENTS, cell = node / NODES;
        const int place = cell * (map_size - NODES) + node + (instance + entry % COMPONENTS) * NODES;
        codes.at[h][k] = entry < CELLS * NODES * COMPONENTS ? load_constant(records + place) : DOF_PADDING;
    });
}

CELL_INLINE void deal_results(thread_place at, own_lines &own)
{
    real *all = block_arrays();
    __syncthreads();
    each_holder<true>([&](auto h) {
        if (!has_nodes(h, at)) return;
        UNROLL
        for (int k = 0; k < h.nodes; k++)
            all[(at.cell * NODES + k * h.plane + at.j * h.nodes + at.i) * COMPONENTS + h.index] =
                own.value[h.index][k];
    });
    __syncthreads();
    each_result([&](int h, int k) { own.value[h][k] = all[dealt_entry(h, k)]; });
}
