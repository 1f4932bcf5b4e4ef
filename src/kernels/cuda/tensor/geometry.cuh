// The lines of points in a tensor cell, and the geometry along them.
#pragma once

#include "kernels/cuda/points.cuh"
#include "kernels/tensor/multilinear.h"

// The points in each direction; in the separable kernel, the modes.
constexpr int Q = CONFIG.line_length, LINES_PER_CELL = DIM == 3 ? Q * Q : Q;

// The axis along which the lines of points run, and the two others. Lines of nodes run along the last axis,
// and interpolation leaves lines along the first.
constexpr int OWN_AXIS = PLAN.tensor.collocated ? DIM - 1 : 0;
constexpr int AXIS_A = OWN_AXIS == 0 ? 1 : 0, AXIS_B = OWN_AXIS == 2 ? 1 : 2;

// A line of one of a batch's cells: line = i + Q j, with i on AXIS_A and j on AXIS_B.
struct line_index {
    int cell, line, i, j;
};

// The number of a line's q-th point in its cell, with x fastest.
CELL_INLINE int point_number(line_index at, int q)
{
    return OWN_AXIS == 0 ? q + Q * at.line : at.line + LINES_PER_CELL * q;
}

// The geometry along one line. The numbers of a stored record are STEP apart. `rule(k)` reads entry k of the
// tables.
template <int STORAGE, int STEP>
struct line_geometry {
    static constexpr bool triangular = IS_TRIANGULAR<STORAGE>;
    const real *record;
    real weight;
    line_map map;
    simd_matrix k;
    real volume[3]; // det J as a polynomial along the line

    template <class F>
    __device__ __forceinline__ line_geometry(const real *cell_record, const F &rule, line_index at)
        : record(cell_record)
    {
        constexpr int weights = PLAN.tensor.weights;
        weight = rule(weights + at.i);
        if (DIM == 3) weight *= rule(weights + at.j);
        if constexpr (STORAGE == GEOMETRY_AFFINE) {
            if (INVERSE_KIND != INVERSE_NONE) k = load_inverse(record, 1, DIM, triangular);
            weight *= record[INVERSE_ENTRIES(INVERSE_KIND, DIM)];
        } else if constexpr (STORAGE == GEOMETRY_MULTILINEAR) {
            map = map_line(record, DIM, OWN_AXIS, rule(at.i), rule(at.j));
            if (INVERSE_KIND == INVERSE_NONE && DIM == 3) expand_determinant();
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

    __device__ __forceinline__ point_geometry at_point(int q) const
    {
        constexpr int weights = PLAN.tensor.weights, entries = PLAN.stored_size;
        const real w = weight * TABLES[weights + q];
        point_geometry point;
        if constexpr (STORAGE == GEOMETRY_AFFINE) {
            point.k = k;
            point.jxw = w;
        } else if constexpr (STORAGE == GEOMETRY_MULTILINEAR) {
            const real determinant = INVERSE_KIND == INVERSE_NONE && DIM == 3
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
                stored[e] = load_once(record + (e * N_POINTS + q * LINES_PER_CELL) * STEP);
            if (INVERSE_KIND != INVERSE_NONE) point.k = load_inverse(stored, 1, DIM, triangular);
            point.jxw = triangular ? triangular_jxw(&point.k, DIM, w)
                                   : stored[STORED_POSITION(INVERSE_KIND, DIM) - 1];
            UNROLL
            for (int i = 0; i < DIM; i++)
                if constexpr (POSITION >= 0)
                    point.position[i] = stored[STORED_POSITION(INVERSE_KIND, DIM) + i];
        }
        point.flux_scale = STORAGE == GEOMETRY_MULTILINEAR ? w : point.jxw;
        return point;
    }
};
