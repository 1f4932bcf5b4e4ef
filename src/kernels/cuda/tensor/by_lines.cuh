// The tuned apply by lines, with the physics at the points.
#pragma once

#include "kernels/cuda/tensor/batch.cuh"

// In shared memory, 16 bytes after each multilinear record put a warp's cells into different banks.
CELL_INLINE constexpr int record_step(int storage)
{
    return geometry_size(storage) + (storage == GEOMETRY_MULTILINEAR ? 16 / (int)sizeof(real) : 0);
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

// `first` has the cell's row and its first repeat.
template <int FORM>
CELL_INLINE void work_on_line(const cell_arguments &args, thread_place at, const real *records,
                              data_place first, int32_t tag, own_lines &own)
{
    const auto rule = [&](int k) { return load_constant((const real *)args.tables + k); };
    const line_geometry<FORM, 1> geometry(records + at.cell * record_step(FORM), rule, at);
    UNROLL
    for (int q = 0; q < Q; q++) {
        const auto read = [&](auto h) {
            point_numbers numbers = {own.value[h.index][q]};
            if constexpr (h.gradient) {
                numbers.derivative[OWN_AXIS] = own.slope[h.index][q];
                numbers.derivative[AXIS_A] = own_a(h).at[q * STEP_A];
                if (DIM == 3) numbers.derivative[AXIS_B] = own_b(h).at[q * STEP_B];
            }
            return numbers;
        };
        const auto write = [&](auto h, const point_numbers &numbers) {
            if constexpr (h.value) own.value[h.index][q] = numbers.value;
            if constexpr (h.gradient) {
                own.slope[h.index][q] = numbers.derivative[OWN_AXIS];
                own_a(h).at[q * STEP_A] = numbers.derivative[AXIS_A];
                if (DIM == 3) own_b(h).at[q * STEP_B] = numbers.derivative[AXIS_B];
            }
        };
        first.point = point_number(at, q);
        work_at_point<FORM>(args, tag, geometry.at_point(q), first, read, write);
    }
}

KERNEL(sumac_cells, cell_arguments, THREADS, RESIDENT)
{
    constexpr bool collocated = PLAN.tensor.collocated;
    batch_work work(args);
    const thread_place at = work.at;
    real *staged = block_arrays() + (HOLDERS * HOLDER_SIZE + 3) / 4 * 4;
    if (has_form<GEOMETRY_AFFINE>(work.batch)) stage_records<GEOMETRY_AFFINE>(work.records, staged);
    if (has_form<GEOMETRY_MULTILINEAR>(work.batch)) stage_records<GEOMETRY_MULTILINEAR>(work.records, staged);

    work.resolve<false>();
    if constexpr (!collocated) interpolate<false>(at, work.own);
    if constexpr (any_gradient<false>())
        differentiate(at, work.own);
    else if (collocated)
        __syncthreads();

    in_form(work.batch, [&](auto storage) {
        work_on_line<storage.value>(args, at, storage.value == GEOMETRY_STORED ? work.records : staged,
                                    work.first, work.tag, work.own);
    });

    work.prepare_write();
    if constexpr (any_gradient<true>()) differentiate_back(at, work.own);
    if constexpr (!collocated) interpolate_back<false>(at, work.own);
    work.resolve<true>();
    work.write();
}
