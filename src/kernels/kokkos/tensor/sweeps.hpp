// The kernel by lines: between the vectors and the points. A thread takes one line of a buffer at a time into
// registers, which is why the number of points in a direction, Q, is known at compile time.
#pragma once

#include "kernels/kokkos/steps.hpp"
#include "kernels/kokkos/tensor/layout.h"

namespace sumac_portable
{

/** It is the kernel's argument, so that on a GPU the tables are constants of the instructions. That holds
 * only while all code that refers to it is inlined into the kernel, and nvcc inlines no more than 20000 of
 * its own instructions: past that every thread copies the whole job. So only the products have a version for
 * each Q, and the work at the points is a function that gets its own copy of what it needs. */
template <class real>
struct lines_job {
    cell_arguments args; // with a binding for each entry of the parameters
    lines_layout layout;
    int variant, dim, points, nodes, instances, map_size, n_in, n_out, weights, inverse_kind, stored_size;
    int inverse_points;                                 // just above 2^16 / points
    real values[LINES_MOST_POINTS * LINES_MOST_POINTS]; // [point][node], filled up with zeros to Q x Q
    real derivative[2][(LINES_MOST_POINTS + 1) / 2 * LINES_MOST_POINTS]; // even-odd; then its transpose
};

template <class real>
lines_job<real> describe_lines(const portable_job &job)
{
    const cell_plan &plan = *job.plan;
    const int q = plan.tensor.points, n = plan.in[0].tensor.nodes;
    lines_job<real> lines = {*job.cells,
                             lay_out_lines(&plan),
                             job.variant,
                             plan.dim,
                             q,
                             n,
                             plan.instances,
                             plan.map_size,
                             plan.n_in,
                             plan.n_out,
                             plan.tensor.weights,
                             plan.inverse_kind,
                             plan.stored_size,
                             65536 / q + 1,
                             {},
                             {}};
    for (int e = 0; e < q * n; e++)
        lines.values[e / n * q + e % n] = static_cast<real>(job.tables[plan.in[0].tensor.values + e]);
    for (int e = 0; e < (q + 1) / 2 * q; e++) {
        lines.derivative[0][e] = static_cast<real>(job.tables[plan.tensor.derivative + e]);
        lines.derivative[1][e] = static_cast<real>(job.tables[plan.tensor.derivative_back + e]);
    }
    cell_binding *entry = lines.args.parameters;
    for (int p = 0; p < plan.point.n_parameters; p++)
        for (int e = 0; e < plan.point.parameters[p].size; e++, entry++) {
            *entry = job.cells->parameters[p];
            entry->data = static_cast<real *>(entry->data) + e * entry->entry_step;
        }
    return lines;
}

/** A team's batch. Buffer h is component h / batch_cells of cell h % batch_cells. */
template <class real, class Variants>
struct team_batch {
    const team_member &team;
    const lines_job<real> &job;
    cell_steps<real, Variants> &steps;
    real *scratch;
    int64_t first_position;
    int instance;

    CELL_INLINE real *array(int buffer, int k) const
    {
        return scratch + buffer * job.layout.buffer + k * job.layout.array;
    }

    CELL_INLINE const plan_component &component(bool out, int buffer) const
    {
        const int c = buffer / job.args.batch_cells;
        return out ? job.args.plan->out[c] : job.args.plan->in[c];
    }

    CELL_INLINE int buffers(bool out) const
    {
        return (out ? job.n_out : job.n_in) * job.args.batch_cells;
    }

    CELL_INLINE void resolve_hanging(bool out) const
    {
        for (int h = 0; h < buffers(out); h++) {
            const uint16_t *mask = job.args.arrays.masks + first_position + h % job.args.batch_cells;
            if (!*mask) continue;
            typename cell_steps<real, Variants>::lane_masks masks;
            steps.lane_masks_fill(mask, &masks);
            const int half = out ? component(out, h).tensor.half_back : component(out, h).tensor.half;
            steps.resolve_any_masks(&masks, static_cast<const real *>(job.args.tables) + half, job.dim,
                                    job.nodes, array(h, 1));
        }
    }

    // `first` and `second` are its places on the other axes, in their order.
    struct line {
        int buffer, first, second;
    };

    CELL_INLINE int count_lines(bool out) const
    {
        return buffers(out) * job.points * (job.dim == 3 ? job.points : 1);
    }

    // A team has so few lines that the product divides exactly.
    CELL_INLINE line find_line(int number) const
    {
        const int rest = number * job.inverse_points >> 16;
        const int buffer = job.dim == 3 ? rest * job.inverse_points >> 16 : rest;
        return {buffer, number - rest * job.points, job.dim == 3 ? rest - buffer * job.points : 0};
    }

    CELL_INLINE int step_along(int axis) const
    {
        return axis == 0 ? 1 : (job.points | 1) * (axis == 1 ? 1 : job.points);
    }

    CELL_INLINE real *start_of(line at, int axis) const
    {
        return array(at.buffer, 0) +
               (at.first * step_along(axis == 0) + at.second * step_along(axis == 2 ? 1 : 2));
    }

    // Lines along the last axis, so that neighbouring threads read neighbouring DoFs. All loads of a line
    // are in flight together.
    template <bool OUT>
    CELL_INLINE void gather_or_scatter() const
    {
        const int n = job.nodes, plane = job.dim == 3 ? n * n : n;
        TEAM_FOR (number, count_lines(OUT)) {
            const line at = find_line(number);
            if (at.first >= n || at.second >= n) continue;
            const plan_component &own = component(OUT, at.buffer);
            const int64_t position = first_position + at.buffer % job.args.batch_cells;
            const uint32_t *map = job.args.arrays.map + position * job.map_size +
                                  (own.map_offset + instance * own.instance_step + at.first + n * at.second);
            uint32_t dofs[LINES_MOST_POINTS];
            UNROLL
            for (int k = 0; k < LINES_MOST_POINTS; k++) dofs[k] = k < n ? map[k * plane] : DOF_PADDING;
            real *nodes = array(at.buffer, 1) + at.first + n * at.second;
            if constexpr (OUT)
                scatter_line(dofs, nodes, plane);
            else
                gather_line(dofs, nodes, plane);
        }
    }

