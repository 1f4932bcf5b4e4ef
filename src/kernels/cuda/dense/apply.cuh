// The tuned apply for dense tables. A thread block takes one patch, and its threads work in place in the
// patch's buffer. Between reading and writing that, a cell's numbers stay in registers.
#pragma once

#include "kernels/cuda/dense/products.cuh"
#include "kernels/cuda/paired_sums.cuh"

constexpr bool REREADS = CONFIG.dense.rereads;
constexpr int AT_ONCE = CONFIG.dense.at_once;
constexpr int MOST_DOFS = own_count(PLAN.largest) + 1;
using component_dofs = cell_numbers[COMPONENTS][MOST_DOFS];

// Whether x has the unknowns that the loop writes, so that one list serves to gather and to scatter.
constexpr bool X_IN_BUFFER = PLAN.n_active && PLAN.in[0].map_offset < N_ROWS;

// Where the thread's DoFs are in the buffer.
using component_places = by_cell<uint16_t>[COMPONENTS][MOST_DOFS];

CELL_INLINE void load_places(const cell_arguments &args, own_cells own, component_places &places)
{
    each_output([&](auto c) {
        const own_entries<uint16_t> entries = own.places(args, c);
        UNROLL
        for (int k = 0; k < own_count(c.n_dofs); k++)
            places[c.index][k] = owns(k, c.n_dofs) ? entries.read(k * CELL_THREADS) : by_cell<uint16_t>{};
    });
}

// Sets the DoFs of the inputs that the buffer has, or else of all others, which are read through the map.
template <bool FROM_BUFFER, class F>
CELL_INLINE void read_inputs(component_dofs &u, const F &read)
{
    each_input([&](auto c) {
        if constexpr (FROM_BUFFER == (X_IN_BUFFER && c.source == SOURCE_X)) {
            UNROLL
            for (int k = 0; k < own_count(c.n_dofs); k++) {
                UNROLL
                for (int cell = 0; cell < OWN_CELLS; cell++)
                    u[c.index][k].of[cell] = owns(k, c.n_dofs) ? read(c, k, cell) : 0;
            }
        }
    });
}

// `volatile` keeps the compiler from holding the numbers between calls.
CELL_INLINE void read_from_buffer(const component_places &places, component_dofs &u)
{
    read_inputs<true>(u, [&](auto c, int k, int cell) {
        const real *entry = shared_memory<real>() + places[c.index][k].of[cell];
        return REREADS ? *(const volatile real *)entry : *entry;
    });
}

CELL_INLINE void read_through_map(const cell_arguments &args, own_cells own, component_dofs &u)
{
    read_inputs<false>(u, [&](auto c, int k, int cell) {
        return read_entry(&args.sources[c.source], load_constant(own.dofs(args, c, cell) + own_number(k)));
    });
}

CELL_INLINE void store_in_buffer(const component_places &places, const component_dofs &v)
{
    each_output([&](auto c) {
        UNROLL
        for (int k = 0; k < own_count(c.n_dofs); k++) {
            UNROLL
            for (int cell = 0; cell < OWN_CELLS; cell++)
                if (owns(k, c.n_dofs))
                    shared_memory<real>()[places[c.index][k].of[cell]] = v[c.index][k].of[cell];
        }
    });
}

// The work on the thread's cells, for one storage of geometry.
template <int STORAGE>
struct cell_work {
    using rule = cell_rule<STORAGE>;
    static constexpr int chunk_points = CONFIG.dense.chunk_points[rule::modal];
    using component_rows = cell_numbers[COMPONENTS][chunk_points * (1 + DIM) + 1];

    const cell_arguments &args;
    const own_cells own;
    const cell_geometry<STORAGE> geometry;
    data_index data[OWN_CELLS];
    int32_t tags[OWN_CELLS];

    __device__ __forceinline__ cell_work(const cell_arguments &arguments, const cell_batch &batch,
                                         own_cells cells)
        : args(arguments), own(cells), geometry(arguments, batch, cells)
    {
        UNROLL
        for (int cell = 0; cell < OWN_CELLS; cell++) {
            data[cell] = first_data(args, own.position(cell), own.instance);
            tags[cell] = READS_TAG ? load_constant(args.arrays.tags + own.position(cell)) : 0;
        }
    }

    // At point q, which is the j-th of the chunk. A thread that has no point left repeats the last, with
    // zeros for which the physics may have no value, and drops the result.
    __device__ __forceinline__ void apply_physics(const typename cell_geometry<STORAGE>::numbers &stored,
                                                  int q, int j, bool exists, const component_rows &in,
                                                  component_rows &out) const
    {
        const real weight = rule::weight(args, q);
        UNROLL
        for (int cell = 0; cell < OWN_CELLS; cell++) {
            const auto read = [&](auto c) {
                point_numbers given = {};
                UNROLL
                for (int n = 0; n < c.numbers; n++)
                    given[n + !c.value] = in[c.index][j * c.numbers + n].of[cell];
                return given;
            };
            const auto write = [&](auto c, point_numbers result) {
                UNROLL
                for (int n = 0; n < c.numbers; n++)
                    out[c.index][j * c.numbers + n].of[cell] = exists ? result[n + !c.value] : 0;
            };
            const data_index at = {exists || !PLAN_HAS_OUTPUTS ? data[cell].row : -1, own.instance,
                                   rule::modal ? 0 : q};
            apply_physics_at_point<rule::mapped_as>(args, tags[cell], geometry.at_point(stored, cell, weight),
                                                    at, read, write);
        }
    }

