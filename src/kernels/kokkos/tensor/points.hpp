// The kernel by lines, and its work at the points. The rows of a physics are known at compile time, so they
// stay in registers.
#pragma once

#include "kernels/kokkos/tensor/sweeps.hpp"

namespace sumac_portable
{

/** Bit c of VALUES, or of GRADIENTS, says that the row has that of component c. */
template <int COUNT, unsigned VALUES, unsigned GRADIENTS>
struct component_list {
    static constexpr int count = COUNT;
    static constexpr unsigned values = VALUES, gradients = GRADIENTS;
};

template <int DIM, class In, class Out, bool POSITION, int ENTRIES>
struct point_sizes {
    using in = In;
    using out = Out;
    static constexpr int dim = DIM, entries = ENTRIES; // of the parameters
    static constexpr bool position = POSITION, gradients = In::gradients != 0 || Out::gradients != 0;
};

template <class real>
struct batch_points {
    real *scratch;
    const real *tables, *records;
    const int32_t *rows, *tags; // from the batch's first position on; NULL if they are not read
    int storage, inverse_kind, stored_size, points, weights, cells, array, buffer, instance;
};

/** A thread takes a line along the last axis, so neighbouring threads read neighbouring stored geometry. */
template <class real, class Variants, class Variant>
struct line_of_points {
    using sizes = typename Variant::sizes;
    using simd_matrix = typename cell_steps<real, Variants>::simd_matrix;
    static constexpr int DIM = sizes::dim;

    cell_steps<real, Variants> &steps;
    batch_points<real> job;
    cell_binding entries[sizes::entries + 1];

    struct point_geometry {
        simd_matrix k;
        real jxw, position[DIM];
    };

    CELL_INLINE void load_inverse(const real *record, int step, simd_matrix &k) const
    {
        if constexpr (sizes::gradients)
            k = job.inverse_kind == INVERSE_TRIANGULAR ? steps.load_inverse(record, step, DIM, true)
                                                       : steps.load_inverse(record, step, DIM, false);
    }

    CELL_INLINE void load_stored(const real *record, int step, real weight, point_geometry &point) const
    {
        const int position = STORED_POSITION(job.inverse_kind, DIM);
        load_inverse(record, step, point.k);
        point.jxw = sizes::gradients && job.inverse_kind == INVERSE_TRIANGULAR
                        ? steps.triangular_jxw(&point.k, DIM, weight)
                        : record[(position - 1) * step];
        UNROLL
        for (int i = 0; i < DIM && sizes::position; i++) point.position[i] = record[(position + i) * step];
    }

    template <class Map>
    CELL_INLINE void follow_map(const Map &map, real along, real weight, point_geometry &point) const
    {
        const real determinant = steps.line_cofactors(&map, DIM, DIM - 1, along, &point.k);
        const real inverse = 1 / determinant;
        point.jxw = weight * determinant;
        UNROLL
        for (int e = 0; e < DIM * DIM; e++) point.k.at[e / DIM][e % DIM] *= inverse;
        UNROLL
        for (int i = 0; i < DIM; i++) point.position[i] = steps.line_position(&map, DIM - 1, along, i);
    }

    // `at` is the point's value in its cell's first buffer. Returns how many numbers it has set.
    CELL_INLINE int take_inputs(const real *at, const point_geometry &point, real *in) const
    {
        int number = 0;
        UNROLL
        for (int c = 0; c < sizes::in::count; c++, at += job.cells * job.buffer) {
            if (sizes::in::values >> c & 1) in[number++] = *at;
            if (!(sizes::in::gradients >> c & 1)) continue;
            real reference[DIM];
            UNROLL
            for (int a = 0; a < DIM; a++) reference[a] = at[(1 + a) * job.array];
            steps.gradient_to_physical(&point.k, DIM, false, reference, in + number);
            number += DIM;
        }
        UNROLL
        for (int i = 0; i < DIM && sizes::position; i++) in[number++] = point.position[i];
        return number;
    }

    CELL_INLINE void give_outputs(const real *out, const point_geometry &point, real *at) const
    {
        UNROLL
        for (int c = 0; c < sizes::out::count; c++, at += job.cells * job.buffer) {
            *at = sizes::out::values >> c & 1 ? point.jxw * *out++ : 0;
            real reference[DIM] = {};
            if (sizes::out::gradients >> c & 1) {
                steps.flux_to_reference(&point.k, DIM, false, point.jxw, out, reference);
                out += DIM;
            }
            UNROLL
            for (int a = 0; a < DIM && sizes::out::gradients; a++) at[(1 + a) * job.array] = reference[a];
        }
    }

