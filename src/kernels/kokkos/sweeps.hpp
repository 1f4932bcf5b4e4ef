// The kernel by lines: between the vectors and the points. A thread takes one line of a holder at a time into
// registers, which is why the number of points in a direction, Q, is known at compile time.
#pragma once

#include "kernels/kokkos/steps.hpp"

namespace sumac_portable
{

/** It is the kernel's argument, so that on a GPU the tables are constants of the instructions. */
template <class real>
struct lines_job {
    cell_arguments args; // with a binding for each entry of the parameters
    lines_layout layout;
    int variant, dim, points, nodes, repeats, map_size, n_in, n_out, weights, frame, stored_size;
    real values[LINES_MOST_POINTS * LINES_MOST_POINTS]; // [point][node], filled up with zeros to Q x Q
    real derivative[2][(LINES_MOST_POINTS + 1) / 2 * LINES_MOST_POINTS]; // folded; then its transpose
};

/** A team's batch. Holder h is channel h / batch_cells of cell h % batch_cells. */
template <class real, class Variants>
struct team_batch {
    const team_member &team;
    const lines_job<real> &job;
    cell_steps<real, Variants> &steps;
    real *scratch;
    int64_t first_slot;
    int repeat;

    CELL_INLINE real *array(int holder, int k) const
    {
        return scratch + holder * job.layout.holder + k * job.layout.array;
    }

    CELL_INLINE const plan_channel &channel(bool out, int holder) const
    {
        return (out ? job.args.plan->out : job.args.plan->in)[holder / job.args.batch_cells];
    }

    CELL_INLINE int holders(bool out) const
    {
        return (out ? job.n_out : job.n_in) * job.args.batch_cells;
    }

    CELL_INLINE void resolve_hanging(bool out) const
    {
        for (int h = 0; h < holders(out); h++) {
            const uint16_t *mask = job.args.arrays.masks + first_slot + h % job.args.batch_cells;
            if (!*mask) continue;
            typename cell_steps<real, Variants>::lane_masks masks;
            steps.lane_masks_fill(mask, &masks);
            const int half = out ? channel(out, h).half_back : channel(out, h).half;
            steps.resolve_any_masks(&masks, static_cast<const real *>(job.args.tables) + half, job.dim,
                                    job.nodes, array(h, 1));
        }
    }
};

template <class real, class Variants, int Q>
struct line_sweeps : team_batch<real, Variants> {
    using batch = team_batch<real, Variants>;
    using batch::array, batch::holders, batch::job, batch::steps, batch::team;
    static constexpr int ROW = Q | 1;

    // `first` and `second` are its places on the other axes, in their order.
    struct line {
        int holder, first, second;
    };

    CELL_INLINE int count_lines(bool out) const
    {
        return holders(out) * (job.dim == 3 ? Q * Q : Q);
    }

    CELL_INLINE line find_line(int number) const
    {
        if (job.dim == 3) return {number / (Q * Q), number % Q, number / Q % Q};
        return {number / Q, number % Q, 0};
    }

    CELL_INLINE static int step_along(int axis)
    {
        return axis == 0 ? 1 : axis == 1 ? ROW : ROW * Q;
    }

    CELL_INLINE real *start_of(line at, int axis, int k) const
    {
        return array(at.holder, k) + at.first * step_along(axis == 0) +
               at.second * step_along(axis == 2 ? 1 : 2);
    }

    // Lines along the last axis, so that neighbouring threads read neighbouring codes. All loads of a line
    // are in flight together.
    CELL_INLINE void transfer(bool out) const
    {
        const int n = job.nodes, plane = job.dim == 3 ? n * n : n;
        TEAM_FOR (number, count_lines(out)) {
            const line at = find_line(number);
            if (at.first >= n || at.second >= n) continue;
            const plan_channel &channel = batch::channel(out, at.holder);
            const int64_t slot = batch::first_slot + at.holder % job.args.batch_cells;
            const uint32_t *map = job.args.arrays.map + slot * job.map_size +
                                  (channel.map + batch::repeat * channel.map_step + at.first + n * at.second);
            uint32_t codes[Q];
            UNROLL
            for (int k = 0; k < Q; k++) codes[k] = k < n ? map[k * plane] : CODE_SPARE;
            real *nodes = array(at.holder, 1) + at.first + n * at.second;
            if (out)
                scatter_line(codes, nodes, plane);
            else
                gather_line(codes, nodes, plane);
        }
    }

