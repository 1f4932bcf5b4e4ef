// The tuned apply: one block takes one batch of cells through gather, sweeps, physics and scatter.
//
// Beside what lines.cuh needs, the program defines RESIDENT (blocks on a multiprocessor), FORMS (a bit for
// each form of geometry that occurs), MASKED and DEFERRED.
#pragma once

#include "kernels/cuda/finish.cuh"
#include "kernels/cuda/points.cuh"
#include "kernels/cuda/transfer.cuh"

constexpr int ROUNDS = PLAN.repeats / GROUP; // blocks for one batch

// One line of codes that serves both the gather and the scatter is worth its registers.
constexpr bool KEEPS_CODES = HOLDERS == 1 && PLAN.n_in == PLAN.n_out && PLAN.in[0].map == PLAN.out[0].map;

template <int FORM>
CELL_INLINE bool has_form(const cell_batch &batch)
{
    return FORMS == 1 << FORM || ((FORMS >> FORM & 1) && batch.form == FORM);
}

// In shared memory, 16 bytes after each multilinear record put a warp's cells into different banks.
CELL_INLINE constexpr int record_step(int form)
{
    return geometry_size(form) + (form == FORM_MULTILINEAR ? 16 / (int)sizeof(real) : 0);
}

// Small records go to shared memory now, so that no thread waits for them later.
template <int FORM>
CELL_INLINE void stage_records(const real *records, real *staged)
{
    constexpr unsigned size = geometry_size(FORM), padding = record_step(FORM) - size;
    UNROLL
    for (unsigned first = 0; first < CELLS * size; first += THREADS) {
        const unsigned k = first + threadIdx.x;
        if (k < CELLS * size) staged[k + k / size * padding] = load_once(records + k);
    }
}

template <int FORM>
CELL_INLINE void work_in_form(const cell_arguments &args, const cell_batch &batch, thread_place at,
                              const real *records, data_place first, int32_t tag, own_lines &own)
{
    if constexpr (FORMS >> FORM & 1)
        if (has_form<FORM>(batch))
            work_on_line<FORM>(args, at, records + at.cell * record_step(FORM), first, tag, own);
}

KERNEL(sumac_cells, cell_arguments, THREADS, RESIDENT)
{
    constexpr int map_size = PLAN.map_size, written_size = PLAN.n_rows * PLAN.repeats;
    constexpr bool collocated = PLAN.collocated, tagged = PLAN.tag;
    allow_next_launch();
    const int number = args.first_batch + blockIdx.x / ROUNDS, repeat = blockIdx.x % ROUNDS * GROUP;
    const int line = threadIdx.x % LINES;
    const thread_place at = {(int)threadIdx.x / LINES, line, line % Q, line / Q};
    const int slot = number * CELLS + at.cell;
    const uint32_t *map = args.arrays.map + (int64_t)slot * map_size;
    const cell_batch batch = args.arrays.batches[number];
    const real *records = (const real *)args.arrays.geometry + batch.geometry;
    real *staged = shared_memory<real>() + (HOLDERS * HOLDER_SIZE + 3) / 4 * 4;

    line_codes codes;
    own_lines own;
    load_codes<false>(map, repeat, at, codes);
    const unsigned mask = MASKED ? load_constant(args.arrays.masks + slot) : 0;
    const data_place first = {args.reads_rows ? load_constant(args.arrays.rows + slot) : 0, repeat, 0};
    const int32_t tag = tagged ? load_constant(args.arrays.tags + slot) : 0;
    gather(args, codes, own);
    if (has_form<FORM_AFFINE>(batch)) stage_records<FORM_AFFINE>(records, staged);
    if (has_form<FORM_MULTILINEAR>(batch)) stage_records<FORM_MULTILINEAR>(records, staged);

    if constexpr (MASKED)
        if (batch.masked) resolve_hanging<false>(at, mask, own);
    if constexpr (!collocated) interpolate(at, own);
    if constexpr (any_gradient<false>())
        differentiate(at, own);
    else if (collocated)
        __syncthreads();

    work_in_form<FORM_AFFINE>(args, batch, at, staged, first, tag, own);
    work_in_form<FORM_MULTILINEAR>(args, batch, at, staged, first, tag, own);
    work_in_form<FORM_STORED>(args, batch, at, records, first, tag, own);

    if constexpr (!DEFERRED && DEALS_RESULTS)
        load_dealt_codes(map - at.cell * map_size, repeat, codes);
    else if constexpr (!DEFERRED && !KEEPS_CODES)
        load_codes<true>(map, repeat, at, codes);
    if constexpr (any_gradient<true>()) differentiate_back(at, own);
    if constexpr (!collocated) interpolate_back(at, own);
    if constexpr (MASKED)
        if (batch.masked) resolve_hanging<true>(at, mask, own);
    if constexpr (DEFERRED) {
        wait_for_previous_launch();
        write_buffer(buffer_of_slot(&args, slot, written_size), repeat, at, own);
    } else {
        if constexpr (DEALS_RESULTS) deal_results(at, own);
        scatter(args, codes, own);
    }
}