    // For POINTS of the thread's points. Only in the LAST chunk may one of them not exist.
    template <int POINTS, bool LAST>
    __device__ __forceinline__ void add_chunk(int chunk, const component_dofs &u, component_dofs &v) const
    {
        const auto exists = [&](int j) { return !LAST || owns(chunk * chunk_points + j, rule::n_points); };
        const auto point = [&](int j) {
            return exists(j) ? own_number(chunk * chunk_points + j) : rule::n_points - 1;
        };
        typename cell_geometry<STORAGE>::numbers stored[POINTS];
        component_rows in = {}, out;
        UNROLL
        for (int j = 0; j < POINTS; j++) stored[j] = geometry.load(own, point(j));
        if (!LAST && CELL_THREADS == QUAD)
            geometry.prefetch((chunk + 1) * chunk_points * QUAD, chunk_points * QUAD);
        each_input([&](auto c) { multiply_by_table<rule, POINTS>(args, c, chunk, u[c.index], in[c.index]); });
        UNROLL
        for (int j = 0; j < POINTS; j++) apply_physics(stored[j], point(j), j, exists(j), in, out);
        each_output(
            [&](auto c) { multiply_by_table<rule, POINTS>(args, c, chunk, out[c.index], v[c.index]); });
    }

    __device__ __forceinline__ void run() const
    {
        constexpr int points = own_count(rule::n_points), last = (points - 1) / chunk_points;
        component_dofs u, v = {};
        component_places places;
        load_places(args, own, places);
        if (CELL_THREADS == QUAD && last) geometry.prefetch(0, chunk_points * QUAD);
        read_through_map(args, own, u);
        if (!REREADS) read_from_buffer(places, u);
        // A thread by itself needs constant places in its table.
        UNROLL_IF(CELL_THREADS == 1)
        for (int chunk = 0; chunk < last; chunk++) {
            if (REREADS) read_from_buffer(places, u);
            add_chunk<chunk_points, false>(chunk, u, v);
        }
        if (REREADS) read_from_buffer(places, u);
        add_chunk<points - last * chunk_points, true>(last, u, v);
        store_in_buffer(places, v);
    }
};

// The patch that starts about when this one ends.
constexpr int PATCHES_AHEAD = 300;

// Asks the cache for all that the threads will read once x has arrived, and for a later patch's targets.
CELL_INLINE void prefetch_patch(const cell_arguments &args, const own_patch &patch)
{
    const patch_arrays &lists = args.arrays.patches;
    const int64_t first = (int64_t)patch.first_batch * CELLS;
    const int cells = patch.n_batches * CELLS;
    constexpr int size = geometry_size(GEOMETRY_AFFINE);
    prefetch_range(lists.places + first * N_ROWS, cells * N_ROWS);
    if constexpr (FROM_CORNERS && STORAGES >> GEOMETRY_AFFINE & 1)
        prefetch_range(lists.corners + first * CORNER_RECORD, cells * CORNER_RECORD);
    else if constexpr (STORAGES == 1 << GEOMETRY_AFFINE)
        prefetch_range((const real *)args.arrays.geometry + first * size, cells * size);
    prefetch_range(lists.first_slots + patch.first_target, patch.n_targets);

    const auto prefetch_share = [](const auto *items, const auto *starts) {
        prefetch_range(items + load_constant(starts),
                       (int)(load_constant(starts + 1) - load_constant(starts)));
    };
    prefetch_share((const real *)lists.slots, lists.new_slots + blockIdx.x);
    if (blockIdx.x + PATCHES_AHEAD < gridDim.x)
        prefetch_share(lists.targets, lists.first_target + blockIdx.x + PATCHES_AHEAD);
}

KERNEL(sumac_cells, cell_arguments, THREADS, CONFIG.resident)
{
    allow_next_launch();
    const own_patch patch(args);
    if (threadIdx.x == 0) prefetch_patch(args, patch);
    if constexpr (X_IN_BUFFER) {
        gather_patch<AT_ONCE>(args, args.arrays.patches.targets + patch.first_target, patch.n_targets);
        __syncthreads();
    }
    patch.each_batch(1, [&](own_cells own, int) {
        const cell_batch batch = batch_header(args, own.batch);
        with_storage(batch, [&](auto storage) { cell_work<storage.value>(args, batch, own).run(); });
    });
    scatter_paired<AT_ONCE>(args, patch.first_target, patch.n_targets);
}
