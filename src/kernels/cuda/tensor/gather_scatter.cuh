// How a kernel by lines begins and ends: a thread block takes one batch of cells from x to its threads' own
// lines of nodes, and from there to y.
#pragma once

#include "kernels/cuda/tensor/lines.cuh"
#include "kernels/cuda/vectors.cuh"

// What a thread knows of its cell.
struct line_work {
    write_order order;
    line_index at;
    int position;
    const uint32_t *map; // the cell's record
    cell_batch batch;
    const real *geometry; // the batch's records
    unsigned mask;
    data_index data; // with the thread's first instance
    int32_t tag;
    uint32_t dofs[THREAD_COMPONENTS][Q];
    own_lines own;
};

// Of node k of the thread's own line, in the cell's record of the map.
template <class C>
CELL_INLINE int map_entry(C c, int instance, line_index at, int k)
{
    const int first = c.map_offset + (instance + c.instance) * c.instance_step;
    return first + at.i + c.nodes * at.j + k * (c.n_dofs / c.nodes);
}

template <bool OUTPUT>
CELL_INLINE void load_dofs(line_work &work, int instance)
{
    each_component<OUTPUT>([&](auto c) {
        const uint32_t *first = work.map + map_entry(c, instance, work.at, 0);
        UNROLL
        for (int k = 0; k < c.nodes; k++)
            work.dofs[c.index][k] =
                has_nodes(c, work.at) ? load_once(first + k * (c.n_dofs / c.nodes)) : DOF_PADDING;
    });
}

// Finds the thread's line, and starts to load all that the later stages need to know of it.
CELL_INLINE line_work take_line(const cell_arguments &args)
{
    const int block = (SPILLED ? args.first_block : 0) +
                      (DEFERRED ? (int)blockIdx.x : take_ticket(args.arrays.waits.ticket));
    allow_next_launch();
    const int batch = args.first_batch + block / BLOCKS_PER_BATCH,
              instance = block % BLOCKS_PER_BATCH * INSTANCES;
    const int line = threadIdx.x % LINES_PER_CELL;
    line_work work = {{args.arrays.waits, block},
                      {(int)threadIdx.x / LINES_PER_CELL, line, line % Q, line / Q}};
    work.position = batch * CELLS + work.at.cell;
    work.map = args.arrays.map + (int64_t)work.position * MAP_SIZE;
    work.batch = args.arrays.batches[batch];
    work.geometry = (const real *)args.arrays.geometry + work.batch.geometry;
    load_dofs<false>(work, instance);
    work.mask = MASKED ? load_constant(args.arrays.masks + work.position) : 0;
    work.data = first_data(args, work.position, instance);
    work.tag = READS_TAG ? load_constant(args.arrays.tags + work.position) : 0;
    if constexpr (!DEFERRED) work.order.load_watched();
    return work;
}

// The components of a node share a sector of the cache, which may not keep it for long. So they are read
// together.
CELL_INLINE void gather(const cell_arguments &args, line_work &work)
{
    UNROLL
    for (int k = 0; k < Q; k++)
        each_input([&](auto c) {
            if (k < c.nodes)
                work.own.value[c.index][k] = read_free(args.sources[c.source], work.dofs[c.index][k]);
        });
    each_input([&](auto c) {
        read_fixed<c.nodes>(args.sources[c.source], work.dofs[c.index], work.own.value[c.index]);
    });
}

template <bool OUTPUT>
CELL_INLINE void apply_masks(line_work &work)
{
    if constexpr (MASKED)
        if (work.batch.masked) resolve_hanging<OUTPUT>(work.at, work.mask, work.own);
}

// Calls visit(component's index, k) for each node k of each output's line.
template <class F>
CELL_INLINE void each_result(const F &visit)
{
    each_output([&](auto c) {
        UNROLL
        for (int k = 0; k < c.nodes; k++) visit(c.index, k);
    });
}