    CELL_INLINE void work_on_line(int cell, int line) const
    {
        const int n = job.points, lines = DIM == 3 ? n * n : n, j = line / n, i = line - j * n;
        const real *x = job.tables, *w = x + job.weights;
        const real *record = job.records + cell * GEOMETRY_SIZE(job.storage, job.inverse_kind, DIM,
                                                                job.stored_size * lines * n);
        const int32_t row = job.rows ? job.rows[cell] : 0;
        const int32_t tag = job.tags ? job.tags[cell] : 0;
        real weight = DIM == 3 ? w[i] * w[j] : w[i];
        point_geometry point = {};
        typename cell_steps<real, Variants>::line_map map = {};
        if (job.storage == GEOMETRY_MULTILINEAR) map = steps.map_line(record, DIM, DIM - 1, x[i], x[j]);
        if (job.storage == GEOMETRY_AFFINE) {
            load_inverse(record, 1, point.k);
            weight *= record[INVERSE_ENTRIES(job.inverse_kind, DIM)];
        }
        real *at = job.scratch + cell * job.buffer + i + (n | 1) * j;
        for (int q = 0; q < n; q++, at += DIM == 3 ? (n | 1) * n : n | 1) {
            point.jxw = weight * w[q];
            if (job.storage == GEOMETRY_MULTILINEAR) follow_map(map, x[q], point.jxw, point);
            if (job.storage == GEOMETRY_STORED)
                load_stored(record + line + q * lines, lines * n, point.jxw, point);
            real in[sizes::in::count * (1 + DIM) + DIM + sizes::entries], out[sizes::out::count * (1 + DIM)];
            const int number = take_inputs(at, point, in);
            UNROLL
            for (int e = 0; e < sizes::entries; e++) {
                const cell_binding binding = entries[e];
                in[number + e] =
                    *steps.bound_entry(&binding, row < 0 ? 0 : row, job.instance, 0, line + q * lines);
            }
            Variant::point(in, out, 1, tag);
            give_outputs(out, point, at);
        }
    }

    CELL_FUNCTION static void work(line_of_points own)
    {
        const team_member &team = own.steps.team;
        const int lines = DIM == 3 ? own.job.points * own.job.points : own.job.points;
        TEAM_FOR (number, own.job.cells * lines) own.work_on_line(number / lines, number % lines);
    }
};

/** Calls the work of the job's physics. */
template <class real, class Variants>
struct physics_caller {
    const team_batch<real, Variants> &batch;
    cell_batch cells;

    template <class Variant>
    CELL_INLINE void operator()(Variant) const
    {
        if constexpr (!std::is_void_v<typename Variant::sizes>) {
            const lines_job<real> &job = batch.job;
            const cell_arrays &arrays = job.args.arrays;
            line_of_points<real, Variants, Variant> points = {
                batch.steps,
                {batch.scratch, static_cast<const real *>(job.args.tables),
                 static_cast<const real *>(arrays.geometry) + cells.geometry,
                 job.args.reads_rows ? arrays.rows + batch.first_position : nullptr,
                 arrays.tags ? arrays.tags + batch.first_position : nullptr, cells.storage, job.inverse_kind,
                 job.stored_size, job.points, job.weights, job.args.batch_cells, job.layout.array,
                 job.layout.buffer, batch.instance},
                {}};
            UNROLL
            for (int e = 0; e < Variant::sizes::entries; e++) points.entries[e] = job.args.parameters[e];
            decltype(points)::work(points);
        }
    }
};

template <class real, class Variants>
struct lines_kernel {
    lines_job<real> job;

    CELL_INLINE void operator()(const team_member &team) const
    {
        const int number = job.args.first_batch + team.league_rank() / job.instances;
        const cell_batch cells = job.args.arrays.batches[number];
        cell_steps<real, Variants> steps = {team};
        void *scratch = team.team_scratch(0).get_shmem(sizeof(real) * job.args.batch_cells * job.layout.cell);
        const team_batch<real, Variants> batch = {team,
                                                  job,
                                                  steps,
                                                  static_cast<real *>(scratch),
                                                  static_cast<int64_t>(number) * job.args.batch_cells,
                                                  team.league_rank() % job.instances};
        batch.evaluate(cells.masked);
        Variants::template visit<real>(job.variant, physics_caller<real, Variants>{batch, cells});
        batch.integrate(cells.masked);
    }
};

} // namespace sumac_portable
