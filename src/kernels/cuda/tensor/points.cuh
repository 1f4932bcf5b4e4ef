// The tuned kernels' work at the points of one line.
#pragma once

#define UNROLL_ROW UNROLL

#include "kernels/cuda/tensor/components.cuh"
#include "kernels/point/physics.h"
#include "kernels/sum/entries.h"
#include "kernels/tensor/multilinear.h"

constexpr int FRAME = PLAN.inverse_kind, N_POINTS = PLAN.n_points, POSITION = PLAN.point.position;

CELL_INLINE constexpr int geometry_size(int storage)
{
    constexpr int stored = PLAN.stored_size * N_POINTS;
    return GEOMETRY_SIZE(storage, FRAME, DIM, stored);
}

template <int FORM>
CELL_INLINE bool has_form(const cell_batch &batch)
{
    return FORMS == 1 << FORM || ((FORMS >> FORM & 1) && batch.storage == FORM);
}

template <int FORM>
struct form_constant {
    static constexpr int value = FORM;
};

// Calls `visit` with the batch's form as a constant.
template <int FORM = 0, class F>
CELL_INLINE void in_form(const cell_batch &batch, const F &visit)
{
    if constexpr (FORMS >> FORM & 1)
        if (has_form<FORM>(batch)) visit(form_constant<FORM>());
    if constexpr (FORM + 1 < GEOMETRY_KINDS) in_form<FORM + 1>(batch, visit);
}

// The multilinear form has K times det J in `k`, and makes up for that in the scales.
struct point_frame {
    simd_matrix k;
    real gradient_scale, flux_scale, jxw;
    real position[3];
};

template <int FORM>
constexpr bool IS_TRIANGULAR = FRAME == INVERSE_TRIANGULAR &&FORM != GEOMETRY_MULTILINEAR;

// The numbers of a stored record are STEP apart. `rule(k)` is entry k of the tables.
template <int FORM, int STEP>
struct line_geometry {
    static constexpr bool triangular = IS_TRIANGULAR<FORM>;
    const real *record;
    real weight;
    line_map map;
    simd_matrix k;
    real volume[3]; // det J along the line, by powers

    template <class F>
    __device__ __forceinline__ line_geometry(const real *cell_record, const F &rule, thread_place at)
        : record(cell_record)
    {
        constexpr int weights = PLAN.tensor.weights;
        weight = rule(weights + at.i);
        if (DIM == 3) weight *= rule(weights + at.j);
        if constexpr (FORM == GEOMETRY_AFFINE) {
            if (FRAME != INVERSE_NONE) k = load_inverse(record, 1, DIM, triangular);
            weight *= record[INVERSE_ENTRIES(FRAME, DIM)];
        } else if constexpr (FORM == GEOMETRY_MULTILINEAR) {
            map = map_line(record, DIM, OWN_AXIS, rule(at.i), rule(at.j));
            if (FRAME == INVERSE_NONE && DIM == 3) expand_determinant();
        } else {
            record += at.line * STEP;
        }
    }

    // det J = a . (b x t), where the tangents a and b are linear along the line and t is constant.
    __device__ __forceinline__ void expand_determinant()
    {
        constexpr int first = (OWN_AXIS + 1) % 3, second = (OWN_AXIS + 2) % 3;
        const real *t = map.tangent.at[OWN_AXIS], *b = map.tangent.at[second],
                   *b_slope = map.slope.at[second];
        volume[0] = volume[1] = volume[2] = 0;
        UNROLL
        for (int i = 0; i < 3; i++) {
            const int j = (i + 1) % 3, l = (i + 2) % 3;
            const real cross = b[j] * t[l] - b[l] * t[j], cross_slope = b_slope[j] * t[l] - b_slope[l] * t[j];
            volume[0] += map.tangent.at[first][i] * cross;
            volume[1] += map.tangent.at[first][i] * cross_slope;
            volume[1] += map.slope.at[first][i] * cross;
            volume[2] += map.slope.at[first][i] * cross_slope;
        }
    }

    __device__ __forceinline__ point_frame at_point(int q) const
    {
        constexpr int weights = PLAN.tensor.weights, entries = PLAN.stored_size;
        const real w = weight * TABLES[weights + q];
        point_frame point;
        if constexpr (FORM == GEOMETRY_AFFINE) {
            point.k = k;
            point.jxw = w;
        } else if constexpr (FORM == GEOMETRY_MULTILINEAR) {
            const real determinant = FRAME == INVERSE_NONE && DIM == 3
                                         ? volume[0] + TABLES[q] * (volume[1] + TABLES[q] * volume[2])
                                         : line_cofactors(&map, DIM, OWN_AXIS, TABLES[q], &point.k);
            point.jxw = w * determinant;
            point.gradient_scale = reciprocal(determinant);
            UNROLL
            for (int i = 0; i < DIM; i++) point.position[i] = line_position(&map, OWN_AXIS, TABLES[q], i);
        } else {
            real stored[entries];
            UNROLL
            for (int e = 0; e < entries; e++)
                stored[e] = load_once(record + (e * N_POINTS + q * LINES) * STEP);
            if (FRAME != INVERSE_NONE) point.k = load_inverse(stored, 1, DIM, triangular);
            point.jxw =
                triangular ? triangular_jxw(&point.k, DIM, w) : stored[STORED_POSITION(FRAME, DIM) - 1];
            UNROLL
            for (int i = 0; i < DIM; i++)
                if constexpr (POSITION >= 0) point.position[i] = stored[STORED_POSITION(FRAME, DIM) + i];
        }
        point.flux_scale = FORM == GEOMETRY_MULTILINEAR ? w : point.jxw;
        return point;
    }
};

