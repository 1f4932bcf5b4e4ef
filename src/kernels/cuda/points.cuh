// The tuned kernels' work at one quadrature point: map the gradients to space, call the physics, map back.
#pragma once

#define UNROLL_ROW UNROLL

#include "kernels/cuda/components.cuh"
#include "kernels/point/inverse_jacobian.h"
#include "kernels/point/physics.h"

CELL_INLINE constexpr int geometry_size(int storage)
{
    constexpr int stored = PLAN.stored_size * N_POINTS;
    return GEOMETRY_SIZE(storage, INVERSE_KIND, DIM, stored);
}

template <int STORAGE>
CELL_INLINE bool has_storage(const cell_batch &batch)
{
    return STORAGES == 1 << STORAGE || ((STORAGES >> STORAGE & 1) && batch.storage == STORAGE);
}

template <int STORAGE>
struct storage_constant {
    static constexpr int value = STORAGE;
};

// Calls `visit` with the storage of the batch's geometry as a constant.
template <int STORAGE = 0, class F>
CELL_INLINE void with_storage(const cell_batch &batch, const F &visit)
{
    if constexpr (STORAGES >> STORAGE & 1)
        if (has_storage<STORAGE>(batch)) visit(storage_constant<STORAGE>());
    if constexpr (STORAGE + 1 < GEOMETRY_KINDS) with_storage<STORAGE + 1>(batch, visit);
}

template <int STORAGE>
constexpr bool IS_TRIANGULAR = (INVERSE_KIND == INVERSE_TRIANGULAR) && (STORAGE != GEOMETRY_MULTILINEAR);

// `k` is the inverse Jacobian. With multilinear geometry it is that times det J, and the scales make up for
// it.
struct point_geometry {
    simd_matrix k;
    real gradient_scale, flux_scale, jxw;
    real position[3], normal[3];
};

// Where a point's parameters and outputs are.
struct data_index {
    int32_t row; // negative for padding
    int instance, point;
};

// For the cell at `position`, and its first point.
CELL_INLINE data_index first_data(const cell_arguments &args, int position, int instance)
{
    return {args.reads_rows ? load_constant(args.arrays.rows + position) : 0, instance, 0};
}

template <int ITEM = 0>
CELL_INLINE void load_parameters(const cell_arguments &args, data_index at, real *in)
{
    if constexpr (ITEM < PLAN.point.n_parameters) {
        constexpr point_item item = PLAN.point.parameters[ITEM];
        UNROLL
        for (int e = 0; e < item.size; e++) {
            const real *entry =
                bound_entry(&args.parameters[ITEM], at.row < 0 ? 0 : at.row, at.instance, e, at.point);
            in[item.point_offset + e] = PLAN_HAS_OUTPUTS ? *entry : load_constant(entry);
        }
        load_parameters<ITEM + 1>(args, at, in);
    }
}

template <int ITEM = 0>
CELL_INLINE void store_outputs(const cell_arguments &args, data_index at, const real *out)
{
    if constexpr (ITEM < PLAN.point.n_outputs) {
        constexpr point_item item = PLAN.point.outputs[ITEM];
        if (args.outputs[ITEM].data && at.row >= 0) {
            UNROLL
            for (int e = 0; e < item.size; e++)
                *bound_entry(&args.outputs[ITEM], at.row, at.instance, e, at.point) =
                    out[item.point_offset + e];
        }
        store_outputs<ITEM + 1>(args, at, out);
    }
}

// One component at a point: its value and its reference gradient, or what multiplies those of the test
// functions.
struct point_numbers {
    real value;
    real derivative[3];

    // The value, and then the derivatives.
    __device__ __forceinline__ real &operator[](int k)
    {
        return k ? derivative[k - 1] : value;
    }
};

template <int STORAGE, class C>
CELL_INLINE void map_to_space(C c, const point_geometry &point, const point_numbers &given, real *in)
{
    if constexpr (c.value) in[c.point_offset] = given.value;
    if constexpr (c.gradient) {
        real *physical = in + c.point_offset + c.value;
        gradient_to_physical(&point.k, DIM, IS_TRIANGULAR<STORAGE>, given.derivative, physical);
        UNROLL
        for (int i = 0; i < DIM; i++)
            if (STORAGE == GEOMETRY_MULTILINEAR) physical[i] *= point.gradient_scale;
    }
}

template <int STORAGE, class C>
CELL_INLINE point_numbers map_to_reference(C c, const point_geometry &point, const real *out)
{
    point_numbers result = {};
    if constexpr (c.value) result.value = point.jxw * out[c.point_offset];
    if constexpr (c.gradient)
        flux_to_reference(&point.k, DIM, IS_TRIANGULAR<STORAGE>, point.flux_scale,
                          out + c.point_offset + c.value, result.derivative);
    return result;
}

// For each of the thread's instances. `read(c)` gives the numbers of an input, and `write(c, numbers)` takes
// those of an output.
template <int STORAGE, int INSTANCE = 0, class R, class W>
CELL_INLINE void apply_physics_at_point(const cell_arguments &args, int32_t tag, const point_geometry &point,
                                        data_index at, const R &read, const W &write)
{
    if constexpr (INSTANCE < INSTANCES) {
        constexpr physics_mode mode = PLAN.point.mode;
        const point_set set = {{tag}, (real)args.typical, (real)args.typical_gradient, 1, 1};
        real in[PLAN.point.in_size + 1], out[PLAN.point.out_size], work[PLAN.point.work_size + 1];
        each_of_instance<false, INSTANCE>([&](auto c) { map_to_space<STORAGE>(c, point, read(c), in); });
        UNROLL
        for (int i = 0; i < DIM; i++) {
            if constexpr (POSITION >= 0) in[POSITION + i] = point.position[i];
            if constexpr (NORMAL >= 0) in[NORMAL + i] = point.normal[i];
        }
        load_parameters(args, at, in);
        work_at_points(&set, mode, in, out, work);
        store_outputs(args, at, out);
        each_of_instance<true, INSTANCE>([&](auto c) { write(c, map_to_reference<STORAGE>(c, point, out)); });
        at.instance++;
        apply_physics_at_point<STORAGE, INSTANCE + 1>(args, tag, point, at, read, write);
    }
}