    CELL_INLINE void gather_line(const uint32_t *dofs, real *nodes, int plane) const
    {
        const cell_source source = job.args.sources[SOURCE_X];
        real values[LINES_MOST_POINTS];
        UNROLL
        for (int k = 0; k < LINES_MOST_POINTS; k++) {
            const uint32_t index = dofs[k] & ~DOF_FIRST_WRITE;
            values[k] = index < source.n_free ? static_cast<const real *>(source.data)[index] : 0;
        }
        UNROLL
        for (int k = 0; k < LINES_MOST_POINTS; k++)
            if (k < job.nodes)
                nodes[k * plane] = source.n_fixed ? steps.read_entry(&source, dofs[k]) : values[k];
    }

    CELL_INLINE void scatter_line(const uint32_t *dofs, const real *nodes, int plane) const
    {
        real *y = static_cast<real *>(job.args.y), before[LINES_MOST_POINTS];
        const real alpha = static_cast<real>(job.args.alpha), beta = static_cast<real>(job.args.beta);
        const uint32_t length = job.args.y_length;
        UNROLL
        for (int k = 0; k < LINES_MOST_POINTS; k++) {
            const uint32_t index = dofs[k] & ~DOF_FIRST_WRITE;
            before[k] = (beta == 0 ? dofs[k] : index) < length ? y[index] : 0;
        }
        UNROLL
        for (int k = 0; k < LINES_MOST_POINTS; k++) {
            const uint32_t index = dofs[k] & ~DOF_FIRST_WRITE;
            if (index < length)
                y[index] = (dofs[k] & DOF_FIRST_WRITE ? beta : 1) * before[k] + alpha * nodes[k * plane];
        }
    }

    template <bool OUT, int Q = 2>
    CELL_INLINE void interpolate_line(const real *from, real *to, int step) const
    {
        if (job.points == Q) {
            const int n = job.nodes;
            real in[Q];
            UNROLL
            for (int j = 0; j < Q; j++) in[j] = OUT || j < n ? from[j * step] : 0;
            UNROLL
            for (int i = 0; i < Q; i++) {
                real sum = job.values[OUT ? i : i * Q] * in[0];
                UNROLL
                for (int j = 1; j < Q; j++) sum += job.values[OUT ? j * Q + i : i * Q + j] * in[j];
                if (!OUT || i < n) to[i * step] = sum;
            }
        } else if constexpr (Q < LINES_MOST_POINTS) {
            interpolate_line<OUT, Q + 1>(from, to, step);
        }
    }

    // The axes before this one are at the points, and those after it at the nodes. The nodes themselves stand
    // without gaps in the second array; all later stages stand in the first.
    template <bool OUT>
    CELL_INLINE void interpolate(int axis) const
    {
        const int n = job.nodes;
        TEAM_FOR (number, count_lines(OUT)) {
            const line at = find_line(number);
            if ((axis == 0 && at.first >= n) || (axis < 2 && at.second >= n)) continue;
            real *points = start_of(at, axis);
            real *nodes = axis ? points : array(at.buffer, 1) + n * (at.first + n * at.second);
            interpolate_line<OUT>(OUT ? points : nodes, OUT ? nodes : points, step_along(axis));
        }
        steps.synchronize();
    }

    template <bool OUT, int Q = 2>
    CELL_INLINE void differentiate_line(const real *from, real *to, int step) const
    {
        if (job.points == Q) {
            real in[Q], out[Q];
            UNROLL
            for (int q = 0; q < Q; q++) in[q] = from[q * step];
            steps.line_product(job.derivative[OUT], Q, Q, -1, in, out);
            if constexpr (OUT) {
                UNROLL
                for (int q = 0; q < Q; q++) out[q] += to[q * step];
            }
            UNROLL
            for (int q = 0; q < Q; q++) to[q * step] = out[q];
        } else if constexpr (Q < LINES_MOST_POINTS) {
            differentiate_line<OUT, Q + 1>(from, to, step);
        }
    }

    template <bool OUT>
    CELL_INLINE void differentiate(int axis) const
    {
        TEAM_FOR (number, count_lines(OUT)) {
            real *values = start_of(find_line(number), axis),
                 *slopes = values + (1 + axis) * job.layout.array;
            differentiate_line<OUT>(OUT ? slopes : values, OUT ? values : slopes, step_along(axis));
        }
    }

    CELL_INLINE void evaluate(bool masked) const
    {
        gather_or_scatter<false>();
        steps.synchronize();
        if (masked) resolve_hanging(false);
        for (int axis = 0; axis < job.dim; axis++) interpolate<false>(axis);
        for (int axis = 0; axis < job.dim && job.layout.gradients_in; axis++) differentiate<false>(axis);
        steps.synchronize();
    }

    CELL_INLINE void integrate(bool masked) const
    {
        steps.synchronize();
        for (int axis = 0; axis < job.dim && job.layout.gradients_out; axis++) {
            differentiate<true>(axis);
            steps.synchronize();
        }
        for (int axis = job.dim - 1; axis >= 0; axis--) interpolate<true>(axis);
        if (masked) resolve_hanging(true);
        gather_or_scatter<true>();
    }
};

} // namespace sumac_portable
