// The tuned apply by lines. lines.cuh says how the threads hold their cells.
#pragma once

#include "kernels/cuda/tensor/contract.cuh"
#include "kernels/cuda/tensor/gather_scatter.cuh"

// In shared memory, 16 bytes after each multilinear record put a warp's cells into different banks.
CELL_INLINE constexpr int record_step(int storage)
{
    return geometry_size(storage) + (storage == GEOMETRY_MULTILINEAR ? 16 / (int)sizeof(real) : 0);
}

CELL_INLINE real *staged_geometry()
{
    return block_arrays() + (THREAD_COMPONENTS * ARRAYS_SIZE + 3) / 4 * 4;
}

// Small records of geometry go to shared memory early, so that no thread waits for them later.
template <int STORAGE>
CELL_INLINE void stage_geometry(const line_work &work)
{
    constexpr unsigned size = geometry_size(STORAGE), padding = record_step(STORAGE) - size;
    if (!has_storage<STORAGE>(work.batch)) return;
    UNROLL
    for (unsigned first = 0; first < CELLS * size; first += THREADS) {
        const unsigned k = first + threadIdx.x;
        if (k < CELLS * size) staged_geometry()[k + k / size * padding] = load_once(work.geometry + k);
    }
}

// The results replace the values and derivatives from which they come.
template <int STORAGE>
CELL_INLINE void apply_physics(const cell_arguments &args, line_work &work)
{
    const real *records = STORAGE == GEOMETRY_STORED ? work.geometry : staged_geometry();
    const auto rule = [&](int k) { return load_constant((const real *)args.tables + k); };
    const line_geometry<STORAGE, 1> geometry(records + work.at.cell * record_step(STORAGE), rule, work.at);
    own_lines &own = work.own;
    UNROLL
    for (int q = 0; q < Q; q++) {
        const auto read = [&](auto c) {
            point_numbers numbers = {own.value[c.index][q]};
            if constexpr (c.gradient) {
                numbers.derivative[OWN_AXIS] = own.slope[c.index][q];
                numbers.derivative[AXIS_A] = own_a(c).at[q * STEP_A];
                if (DIM == 3) numbers.derivative[AXIS_B] = own_b(c).at[q * STEP_B];
            }
            return numbers;
        };
        const auto write = [&](auto c, const point_numbers &numbers) {
            if constexpr (c.value) own.value[c.index][q] = numbers.value;
            if constexpr (c.gradient) {
                own.slope[c.index][q] = numbers.derivative[OWN_AXIS];
                own_a(c).at[q * STEP_A] = numbers.derivative[AXIS_A];
                if (DIM == 3) own_b(c).at[q * STEP_B] = numbers.derivative[AXIS_B];
            }
        };
        const data_index data = {work.data.row, work.data.instance, point_number(work.at, q)};
        apply_physics_at_point<STORAGE>(args, work.tag, geometry.at_point(q), data, read, write);
    }
}

KERNEL(sumac_cells, cell_arguments, THREADS, CONFIG.resident)
{
    constexpr bool collocated = PLAN.tensor.collocated;
    line_work work = take_line(args);
    gather(args, work);
    stage_geometry<GEOMETRY_AFFINE>(work);
    stage_geometry<GEOMETRY_MULTILINEAR>(work);
    apply_masks<false>(work);

    if constexpr (!collocated) interpolate(work.at, work.own);
    if constexpr (PLAN.gradients_in)
        evaluate_gradients(work.at, work.own);
    else if (collocated)
        __syncthreads(); // for the staged geometry

    with_storage(work.batch, [&](auto storage) { apply_physics<storage.value>(args, work); });

    prefetch_for_scatter(work);
    if constexpr (PLAN.gradients_out) integrate_gradients(work.at, work.own);
    if constexpr (!collocated) integrate_values(work.at, work.own);
    apply_masks<true>(work);
    scatter(args, work);
}
