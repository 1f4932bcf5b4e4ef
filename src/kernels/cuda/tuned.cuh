// The tuned apply: one block takes one batch of cells through gather, sweeps, physics and scatter.
//
// Beside what lines.cuh needs, the program defines RESIDENT (blocks on a multiprocessor), FORMS (a bit for
// each form of geometry that occurs) and MASKED.
#pragma once

#include "kernels/cuda/points.cuh"
#include "kernels/cuda/rest.cuh"

constexpr int ROUNDS = PLAN.repeats / GROUP; // blocks for one batch

template <int FORM>
CELL_INLINE bool has_form(const cell_batch &batch)
{
    return FORMS == 1 << FORM || ((FORMS >> FORM & 1) && batch.form == FORM);
}

struct line_codes {
    uint32_t at[HOLDERS][Q];
};

template <bool OUT>
CELL_INLINE void load_codes(const uint32_t *record, int repeat, thread_place at, line_codes &codes)
{
    each_holder<OUT>([&](auto h) {
        constexpr int plane = DIM == 3 ? h.nodes * h.nodes : h.nodes;
        const uint32_t *first = record + (h.map + (repeat + h.repeat) * h.map_step + at.i + h.nodes * at.j);
        UNROLL
        for (int k = 0; k < h.nodes; k++)
            codes.at[h.index][k] = h.has_nodes(at) ? load_constant(first + k * plane) : CODE_SPARE;
    });
}

CELL_INLINE void gather(const cell_arguments &args, const line_codes &codes, own_lines &own)
{
    each_holder<false>([&](auto h) {
        const cell_source &source = args.sources[h.source];
        UNROLL
        for (int k = 0; k < h.nodes; k++) {
            const uint32_t index = codes.at[h.index][k] & ~CODE_FIRST;
            own.value[h.index][k] =
                index < source.n_free ? load_constant((const real *)source.data + index) : 0;
        }
        if (!source.n_fixed) return;
        UNROLL
        for (int k = 0; k < h.nodes; k++) {
            const uint32_t fixed = codes.at[h.index][k] - source.first_fixed;
            if (fixed < source.n_fixed)
                own.value[h.index][k] = ((const real *)source.data)[source.fixed[fixed]];
        }
    });
}

// The colors fix the order of the additions, so a thread need not wait for their results.
template <bool READS_Y>
CELL_INLINE void scatter(const cell_arguments &args, const line_codes &codes, const own_lines &own)
{
    real *y = (real *)args.y;
    each_holder<true>([&](auto h) {
        UNROLL
        for (int k = 0; k < h.nodes; k++) {
            const uint32_t code = codes.at[h.index][k], index = code & ~CODE_FIRST;
            const real term = (real)args.alpha * own.value[h.index][k];
            if (code < args.y_length) add_without_waiting(y + index, term);
            if (code - CODE_FIRST < args.y_length)
                y[index] = READS_Y ? (real)args.beta * y[index] + term : term;
        }
    });
}

// Small records go to shared memory now, so that no thread waits for them later.
template <int FORM>
CELL_INLINE void stage_records(const real *records, real *staged)
{
    constexpr int size = CELLS * geometry_size(FORM);
    UNROLL
    for (int k = 0; k < size; k += THREADS)
        if (k + threadIdx.x < size) staged[k + threadIdx.x] = load_once(records + k + threadIdx.x);
}

template <int FORM>
CELL_INLINE void work_in_form(const cell_arguments &args, const cell_batch &batch, thread_place at,
                              const real *records, data_place first, int32_t tag, own_lines &own)
{
    if constexpr (FORMS >> FORM & 1)
        if (has_form<FORM>(batch))
            work_on_line<FORM>(args, at, records + at.cell * geometry_size(FORM), first, tag, own);
}

KERNEL(sumac_cells, cell_arguments, THREADS, RESIDENT)
{
    constexpr int map_size = PLAN.map_size;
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
    if (PREFETCH && has_form<FORM_STORED>(batch) && threadIdx.x == 0)
        prefetch_range(records, CELLS * geometry_size(FORM_STORED) * sizeof(real));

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

    load_codes<true>(map, repeat, at, codes);
    if constexpr (any_gradient<true>()) differentiate_back(at, own);
    if constexpr (!collocated) interpolate_back(at, own);
    if constexpr (MASKED)
        if (batch.masked) resolve_hanging<true>(at, mask, own);
    wait_for_previous_launch();
    if (args.beta == 0)
        scatter<false>(args, codes, own);
    else
        scatter<true>(args, codes, own);
}
