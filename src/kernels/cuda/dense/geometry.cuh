// The points of a dense cell, and the geometry there.
#pragma once

#include "kernels/cuda/dense/batch.cuh"
#include "kernels/cuda/points.cuh"

constexpr bool FROM_CORNERS = CONFIG.dense.from_corners;

// What a cell of some storage is integrated with: the points of the rule, or the plan's modes.
template <int STORAGE>
struct cell_rule {
    static constexpr bool modal = CONFIG.dense.modal && STORAGE == GEOMETRY_AFFINE;
    static constexpr int n_points = modal ? PLAN.n_modes : N_POINTS;
    // Geometry from corners has cofactors in place of the inverse, as multilinear geometry has.
    static constexpr int mapped_as =
        STORAGE == GEOMETRY_AFFINE && FROM_CORNERS ? GEOMETRY_MULTILINEAR : STORAGE;

    static __device__ __forceinline__ real weight(const cell_arguments &args, int q)
    {
        constexpr bool in_constants = CONFIG.n_constants > 0;
        return modal ? 1 : in_constants ? TABLES[q] : load_constant((const real *)args.tables + q);
    }
};

// Where all batches have the same storage, their headers need not be read.
CELL_INLINE cell_batch batch_header(const cell_arguments &args, int batch)
{
    constexpr int only = STORAGES == 1 << GEOMETRY_AFFINE ? GEOMETRY_AFFINE : GEOMETRY_STORED;
    if constexpr (STORAGES == 1 << only) return {(int64_t)batch * CELLS * geometry_size(only), only};
    return args.arrays.batches[batch];
}

// Of an affine cell, at a point of weight 1.
CELL_INLINE point_geometry geometry_from_corners(const cell_arguments &args, int position)
{
    const patch_arrays &lists = args.arrays.patches;
    struct alignas(16) corner_list {
        uint32_t of[CORNER_RECORD];
    };
    const corner_list corners = load_once_as<corner_list>(lists.corners + (int64_t)position * CORNER_RECORD);
    const auto coordinate = [&](int corner, int i) {
        return load_constant((const real *)lists.vertices + corners.of[corner] + i * VERTEX_GROUP);
    };
    real edges[3][3] = {{}, {}, {0, 0, 1}};
    UNROLL
    for (int a = 0; a < DIM; a++) {
        UNROLL
        for (int i = 0; i < DIM; i++) edges[a][i] = coordinate(a + 1, i) - coordinate(0, i);
    }
    point_geometry point = {};
    UNROLL
    for (int a = 0; a < DIM; a++) {
        const real *b = edges[(a + 1) % 3], *c = edges[(a + 2) % 3];
        UNROLL
        for (int i = 0; i < DIM; i++)
            point.k.at[a][i] = b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3];
        point.jxw += edges[a][0] * point.k.at[a][0];
    }
    point.gradient_scale = reciprocal(point.jxw);
    point.flux_scale = 1;
    return point;
}

// The geometry of the thread's cells. A kernel asks for a point's numbers well before it needs them.
template <int STORAGE>
struct cell_geometry {
    static constexpr bool stored = STORAGE == GEOMETRY_STORED, triangular = IS_TRIANGULAR<STORAGE>;
    static constexpr int entries = stored ? PLAN.stored_size : geometry_size(GEOMETRY_AFFINE);
    const real *records;
    point_geometry affine[OWN_CELLS];

    struct numbers {
        by_cell<real> entry[entries];
    };

    __device__ __forceinline__ cell_geometry(const cell_arguments &args, const cell_batch &batch,
                                             own_cells own)
        : records((const real *)args.arrays.geometry + batch.geometry)
    {
        if constexpr (!stored) {
            const own_entries<real> own_record(records + own.first, 0);
            numbers record;
            UNROLL
            for (int e = 0; e < entries && !FROM_CORNERS; e++) record.entry[e] = own_record.read_once(e);
            UNROLL
            for (int cell = 0; cell < OWN_CELLS; cell++)
                affine[cell] =
                    FROM_CORNERS ? geometry_from_corners(args, own.position(cell)) : unpack(record, cell, 1);
        }
    }

    static __device__ __forceinline__ point_geometry unpack(const numbers &given, int cell, real weight)
    {
        real entry[entries];
        UNROLL
        for (int e = 0; e < entries; e++) entry[e] = given.entry[e].of[cell];
        point_geometry point;
        if (INVERSE_KIND != INVERSE_NONE) point.k = load_inverse(entry, 1, DIM, triangular);
        if constexpr (stored && triangular)
            point.jxw = triangular_jxw(&point.k, DIM, weight);
        else
            point.jxw = entry[INVERSE_ENTRIES(INVERSE_KIND, DIM)];
        point.flux_scale = point.jxw;
        UNROLL
        for (int i = 0; i < DIM; i++) {
            if constexpr (POSITION >= 0) point.position[i] = entry[STORED_POSITION(INVERSE_KIND, DIM) + i];
            if constexpr (NORMAL >= 0) point.normal[i] = entry[entries - DIM + i];
        }
        return point;
    }

    __device__ __forceinline__ numbers load(own_cells own, int q) const
    {
        const own_entries<real> at_point(records + own.first, q);
        numbers given;
        UNROLL
        for (int e = 0; e < entries && stored; e++) given.entry[e] = at_point.read_once(e * N_POINTS);
        return given;
    }

    // Asks the cache for the numbers of some points.
    __device__ __forceinline__ void prefetch(int first, int count) const
    {
        if (first + count > N_POINTS) count = N_POINTS - first;
        const int e = (int)(threadIdx.x % BATCH_THREADS);
        if (stored && e < entries && count > 0)
            prefetch_range(records + (e * N_POINTS + first) * CELLS, count * CELLS);
    }

    __device__ __forceinline__ point_geometry at_point(const numbers &given, int cell, real weight) const
    {
        if constexpr (stored) return unpack(given, cell, weight);
        point_geometry point = affine[cell];
        point.jxw *= weight;
        point.flux_scale *= weight;
        return point;
    }
};
