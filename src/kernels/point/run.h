/* The steps around the physics for a run of points whose rows stand in memory. */
#pragma once

#include "kernels/sum/entries.h"
#include "kernels/point/inverse_jacobian.h"
#include "kernels/point/physics.h"

/* The cells in LANES consecutive slots. */
typedef struct {
    const cell_arguments *args;
    const cell_plan *plan;
    const real *tables;
    int64_t slot;
    int storage;
    bool masked;
    const simd *geometry;
    const uint32_t *map; /* [entry][lane] */
    int instance;
    bool followed; /* the same thread takes the next slots too, so it can fetch their data early */
} cell_view;

CELL_INLINE cell_view view_cells(const cell_arguments *args, int64_t slot)
{
    const cell_plan *plan = args->plan;
    const cell_batch *batch = &args->arrays.batches[slot / args->batch_cells];
    const int size =
        GEOMETRY_SIZE(batch->storage, plan->inverse_kind, plan->dim, plan->stored_size * plan->n_points);
    const real *geometry =
        (const real *)args->arrays.geometry + batch->geometry + slot % args->batch_cells * size;
    const cell_view cell = {args,
                            plan,
                            (const real *)args->tables,
                            slot,
                            batch->storage,
                            batch->masked != 0,
                            (const simd *)geometry,
                            args->arrays.map + slot * plan->map_size,
                            0,
                            false};
    return cell;
}

CELL_INLINE const uint32_t *channel_codes(const cell_view *cell, const plan_component *channel)
{
    return cell->map + (channel->map + cell->instance * channel->map_step) * LANES;
}

/* Whole lines of points along x; only one if the plan has x slowest. Number k of the i-th point is at
 * [k * stride + i] of each array. */
typedef struct {
    int first_line, n_lines;
    int stride;
    simd *in, *out, *work;
    simd *frames; /* FRAME_ROWS numbers */
} point_run;

/* Entry e of the i-th point is at[e * entry_step + i * point_step]. */
typedef struct {
    const simd *at;
    int entry_step, point_step;
    bool triangular;
} frame_rows;

CELL_INLINE frame_rows run_frames(const cell_view *cell, const point_run *run)
{
    const cell_plan *plan = cell->plan;
    frame_rows rows = {cell->geometry, 1, 0, plan->inverse_kind == INVERSE_TRIANGULAR};
    if (cell->storage == GEOMETRY_MULTILINEAR) {
        const frame_rows computed = {run->frames + run->stride, run->stride, 1, false};
        rows = computed;
    } else if (cell->storage == GEOMETRY_STORED) {
        rows.at += run->first_line * (plan->x_slowest ? 1 : plan->points);
        rows.entry_step = plan->n_points;
        rows.point_step = plan->x_slowest ? plan->n_points / plan->points : 1;
    }
    return rows;
}

/* One line of a run, which starts at its point `start`. */
typedef struct {
    int start;
    real y, z, weight;
} run_line;

CELL_INLINE void fill_multilinear_line(const cell_view *cell, const point_run *run, int dim, run_line line)
{
    const cell_plan *plan = cell->plan;
    const int n = plan->points, stride = run->stride;
    const real *x = cell->tables, *w = x + plan->weights;
    const line_map map = map_line(cell->geometry, dim, 0, line.y, line.z);
    simd *frames = run->frames + line.start;
    frame_matrix k;
    if (plan->inverse_kind == INVERSE_NONE) {
        for (int q = 0; q < n; q++) frames[q] = line.weight * w[q] * line_cofactors(&map, dim, 0, x[q], &k);
    } else {
        for (int q = 0; q < n; q++) {
            const simd determinant = line_cofactors(&map, dim, 0, x[q], &k),
                       inverse = reciprocal(determinant);
            frames[q] = line.weight * w[q] * determinant;
            UNROLL
            for (int e = 0; e < dim * dim; e++)
                frames[(1 + e) * stride + q] = inverse * k.at[e / dim][e % dim];
        }
    }
    if (plan->position < 0) return;
    UNROLL
    for (int i = 0; i < dim; i++)
        for (int q = 0; q < n; q++)
            run->in[(plan->position + i) * stride + line.start + q] = line_position(&map, 0, x[q], i);
}