// A point, as the bindings count it.
struct data_place {
    int32_t row; // negative in a spare slot
    int instance, point;
};

template <int ITEM = 0>
CELL_INLINE void load_parameters(const cell_arguments &args, data_place at, real *in)
{
    if constexpr (ITEM < PLAN.point.n_parameters) {
        constexpr int number = PLAN.point.parameters[ITEM].point_offset,
                      size = PLAN.point.parameters[ITEM].size;
        constexpr bool may_be_written = PLAN.point.n_outputs > 0;
        UNROLL
        for (int e = 0; e < size; e++) {
            const real *entry =
                bound_entry(&args.parameters[ITEM], at.row < 0 ? 0 : at.row, at.instance, e, at.point);
            in[number + e] = may_be_written ? *entry : load_constant(entry);
        }
        load_parameters<ITEM + 1>(args, at, in);
    }
}

template <int ITEM = 0>
CELL_INLINE void store_outputs(const cell_arguments &args, data_place at, const real *out)
{
    if constexpr (ITEM < PLAN.point.n_outputs) {
        constexpr int number = PLAN.point.outputs[ITEM].point_offset, size = PLAN.point.outputs[ITEM].size;
        if (args.outputs[ITEM].data && at.row >= 0) {
            UNROLL
            for (int e = 0; e < size; e++)
                *bound_entry(&args.outputs[ITEM], at.row, at.instance, e, at.point) = out[number + e];
        }
        store_outputs<ITEM + 1>(args, at, out);
    }
}

// One component at a point: its value and its derivatives along the cell's axes, or what multiplies those of
// the test functions.
struct point_numbers {
    real value;
    real derivative[3];
};

template <int FORM, class H>
CELL_INLINE void take_input(H h, const point_frame &point, const point_numbers &given, real *in)
{
    if constexpr (h.value) in[h.number] = given.value;
    if constexpr (h.gradient) {
        real *physical = in + h.number + h.value;
        gradient_to_physical(&point.k, DIM, IS_TRIANGULAR<FORM>, given.derivative, physical);
        UNROLL
        for (int i = 0; i < DIM; i++)
            if (FORM == GEOMETRY_MULTILINEAR) physical[i] *= point.gradient_scale;
    }
}

template <int FORM, class H>
CELL_INLINE point_numbers give_output(H h, const point_frame &point, const real *out)
{
    point_numbers result = {};
    if constexpr (h.value) result.value = point.jxw * out[h.number];
    if constexpr (h.gradient)
        flux_to_reference(&point.k, DIM, IS_TRIANGULAR<FORM>, point.flux_scale, out + h.number + h.value,
                          result.derivative);
    return result;
}

// `read(h)` gives a holder's numbers at the point, and `write(h, numbers)` takes its results.
template <int FORM, int REPEAT = 0, class R, class W>
CELL_INLINE void work_at_point(const cell_arguments &args, int32_t tag, const point_frame &point,
                               data_place at, const R &read, const W &write)
{
    if constexpr (REPEAT < GROUP) {
        constexpr physics_mode rows = PLAN.point.mode;
        const point_set set = {{tag}, (real)args.typical, (real)args.typical_gradient, 1, 1};
        real in[PLAN.point.in_size + 1], out[PLAN.point.out_size], work[PLAN.point.work_size + 1];
        each_channel<false, REPEAT>([&](auto h) { take_input<FORM>(h, point, read(h), in); });
        UNROLL
        for (int i = 0; i < DIM; i++)
            if constexpr (POSITION >= 0) in[POSITION + i] = point.position[i];
        load_parameters(args, at, in);
        work_at_points(&set, rows, in, out, work);
        store_outputs(args, at, out);
        each_channel<true, REPEAT>([&](auto h) { write(h, give_output<FORM>(h, point, out)); });
        at.instance++;
        work_at_point<FORM, REPEAT + 1>(args, tag, point, at, read, write);
    }
}

// The number of a line's q-th point, with x fastest.
CELL_INLINE int point_number(thread_place at, int q)
{
    return OWN_AXIS == 0 ? q + Q * at.line : at.line + LINES * q;
}
