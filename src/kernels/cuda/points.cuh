// The tuned kernel's work at the points of a thread's own line.
#pragma once

#define UNROLL_ROW UNROLL

#include "kernels/cell/entries.h"
#include "kernels/cell/frame.h"
#include "kernels/cell/point.h"
#include "kernels/cuda/lines.cuh"

constexpr int FRAME = PLAN.frame, N_POINTS = PLAN.n_points, POSITION = PLAN.position;

CELL_INLINE constexpr int geometry_size(int form)
{
    constexpr int stored = PLAN.stored_size * N_POINTS;
    return GEOMETRY_SIZE(form, FRAME, DIM, stored);
}

// The multilinear form has K times det J in `k`, and makes up for that in the scales.
struct point_frame {
    frame_matrix k;
    real gradient_scale, flux_scale, jxw;
    real position[3];
};

template <int FORM>
struct line_geometry {
    static constexpr bool triangular = FRAME == FRAME_TRIANGULAR && FORM != FORM_MULTILINEAR;
    const real *record;
    real weight;
    line_map map;
    frame_matrix k;
    real volume[3]; // det J along the line, by powers

    __device__ __forceinline__ line_geometry(const real *cell_record, const real *tables, thread_place at)
        : record(cell_record)
    {
        constexpr int weights = PLAN.weights;
        weight = load_constant(tables + weights + at.i);
        if (DIM == 3) weight *= load_constant(tables + weights + at.j);
        if constexpr (FORM == FORM_AFFINE) {
            if (FRAME != FRAME_NONE) k = frame_load(record, 1, DIM, triangular);
            weight *= record[FRAME_ENTRIES(FRAME, DIM)];
        } else if constexpr (FORM == FORM_MULTILINEAR) {
            map = map_line(record, DIM, OWN_AXIS, load_constant(tables + at.i), load_constant(tables + at.j));
            if (FRAME == FRAME_NONE && DIM == 3) expand_determinant();
        } else {
            record += at.line;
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
        constexpr int weights = PLAN.weights, entries = PLAN.stored_size;
        const real w = weight * TABLES[weights + q];
        point_frame point;
        if constexpr (FORM == FORM_AFFINE) {
            point.k = k;
            point.jxw = w;
        } else if constexpr (FORM == FORM_MULTILINEAR) {
            const real determinant = FRAME == FRAME_NONE && DIM == 3
                                         ? volume[0] + TABLES[q] * (volume[1] + TABLES[q] * volume[2])
                                         : line_cofactors(&map, DIM, OWN_AXIS, TABLES[q], &point.k);
            point.jxw = w * determinant;
            point.gradient_scale = reciprocal(determinant);
            UNROLL
            for (int i = 0; i < DIM; i++) point.position[i] = line_position(&map, OWN_AXIS, TABLES[q], i);
        } else {
            real stored[entries];
            UNROLL
            for (int e = 0; e < entries; e++) stored[e] = load_once(record + e * N_POINTS + q * LINES);
            if (FRAME != FRAME_NONE) point.k = frame_load(stored, 1, DIM, triangular);
            point.jxw = triangular ? triangle_jxw(&point.k, DIM, w) : stored[STORED_POSITION(FRAME, DIM) - 1];
            UNROLL
            for (int i = 0; i < DIM; i++)
                if constexpr (POSITION >= 0) point.position[i] = stored[STORED_POSITION(FRAME, DIM) + i];
        }
        point.flux_scale = FORM == FORM_MULTILINEAR ? w : point.jxw;
        return point;
    }
};

// A point, as the bindings count it.
struct data_place {
    int32_t row; // negative in a spare slot
    int repeat, point;
};

template <int ITEM = 0>
CELL_INLINE void load_parameters(const cell_arguments &args, data_place at, real *in)
{
    if constexpr (ITEM < PLAN.n_parameters) {
        constexpr int number = PLAN.parameters[ITEM].number, size = PLAN.parameters[ITEM].size;
        constexpr bool may_be_written = PLAN.n_outputs > 0;
        UNROLL
        for (int e = 0; e < size; e++) {
            const real *entry =
                bound_entry(&args.parameters[ITEM], at.row < 0 ? 0 : at.row, at.repeat, e, at.point);
            in[number + e] = may_be_written ? *entry : load_constant(entry);
        }
        load_parameters<ITEM + 1>(args, at, in);
    }
}

template <int ITEM = 0>
CELL_INLINE void store_outputs(const cell_arguments &args, data_place at, const real *out)
{
    if constexpr (ITEM < PLAN.n_outputs) {
        constexpr int number = PLAN.outputs[ITEM].number, size = PLAN.outputs[ITEM].size;
        if (args.outputs[ITEM].data && at.row >= 0) {
            UNROLL
            for (int e = 0; e < size; e++)
                *bound_entry(&args.outputs[ITEM], at.row, at.repeat, e, at.point) = out[number + e];
        }
        store_outputs<ITEM + 1>(args, at, out);
    }
}

template <int FORM, class H>
CELL_INLINE void take_input(H h, const point_frame &point, const own_lines &own, int q, real *in)
{
    if constexpr (h.value) in[h.number] = own.value[h.index][q];
    if constexpr (h.gradient) {
        real reference[3], *physical = in + h.number + h.value;
        reference[OWN_AXIS] = own.slope[h.index][q];
        reference[AXIS_A] = h.own_a().at[q * STEP_A];
        if (DIM == 3) reference[AXIS_B] = h.own_b().at[q * STEP_B];
        gradient_to_physical(&point.k, DIM, line_geometry<FORM>::triangular, reference, physical);
        UNROLL
        for (int i = 0; i < DIM; i++)
            if (FORM == FORM_MULTILINEAR) physical[i] *= point.gradient_scale;
    }
}

template <int FORM, class H>
CELL_INLINE void give_output(H h, const point_frame &point, const real *out, int q, own_lines &own)
{
    if constexpr (h.value) own.value[h.index][q] = point.jxw * out[h.number];
    if constexpr (h.gradient) {
        real reference[3];
        flux_to_reference(&point.k, DIM, line_geometry<FORM>::triangular, point.flux_scale,
                          out + h.number + h.value, reference);
        own.slope[h.index][q] = reference[OWN_AXIS];
        h.own_a().at[q * STEP_A] = reference[AXIS_A];
        if (DIM == 3) h.own_b().at[q * STEP_B] = reference[AXIS_B];
    }
}

template <int FORM, int REPEAT = 0>
CELL_INLINE void work_at_point(const cell_arguments &args, const point_set &set, const point_frame &point,
                               data_place at, int q, own_lines &own)
{
    if constexpr (REPEAT < GROUP) {
        constexpr row_plan rows = PLAN.rows;
        real in[PLAN.in_size + 1], out[PLAN.out_size], work[PLAN.work_size + 1];
        each_channel<false, REPEAT>([&](auto h) { take_input<FORM>(h, point, own, q, in); });
        UNROLL
        for (int i = 0; i < DIM; i++)
            if constexpr (POSITION >= 0) in[POSITION + i] = point.position[i];
        load_parameters(args, at, in);
        work_at_points(&set, rows, in, out, work);
        store_outputs(args, at, out);
        each_channel<true, REPEAT>([&](auto h) { give_output<FORM>(h, point, out, q, own); });
        at.repeat++;
        work_at_point<FORM, REPEAT + 1>(args, set, point, at, q, own);
    }
}

// `record` is the cell's geometry. `first` has its row and its first repeat.
template <int FORM>
CELL_INLINE void work_on_line(const cell_arguments &args, thread_place at, const real *record,
                              data_place first, int32_t tag, own_lines &own)
{
    const line_geometry<FORM> geometry(record, (const real *)args.tables, at);
    const point_set set = {{tag}, (real)args.typical, 1, 1};
    UNROLL
    for (int q = 0; q < Q; q++) {
        first.point = OWN_AXIS == 0 ? q + Q * at.line : at.line + LINES * q;
        work_at_point<FORM>(args, set, geometry.at_point(q), first, q, own);
    }
}