    CELL_INLINE void gather_line(const uint32_t *codes, real *nodes, int plane) const
    {
        const cell_source source = job.args.sources[SOURCE_X];
        real values[Q];
        UNROLL
        for (int k = 0; k < Q; k++) {
            const uint32_t index = codes[k] & ~CODE_FIRST;
            values[k] = index < source.n_free ? static_cast<const real *>(source.data)[index] : 0;
        }
        UNROLL
        for (int k = 0; k < Q; k++)
            if (k < job.nodes)
                nodes[k * plane] = source.n_fixed ? steps.read_entry(&source, codes[k]) : values[k];
    }

    CELL_INLINE void scatter_line(const uint32_t *codes, const real *nodes, int plane) const
    {
        real *y = static_cast<real *>(job.args.y), before[Q];
        const real alpha = static_cast<real>(job.args.alpha), beta = static_cast<real>(job.args.beta);
        UNROLL
        for (int k = 0; k < Q; k++) {
            const uint32_t index = codes[k] & ~CODE_FIRST;
            before[k] = (beta == 0 ? codes[k] : index) < job.args.y_length ? y[index] : 0;
        }
        UNROLL
        for (int k = 0; k < Q; k++) {
            const uint32_t index = codes[k] & ~CODE_FIRST;
            if (index < job.args.y_length)
                y[index] = (codes[k] & CODE_FIRST ? beta : 1) * before[k] + alpha * nodes[k * plane];
        }
    }

    // The axes before this one are at the points, and those after it at the nodes. The nodes themselves stand
    // without gaps in the second array; all later stages stand in the first.
    template <bool OUT>
    CELL_INLINE void interpolate(int axis) const
    {
        const int n = job.nodes, step = step_along(axis);
        TEAM_FOR (number, count_lines(OUT)) {
            const line at = find_line(number);
            if ((axis == 0 && at.first >= n) || (axis < 2 && at.second >= n)) continue;
            real *points = start_of(at, axis, 0), in[Q];
            real *nodes = axis ? points : array(at.holder, 1) + n * (at.first + n * at.second);
            UNROLL
            for (int j = 0; j < Q; j++) in[j] = OUT ? points[j * step] : j < n ? nodes[j * step] : 0;
            UNROLL
            for (int i = 0; i < Q; i++) {
                if (OUT && i >= n) break;
                real sum = 0;
                UNROLL
                for (int j = 0; j < Q; j++) sum += job.values[OUT ? j * Q + i : i * Q + j] * in[j];
                (OUT ? nodes : points)[i * step] = sum;
            }
        }
        steps.synchronize();
    }

    template <bool OUT>
    CELL_INLINE void differentiate(int axis) const
    {
        const int step = step_along(axis);
        TEAM_FOR (number, count_lines(OUT)) {
            const line at = find_line(number);
            const real *from = start_of(at, axis, OUT ? 1 + axis : 0);
            real *to = start_of(at, axis, OUT ? 0 : 1 + axis), in[Q], out[Q];
            UNROLL
            for (int q = 0; q < Q; q++) in[q] = from[q * step];
            steps.line_product(job.derivative[OUT], Q, Q, -1, in, out);
            UNROLL
            for (int q = 0; q < Q && OUT; q++) out[q] += to[q * step];
            UNROLL
            for (int q = 0; q < Q; q++) to[q * step] = out[q];
        }
    }

    CELL_INLINE void evaluate() const
    {
        for (int axis = 0; axis < job.dim; axis++) interpolate<false>(axis);
        for (int axis = 0; axis < job.dim && job.layout.gradients_in; axis++) differentiate<false>(axis);
    }

    CELL_INLINE void integrate() const
    {
        for (int axis = 0; axis < job.dim && job.layout.gradients_out; axis++) {
            differentiate<true>(axis);
            steps.synchronize();
        }
        for (int axis = job.dim - 1; axis >= 0; axis--) interpolate<true>(axis);
    }
};

/** Calls `work` with the sweeps for the job's number of points. */
template <int Q = 2, class real, class Variants, class Work>
CELL_INLINE void with_sweeps(const team_batch<real, Variants> &batch, const Work &work)
{
    if (batch.job.points == Q)
        work(line_sweeps<real, Variants, Q>{batch});
    else if constexpr (Q < LINES_MOST_POINTS)
        with_sweeps<Q + 1>(batch, work);
}

} // namespace sumac_portable