CELL_INLINE void copy_stored(const frame_rows *stored, int entry, int entries, int n, simd *to, int stride)
{
    for (int e = 0; e < entries; e++)
        for (int q = 0; q < n; q++)
            to[e * stride + q] = stored->at[(entry + e) * stored->entry_step + q * stored->point_step];
}

CELL_INLINE void fill_stored_line(const cell_view *cell, const point_run *run, int dim, run_line line)
{
    const cell_plan *plan = cell->plan;
    const int n = plan->points, stride = run->stride;
    frame_rows stored = run_frames(cell, run);
    stored.at += line.start;
    int entry = STORED_POSITION(plan->inverse_kind, dim);
    if (stored.triangular) {
        const real *w = cell->tables + plan->weights;
        for (int q = 0; q < n; q++) {
            const frame_matrix k =
                frame_load(stored.at + q * stored.point_step, stored.entry_step, dim, true);
            run->frames[line.start + q] = triangle_jxw(&k, dim, line.weight * w[q]);
        }
    } else {
        copy_stored(&stored, entry - 1, 1, n, run->frames + line.start, stride);
    }
    if (plan->position >= 0) {
        copy_stored(&stored, entry, dim, n, run->in + plan->position * stride + line.start, stride);
        entry += dim;
    }
    if (plan->normal >= 0)
        copy_stored(&stored, entry, dim, n, run->in + plan->normal * stride + line.start, stride);
}

CELL_INLINE void fill_geometry_lines(const cell_view *cell, const point_run *run, int dim)
{
    const cell_plan *plan = cell->plan;
    const int n = plan->points;
    const real *x = cell->tables, *w = x + plan->weights;
    for (int l = 0, j = run->first_line % n, k = run->first_line / n; l < run->n_lines; l++) {
        const run_line line = {l * n, x[j], x[k], dim == 3 ? w[j] * w[k] : w[j]};
        if (cell->storage == GEOMETRY_AFFINE) {
            const simd scaled = line.weight * cell->geometry[INVERSE_ENTRIES(plan->inverse_kind, dim)];
            for (int q = 0; q < n; q++) run->frames[line.start + q] = w[q] * scaled;
        } else if (cell->storage == GEOMETRY_MULTILINEAR) {
            fill_multilinear_line(cell, run, dim, line);
        } else {
            fill_stored_line(cell, run, dim, line);
        }
        k += j == n - 1;
        j = j == n - 1 ? 0 : j + 1;
    }
}

/* Sets JxW, what run_frames points to, and the position and the normal. */
CELL_FUNCTION void fill_geometry_rows(const cell_view *cell, const point_run *run)
{
    if (cell->plan->dim == 3)
        fill_geometry_lines(cell, run, 3);
    else
        fill_geometry_lines(cell, run, 2);
}

/* Calls a function with the dimension and the kind of frame as constants, so that K stays in registers. */
#define WITH_FRAME_SHAPE(function, dim, triangular, ...)                                                     \
    ((dim) == 3 ? ((triangular) ? function(3, true, __VA_ARGS__) : function(3, false, __VA_ARGS__))          \
                : ((triangular) ? function(2, true, __VA_ARGS__) : function(2, false, __VA_ARGS__)))

CELL_INLINE void turn_gradients(int dim, bool triangular, frame_rows frames, int n, simd *const *from,
                                simd *to, int stride)
{
    const simd *const rows[3] = {from[0], from[1], from[dim - 1]};
    for (int q = 0; q < n; q++) {
        const frame_matrix k =
            frame_load(frames.at + q * frames.point_step, frames.entry_step, dim, triangular);
        simd reference[3], physical[3];
        UNROLL
        for (int a = 0; a < dim; a++) reference[a] = rows[a][q];
        gradient_to_physical(&k, dim, triangular, reference, physical);
        UNROLL
        for (int i = 0; i < dim; i++) to[i * stride + q] = physical[i];
    }
}

