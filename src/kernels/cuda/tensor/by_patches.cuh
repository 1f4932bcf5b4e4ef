// The tuned apply by patches, for low degrees. A block takes one patch, and each thread one repeat of one
// cell. The patch reads and writes each of its unknowns once, in the order of memory; kernels/layout.h has
// the lists.
//
// Shared memory is the patch's buffer. While the threads work it holds their nodes instead, in the order
// [entry of the map][cell], which has no bank conflicts.
#pragma once

#include "kernels/cuda/finish.cuh"
#include "kernels/cuda/vectors.cuh"
#include "kernels/cuda/tensor/whole_cell.cuh"

constexpr int MAP_SIZE = PLAN.map_size;

// Targets of a thread in one round. Most patches need only one.
constexpr int AT_ONCE = CHANNELS * (N == 2 ? 3 : 13);
// Entries in a row that need no loop; a vertex of a lattice has this many.
constexpr int USUAL_ROW = 8;

struct target_round {
    uint32_t codes[AT_ONCE];
    int starts[AT_ONCE], counts[AT_ONCE];
    real values[AT_ONCE];

    __device__ __forceinline__ target_round(const uint64_t *targets, int count)
    {
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) {
            const int own = k * THREADS + threadIdx.x;
            const uint64_t target = own < count ? load_constant(targets + own) : DOF_PADDING;
            codes[k] = PATCH_DOF(target);
            starts[k] = PATCH_START(target);
            counts[k] = PATCH_COUNT(target);
        }
    }

    // Calls visit(value, entry) for the entries of each row, in their order.
    template <class F>
    __device__ __forceinline__ void each_entry(const F &visit)
    {
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) {
            real *row = shared_memory<real>() + starts[k];
            UNROLL
            for (int j = 0; j < USUAL_ROW; j++)
                if (j < counts[k]) visit(values[k], row[j]);
            UNROLL_IF(false)
            for (int j = USUAL_ROW; j < counts[k]; j++) visit(values[k], row[j]);
        }
    }
};

CELL_INLINE void fill_buffer(const cell_arguments &args, const uint64_t *targets, int count)
{
    UNROLL_IF(false)
    for (int done = 0; done < count; done += AT_ONCE * THREADS) {
        target_round round(targets + done, count - done);
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) round.values[k] = read_free(args.sources[SOURCE_X], round.codes[k]);
        read_fixed<AT_ONCE>(args.sources[SOURCE_X], round.codes, round.values);
        round.each_entry([](real value, real &entry) { entry = value; });
    }
}

CELL_INLINE void sum_buffer(const cell_arguments &args, const block_order &order, const uint64_t *targets,
                            int count)
{
    UNROLL_IF(false)
    for (int done = 0; done < count; done += AT_ONCE * THREADS) {
        target_round round(targets + done, count - done);
        if (done == 0) __syncthreads();
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) round.values[k] = 0;
        round.each_entry([](real &sum, const real &entry) { sum += entry; });
        scatter(args, order, [&](auto visit) {
            UNROLL
            for (int k = 0; k < AT_ONCE; k++) visit(round.codes[k], round.values[k]);
        });
    }
}

// Of one of the thread's nodes, in the order [entry of the map][cell].
template <class H>
CELL_INLINE int own_entry(H h, int node)
{
    return (h.map + threadIdx.x / CELLS * h.map_step + node) * CELLS + threadIdx.x % CELLS;
}

template <class F>
CELL_INLINE void each_node(const F &visit)
{
    each_holder<false>([&](auto h) {
        UNROLL
        for (int node = 0; node < NODES; node++) visit(own_entry(h, node), h.index, node);
    });
}

template <bool OUT>
CELL_INLINE void resolve_hanging(unsigned mask)
{
    each_holder<OUT>([&](auto h) {
        UNROLL_IF(false)
        for (int line = 0; line < 3 * N * N; line++) {
            const int axis = line / (N * N), first = line % N, second = line / N % N;
            const int step = axis == 0 ? 1 : axis == 1 ? N : N * N;
            const int start = first * (axis == 0 ? N : 1) + second * (axis == 2 ? N : N * N);
            resolve_line<OUT>(h, mask, axis, first, second,
                              {shared_memory<real>() + own_entry(h, start), step * CELLS});
        }
    });
}

KERNEL(sumac_cells, cell_arguments, THREADS, RESIDENT)
{
    constexpr bool tagged = PLAN.point.tag;
    allow_next_launch();
    const int patch = take_ticket(args.arrays.waits.ticket), slot = patch * CELLS + threadIdx.x % CELLS;
    const int64_t first_target = load_constant(args.arrays.patches.first_target + patch);
    const int count = (int)(load_constant(args.arrays.patches.first_target + patch + 1) - first_target);
    const uint64_t *targets = args.arrays.patches.targets + first_target;
    const uint16_t *all_places = args.arrays.patches.places + (int64_t)patch * (MAP_SIZE * CELLS);
    const cell_batch batch = args.arrays.batches[patch];
    const real *record = (const real *)args.arrays.geometry + batch.geometry + threadIdx.x % CELLS;
    const unsigned mask = MASKED ? load_constant(args.arrays.masks + slot) : 0;
    const data_place first = {args.reads_rows ? load_constant(args.arrays.rows + slot) : 0,
                              (int)threadIdx.x / CELLS, 0};
    const int32_t tag = tagged ? load_constant(args.arrays.tags + slot) : 0;
    real *shared = shared_memory<real>();

    // All that comes from memory is asked for before the first wait.
    real small_record[geometry_size(GEOMETRY_MULTILINEAR)];
    in_form(batch, [&](auto storage) {
        UNROLL
        for (int e = 0; storage.value != GEOMETRY_STORED && e < geometry_size(storage.value); e++)
            small_record[e] = load_once(record + e * CELLS);
    });
    int places[HOLDERS][NODES];
    const auto load_places = [&] {
        each_node([&](int entry, int h, int node) { places[h][node] = load_constant(all_places + entry); });
    };
    block_order order = {args.arrays.waits, patch};
    order.begin();
    load_places();
    fill_buffer(args, targets, count);

    partial<NODES> given, out;
    __syncthreads();
    each_node([&](int, int h, int node) { given.value[h][node] = shared[places[h][node]]; });
    __syncthreads();
    each_node([&](int entry, int h, int node) { shared[entry] = given.value[h][node]; });
    if (mask) resolve_hanging<false>(mask);

    // Without `volatile` the compiler would keep all nodes in registers.
    const auto node = [&](auto h, int number) { return ((volatile real *)shared)[own_entry(h, number)]; };
    in_form(batch, [&](auto storage) {
        work_on_cell<storage.value>(
            {args, storage.value == GEOMETRY_STORED ? record : small_record, first, tag}, node, out);
    });

    if (mask) {
        each_node([&](int entry, int h, int number) { shared[entry] = out.value[h][number]; });
        resolve_hanging<true>(mask);
        each_node([&](int entry, int h, int number) { out.value[h][number] = shared[entry]; });
    }
    order.look();
    forget_origin(all_places);
    load_places();
    __syncthreads();
    each_node([&](int, int h, int number) { shared[places[h][number]] = out.value[h][number]; });
    sum_buffer(args, order, targets, count);
    order.end();
}
