// The kernel by lines for the method of kernels/tensor/separable.h, in 3D. It needs no points, so a cell has
// one thread for each line of nodes.
#pragma once

#include "kernels/cuda/tensor/contract.cuh"
#include "kernels/cuda/tensor/gather_scatter.cuh"

// Along a thread's own line of modes, the diagonal matrix is  base + slope L_0.
struct mode_factors {
    real base, slope;
};

// The physics gives m and c as its response to the value 1 and the gradient (1, 0, 0).
template <class C>
CELL_INLINE mode_factors find_factors(C c, const cell_arguments &args, const line_work &work)
{
    constexpr physics_mode mode = PLAN.point.mode;
    constexpr int result = PLAN.out[0].point_offset;
    const real *record = work.geometry + work.at.cell * geometry_size(GEOMETRY_AFFINE);
    const real volume = load_constant(record + INVERSE_ENTRIES(INVERSE_KIND, DIM));
    const point_set set = {{work.tag}, 0, 0, 1, 1};
    real in[PLAN.point.in_size] = {}, out[PLAN.point.out_size], scratch[PLAN.point.work_size + 1];
    in[c.point_offset] = in[c.point_offset + (c.value && c.gradient)] = 1;
    load_parameters(args, {work.data.row, work.data.instance + c.instance, 0}, in);
    work_at_points(&set, mode, in, out, scratch);

    mode_factors factors = {c.value ? volume * out[result] : 0, 0};
    if constexpr (c.gradient) {
        const real *eigenvalues = (const real *)args.tables + c.eigenvalues;
        const auto stiffness = [&](int axis) {
            const real k = load_constant(record + inverse_entry(DIM, true, axis, axis));
            return volume * k * k * out[result + c.value];
        };
        factors.slope = stiffness(0);
        factors.base += stiffness(1) * load_constant(eigenvalues + work.at.i) +
                        stiffness(2) * load_constant(eigenvalues + work.at.j);
    }
    return factors;
}

template <class C>
CELL_INLINE void scale_modes(C c, mode_factors factors, real *line)
{
    UNROLL
    for (int k = 0; k < Q; k++)
        line[k] *= c.gradient ? factors.base + factors.slope * TABLES[c.eigenvalues + k] : factors.base;
}

KERNEL(sumac_cells, cell_arguments, THREADS, CONFIG.resident)
{
    line_work work = take_line(args);
    gather(args, work);
    mode_factors factors[THREAD_COMPONENTS];
    each_input([&](auto c) { factors[c.index] = find_factors(c, args, work); });
    apply_masks<false>(work);

    interpolate(work.at, work.own);
    each_input([&](auto c) { scale_modes(c, factors[c.index], work.own.value[c.index]); });

    prefetch_for_scatter(work);
    integrate_values(work.at, work.own);
    apply_masks<true>(work);
    scatter(args, work);
}