/* Sets a channel's gradient in the run's input from its derivatives along the axes, which may stand there. */
CELL_FUNCTION void take_gradient(const cell_view *cell, const point_run *run, const plan_component *channel,
                                 simd *const *derivatives)
{
    const frame_rows frames = run_frames(cell, run);
    const int n = run->n_lines * cell->plan->points;
    simd *to = run->in + (channel->number + channel->value) * run->stride;
    WITH_FRAME_SHAPE(turn_gradients, cell->plan->dim, frames.triangular, frames, n, derivatives, to,
                     run->stride);
}

CELL_INLINE void turn_fluxes(int dim, bool triangular, frame_rows frames, int n, const simd *jxw,
                             const simd *from, int stride, simd *const *to)
{
    simd *const rows[3] = {to[0], to[1], to[dim - 1]};
    for (int q = 0; q < n; q++) {
        const frame_matrix k =
            frame_load(frames.at + q * frames.point_step, frames.entry_step, dim, triangular);
        simd physical[3], reference[3];
        UNROLL
        for (int i = 0; i < dim; i++) physical[i] = from[i * stride + q];
        flux_to_reference(&k, dim, triangular, jxw[q], physical, reference);
        UNROLL
        for (int a = 0; a < dim; a++) rows[a][q] = reference[a];
    }
}

/* From the run's output, what multiplies a channel's value and its derivatives along the axes, times JxW. The
 * results may stand in the output's place. */
CELL_FUNCTION void give_fluxes(const cell_view *cell, const point_run *run, const plan_component *channel,
                               simd *values, simd *const *derivatives)
{
    const int n = run->n_lines * cell->plan->points, stride = run->stride;
    const simd *from = run->out + channel->number * stride, *jxw = run->frames;
    if (channel->value) {
        for (int q = 0; q < n; q++) values[q] = jxw[q] * from[q];
        from += stride;
    }
    if (!channel->gradient) return;
    const frame_rows frames = run_frames(cell, run);
    WITH_FRAME_SHAPE(turn_fluxes, cell->plan->dim, frames.triangular, frames, n, jxw, from, stride,
                     derivatives);
}

/* Loads the parameters that vary from point to point, or the others. */
CELL_FUNCTION void load_parameters(const cell_view *cell, const point_run *run, bool varying)
{
    const cell_plan *plan = cell->plan;
    const int first = run->first_line * plan->points, n = run->n_lines * plan->points;
    for (int p = 0; p < plan->n_parameters; p++) {
        const cell_binding *binding = &cell->args->parameters[p];
        if ((binding->point_step != 0) != varying) continue;
        for (int e = 0; e < plan->parameters[p].size; e++) {
            simd *to = run->in + (plan->parameters[p].number + e) * run->stride;
            EACH_LANE (l) {
                const int32_t row = binding->row_step ? cell->args->arrays.rows[cell->slot + l] : 0;
                const real *from = bound_entry(binding, row < 0 ? 0 : row, cell->instance, e, first);
                for (int q = 0; q < (varying ? n : 1); q++) LANE(to[q], l) = from[q];
            }
            for (int q = 1; q < n && !varying; q++) to[q] = to[0];
        }
    }
}

CELL_FUNCTION void store_outputs(const cell_view *cell, const point_run *run)
{
    const cell_plan *plan = cell->plan;
    const int first = run->first_line * plan->points, n = run->n_lines * plan->points;
    for (int o = 0; o < plan->n_outputs; o++) {
        const cell_binding *binding = &cell->args->outputs[o];
        for (int e = 0; e < plan->outputs[o].size && binding->data; e++) {
            simd *from = run->out + (plan->outputs[o].number + e) * run->stride;
            EACH_LANE (l) {
                const int32_t row = cell->args->arrays.rows[cell->slot + l];
                for (int q = 0; q < n && row >= 0; q++)
                    *bound_entry(binding, row, cell->instance, e, first + q) = LANE(from[q], l);
            }
        }
    }
}

CELL_FUNCTION void work_on_run(const cell_view *cell, const point_run *run, const point_physics *physics)
{
    const point_set set = {*physics, (real)cell->args->typical, (real)cell->args->typical_gradient,
                           run->n_lines * cell->plan->points, run->stride};
    work_at_points(&set, cell->plan->rows, run->in, run->out, run->work);
}
