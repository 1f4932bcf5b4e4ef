// The tuned apply by patches, for low degrees. A thread block takes one patch, and each thread one instance
// of one cell.
//
// Shared memory is first the patch's buffer. While the threads work it holds their nodes instead, in the
// order [entry of the map][cell], which has no bank conflicts. At the end it is the buffer again.
#pragma once

#include "kernels/cuda/patch_buffer.cuh"
#include "kernels/cuda/tensor/hanging.cuh"
#include "kernels/cuda/tensor/whole_cell.cuh"

// A thread's share of the unknowns of a usual patch.
constexpr int AT_ONCE = COMPONENTS * (N == 2 ? 3 : 13);

// Where one of the thread's nodes is in shared memory while the threads work.
template <class C>
CELL_INLINE int own_entry(C c, int node)
{
    return (c.map_offset + threadIdx.x / CELLS * c.instance_step + node) * CELLS + threadIdx.x % CELLS;
}

// Calls visit(own_entry, component's index, node) for each of the thread's nodes.
template <class F>
CELL_INLINE void each_node(const F &visit)
{
    each_input([&](auto c) {
        UNROLL
        for (int node = 0; node < NODES; node++) visit(own_entry(c, node), c.index, node);
    });
}

// Where the thread's nodes are in the patch's buffer.
struct buffer_places {
    int of[THREAD_COMPONENTS][NODES];

    __device__ __forceinline__ buffer_places(const uint16_t *patch_places)
    {
        each_node(
            [&](int entry, int index, int node) { of[index][node] = load_constant(patch_places + entry); });
    }
};

CELL_INLINE void nodes_from_buffer(const buffer_places &places)
{
    real *shared = shared_memory<real>(), nodes[THREAD_COMPONENTS][NODES];
    __syncthreads();
    each_node([&](int, int index, int node) { nodes[index][node] = shared[places.of[index][node]]; });
    __syncthreads();
    each_node([&](int entry, int index, int node) { shared[entry] = nodes[index][node]; });
}

CELL_INLINE void results_to_buffer(const buffer_places &places, const partial<NODES> &results)
{
    __syncthreads();
    each_node([&](int, int index, int node) {
        shared_memory<real>()[places.of[index][node]] = results.value[index][node];
    });
}

template <bool OUTPUT>
CELL_INLINE void resolve_hanging(unsigned mask)
{
    each_component<OUTPUT>([&](auto c) {
        UNROLL_IF(false)
        for (int line = 0; line < 3 * N * N; line++) {
            const int axis = line / (N * N), first = line % N, second = line / N % N;
            const int step = axis == 0 ? 1 : axis == 1 ? N : N * N;
            const int start = first * (axis == 0 ? N : 1) + second * (axis == 2 ? N : N * N);
            resolve_line<OUTPUT>(c, mask, axis, first, second,
                                 {shared_memory<real>() + own_entry(c, start), step * CELLS});
        }
    });
}

CELL_INLINE void resolve_results(unsigned mask, partial<NODES> &results)
{
    real *shared = shared_memory<real>();
    each_node([&](int entry, int index, int node) { shared[entry] = results.value[index][node]; });
    resolve_hanging<true>(mask);
    each_node([&](int entry, int index, int node) { results.value[index][node] = shared[entry]; });
}

KERNEL(sumac_cells, cell_arguments, THREADS, CONFIG.resident)
{
    // All that comes from global memory is asked for before the first barrier that follows the ticket.
    allow_next_launch();
    const patch_arrays &lists = args.arrays.patches;
    const int patch = take_ticket(args.arrays.waits.ticket), position = patch * CELLS + threadIdx.x % CELLS;
    const int64_t first_target = load_constant(lists.first_target + patch);
    const int n_targets = (int)(load_constant(lists.first_target + patch + 1) - first_target);
    const uint16_t *patch_places = lists.places + (int64_t)patch * (MAP_SIZE * CELLS);
    const cell_batch batch = args.arrays.batches[patch];
    const real *record = (const real *)args.arrays.geometry + batch.geometry + threadIdx.x % CELLS;
    const unsigned mask = MASKED ? load_constant(args.arrays.masks + position) : 0;
    const data_index data = first_data(args, position, (int)threadIdx.x / CELLS);
    const int32_t tag = READS_TAG ? load_constant(args.arrays.tags + position) : 0;
    real small_record[geometry_size(GEOMETRY_MULTILINEAR)];
    with_storage(batch, [&](auto storage) {
        UNROLL
        for (int e = 0; storage.value != GEOMETRY_STORED && e < geometry_size(storage.value); e++)
            small_record[e] = load_once(record + e * CELLS);
    });
    write_order order = {args.arrays.waits, patch};
    order.load_watched();
    const buffer_places places(patch_places);

    gather_patch<AT_ONCE>(args, lists.targets + first_target, n_targets);
    nodes_from_buffer(places);
    if (mask) resolve_hanging<false>(mask);

    // Without `volatile` the compiler would keep all nodes in registers.
    const auto node = [](auto c, int number) {
        return ((volatile real *)shared_memory<real>())[own_entry(c, number)];
    };
    partial<NODES> results;
    with_storage(batch, [&](auto storage) {
        const cell_work work = {args, storage.value == GEOMETRY_STORED ? record : small_record, data, tag};
        apply_on_cell<storage.value>(work, node, results);
    });

    if (mask) resolve_results(mask, results);
    order.load_counts();
    forget_origin(patch_places);
    results_to_buffer(buffer_places(patch_places), results);
    scatter_patch<AT_ONCE>(args, order, lists.targets + first_target, n_targets);
}
