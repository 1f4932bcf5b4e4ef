// A second kernel by lines, for cells with right angles in 3D and a linear, isotropic physics whose
// parameters are constant in each cell. Such a physics comes to  m u v + c grad u . grad v.  With the 1D
// matrices M = W^T W and K = W^T L W, and g the metric, a cell's matrix is
//
//     det J (W x W x W)^T (m + c g_0 L_0 + c g_1 L_1 + c g_2 L_2) (W x W x W)
//
// That costs less than a mass operator, and needs no points. The program defines SEPARABLE_RESIDENT.
#pragma once

#include "kernels/cuda/tensor/by_lines.cuh"

// The middle factor along a thread's own line of modes is  base + slope L_0.
struct mode_factors {
    real base, slope;
};

// The physics gives m and c as its response to the value 1 and the gradient (1, 0, 0).
template <class H>
CELL_INLINE mode_factors find_factors(H h, const batch_work &work)
{
    const real *record = work.records + work.at.cell * geometry_size(GEOMETRY_AFFINE);
    const real volume = load_constant(record + INVERSE_ENTRIES(FRAME, DIM));
    constexpr physics_mode rows = PLAN.point.mode;
    const point_set set = {{work.tag}, 0, 0, 1, 1};
    real in[PLAN.point.in_size] = {}, out[PLAN.point.out_size], scratch[PLAN.point.work_size + 1];
    constexpr int result = PLAN.out[0].point_offset;
    in[h.number] = in[h.number + (h.value && h.gradient)] = 1;
    load_parameters(work.args, {work.first.row, work.first.instance + h.instance, 0}, in);
    work_at_points(&set, rows, in, out, scratch);

    mode_factors factors = {h.value ? volume * out[result] : 0, 0};
    if constexpr (h.gradient) {
        const real *eigenvalues = (const real *)work.args.tables + h.eigenvalues;
        const auto stiffness = [&](int axis) {
            const real k = load_constant(record + inverse_entry(DIM, true, axis, axis));
            return volume * k * k * out[result + h.value];
        };
        factors.slope = stiffness(0);
        if (has_nodes(h, work.at))
            factors.base += stiffness(1) * load_constant(eigenvalues + work.at.i) +
                            stiffness(2) * load_constant(eigenvalues + work.at.j);
    }
    return factors;
}

KERNEL(sumac_separable, cell_arguments, THREADS, SEPARABLE_RESIDENT)
{
    batch_work work(args);
    mode_factors factors[HOLDERS];
    each_holder<false>([&](auto h) { factors[h.index] = find_factors(h, work); });

    work.resolve<false>();
    interpolate<true>(work.at, work.own);
    each_holder<false>([&](auto h) {
        const mode_factors own = factors[h.index];
        UNROLL
        for (int k = 0; k < h.nodes; k++)
            work.own.value[h.index][k] *=
                h.gradient ? own.base + own.slope * TABLES[h.eigenvalues + k] : own.base;
    });
    work.prepare_write();
    interpolate_back<true>(work.at, work.own);
    work.resolve<true>();
    work.write();
}
