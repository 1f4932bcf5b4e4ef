// How a kernel by lines begins and ends: one block takes one batch of cells from x to its threads' own lines
// of nodes, and from there to y.
//
// The program also defines DEFERRED.
#pragma once

#include "kernels/cuda/finish.cuh"
#include "kernels/cuda/tensor/points.cuh"
#include "kernels/cuda/tensor/gather_scatter.cuh"

// One line of codes that serves both the gather and the scatter is worth its registers.
constexpr bool KEEPS_CODES =
    HOLDERS == 1 && PLAN.n_in == PLAN.n_out && PLAN.in[0].map_offset == PLAN.out[0].map_offset;

// The block's number among those of its job's launches.
CELL_INLINE int take_block(const cell_arguments &args)
{
    const int first = SPILLED ? args.first_block : 0;
    return first + (DEFERRED ? (int)blockIdx.x : take_ticket(args.arrays.waits.ticket));
}

struct batch_work {
    static constexpr int map_size = PLAN.map_size, written_size = PLAN.n_rows * PLAN.instances;
    static constexpr bool tagged = PLAN.point.tag;
    const cell_arguments &args;
    block_order order;
    thread_place at;
    int slot;
    const uint32_t *map; // of the thread's cell
    cell_batch batch;
    const real *records; // of the batch
    unsigned mask;
    data_place first; // the cell's row, and the block's first repeat
    int32_t tag;
    line_codes codes;
    own_lines own;

    // Gathers.
    __device__ __forceinline__ batch_work(const cell_arguments &arguments)
        : args(arguments), order{args.arrays.waits, take_block(args)}
    {
        allow_next_launch();
        const int number = args.first_batch + order.own / ROUNDS, instance = order.own % ROUNDS * GROUP;
        const int line = threadIdx.x % LINES;
        at = {(int)threadIdx.x / LINES, line, line % Q, line / Q};
        slot = number * CELLS + at.cell;
        map = args.arrays.map + (int64_t)slot * map_size;
        batch = args.arrays.batches[number];
        records = (const real *)args.arrays.geometry + batch.geometry;

        load_codes<false>(map, instance, at, codes);
        mask = MASKED ? load_constant(args.arrays.masks + slot) : 0;
        first = {args.reads_rows ? load_constant(args.arrays.rows + slot) : 0, instance, 0};
        tag = tagged ? load_constant(args.arrays.tags + slot) : 0;
        if constexpr (!DEFERRED) order.begin();
        gather_lines(args, codes, own);
    }

    template <bool OUT>
    __device__ __forceinline__ void resolve()
    {
        if constexpr (MASKED)
            if (batch.masked) resolve_hanging<OUT>(at, mask, own);
    }

    // Comes some time before `write`, which then need not wait for what it loads.
    __device__ __forceinline__ void prepare_write()
    {
        if constexpr (!DEFERRED) order.look();
        if constexpr (!DEFERRED && DEALS_RESULTS)
            load_dealt_codes(map - at.cell * map_size, first.instance, codes);
        else if constexpr (!DEFERRED && !KEEPS_CODES)
            load_codes<true>(map, first.instance, at, codes);
    }

    __device__ __forceinline__ void write()
    {
        if constexpr (DEFERRED) {
            wait_for_previous_launch();
            write_buffer(buffer_record(&args, slot, written_size), first.instance, at, own);
        } else {
            if constexpr (DEALS_RESULTS) deal_results(at, own);
            scatter_lines(args, order, codes, own);
            order.end();
        }
    }
};