template <int K = 1>
CELL_INLINE constexpr bool outputs_have_one_degree()
{
    if constexpr (K < PLAN.n_out)
        return component<true, K, 0>::nodes == component<true, 0, 0>::nodes &&
               outputs_have_one_degree<K + 1>();
    else
        return true;
}

// The components of a node are neighbours in y, and the cache gets one request for them all if neighbouring
// threads write them. So before the scatter several components are interleaved, as [cell][node][component],
// and the threads take these entries in order.
constexpr int OUTPUTS = INSTANCES * PLAN.n_out, OUTPUT_DOFS = PLAN.out[0].n_dofs;
constexpr bool INTERLEAVES = OUTPUTS > 1 && PLAN.n_out == COMPONENTS &&
                             (PLAN.n_out == 1 || PLAN.instances == 1) && outputs_have_one_degree();

CELL_INLINE int interleaved_entry(int index, int k)
{
    return (index * component<true, 0, 0>::nodes + k) * THREADS + threadIdx.x;
}

CELL_INLINE void load_interleaved_dofs(line_work &work)
{
    const uint32_t *records = work.map - work.at.cell * MAP_SIZE;
    each_result([&](int index, int k) {
        const unsigned entry = interleaved_entry(index, k), node = entry / OUTPUTS, cell = node / OUTPUT_DOFS;
        const int place =
            cell * (MAP_SIZE - OUTPUT_DOFS) + node + (work.data.instance + entry % OUTPUTS) * OUTPUT_DOFS;
        work.dofs[index][k] =
            entry < CELLS * OUTPUT_DOFS * OUTPUTS ? load_constant(records + place) : DOF_PADDING;
    });
}

CELL_INLINE void interleave_results(line_index at, own_lines &own)
{
    real *all = block_arrays();
    __syncthreads();
    each_output([&](auto c) {
        if (!has_nodes(c, at)) return;
        UNROLL
        for (int k = 0; k < c.nodes; k++) {
            const int node = at.i + c.nodes * at.j + k * (c.n_dofs / c.nodes);
            all[(at.cell * OUTPUT_DOFS + node) * OUTPUTS + c.index] = own.value[c.index][k];
        }
    });
    __syncthreads();
    each_result([&](int index, int k) { own.value[index][k] = all[interleaved_entry(index, k)]; });
}

// Starts the loads that `scatter` needs, so that they overlap the integration. The DoFs of a single line that
// is both read and written are worth their registers, and are kept from the gather.
CELL_INLINE void prefetch_for_scatter(line_work &work)
{
    constexpr bool keeps_dofs =
        THREAD_COMPONENTS == 1 && PLAN.n_in == PLAN.n_out && PLAN.in[0].map_offset == PLAN.out[0].map_offset;
    if constexpr (!DEFERRED) work.order.load_counts();
    if constexpr (!DEFERRED && INTERLEAVES)
        load_interleaved_dofs(work);
    else if constexpr (!DEFERRED && !keeps_dofs)
        load_dofs<true>(work, work.data.instance);
}

CELL_INLINE void write_deferred(const cell_arguments &args, const line_work &work)
{
    constexpr int record_size = PLAN.n_rows * PLAN.instances;
    wait_for_previous_launch();
    real *record = buffer_record(&args, work.position, record_size);
    each_output([&](auto c) {
        if (!has_nodes(c, work.at)) return;
        UNROLL
        for (int k = 0; k < c.nodes; k++)
            record[map_entry(c, work.data.instance, work.at, k)] = work.own.value[c.index][k];
    });
}

CELL_INLINE void scatter(const cell_arguments &args, line_work &work)
{
    if constexpr (DEFERRED) {
        write_deferred(args, work);
    } else {
        if constexpr (INTERLEAVES) interleave_results(work.at, work.own);
        scatter_add(args, work.order, [&](auto visit) {
            each_result([&](int index, int k) { visit(work.dofs[index][k], work.own.value[index][k]); });
        });
        work.order.release();
    }
}
