/* The tuned apply on the CPU, for cells with at least as many points as nodes.
 *
 * Values are interpolated to the points and differentiated there. Only the values and the derivative along
 * the last axis are held for the whole cell. The other derivatives are taken a slab at a time, and the
 * physics runs on a few lines of a slab at a time, so that all this stays in the first-level cache. */
#pragma once

#include "kernels/cell/lane_masks.h"
#include "kernels/cell/run.h"
#include "kernels/cpu/sweeps.h"

enum {
    RUN_POINTS = 32, /* at most, in one call of the physics */
    SLAB_POINTS = 64 /* a cell of no more points is one slab */
};

/* The k-th in channel and the k-th out channel take turns in one of these. */
typedef struct {
    wide *values;
    wide *last;      /* the derivative along the last axis */
    wide *across[2]; /* the others, in one slab */
} channel_arrays;

typedef struct {
    cell_view cell;
    point_physics physics;
    const sweep_set *sweeps;
    int slab_lines, run_lines;
    point_run run;
    channel_arrays arrays[PLAN_MAX_CHANNELS];
    lane_masks masks;
} tuned_work;

/* Returns how many numbers of `scratch` it uses; with NULL it only counts them. */
static int64_t tuned_place(const cell_plan *plan, wide *scratch, tuned_work *work)
{
    const int n = plan->points, all_lines = plan->n_points / n;
    work->sweeps = sweeps_for(n);
    work->slab_lines = plan->n_points <= SLAB_POINTS || plan->frame == FRAME_NONE ? all_lines : n;
    const int most_lines = RUN_POINTS / n, n_runs = (work->slab_lines + most_lines - 1) / most_lines;
    work->run_lines = (work->slab_lines + n_runs - 1) / n_runs;
    const int stride = work->run_lines * n, slab = plan->frame == FRAME_NONE ? 0 : work->slab_lines * n;
    const int n_channels = plan->n_in > plan->n_out ? plan->n_in : plan->n_out;
    const int64_t per_channel = 2 * (plan->n_points + slab);
    const int64_t in_rows = (int64_t)stride * (plan->in_size + plan->out_size + plan->work_size + FRAME_ROWS);
    if (!scratch) return in_rows + n_channels * per_channel;

    work->run = (point_run){.stride = stride, .in = scratch};
    work->run.out = work->run.in + plan->in_size * stride;
    work->run.work = work->run.out + plan->out_size * stride;
    work->run.frames = work->run.work + plan->work_size * stride;
    for (int c = 0; c < n_channels; c++) {
        wide *values = scratch + in_rows + c * per_channel, *across = values + 2 * plan->n_points;
        work->arrays[c] = (channel_arrays){values, values + plan->n_points, {across, across + slab}};
    }
    return in_rows + n_channels * per_channel;
}

CELL_FUNCTION void gather(const cell_source *source, const uint32_t *codes, int count, real *to)
{
    const real *data = source->data;
    const uint32_t n_free = source->n_free;
    if (source->n_fixed) {
        for (int i = 0; i < count; i++) to[i] = read_entry(source, codes[i]);
        return;
    }
    for (int i = 0; i < count; i += LANES) {
        UNROLL
        EACH_LANE (l) {
            const uint32_t index = codes[i + l] & ~CODE_FIRST;
            to[i + l] = __builtin_expect(index < n_free, 1) ? data[index] : 0;
        }
    }
}

/* Whether a slot is the first to write its unknown follows no pattern that a branch predictor learns. */
CELL_FUNCTION void scatter(const cell_arguments *args, const uint32_t *codes, int count, const real *from)
{
    static const real zero = 0;
    real *y = args->y;
    const real alpha = (real)args->alpha;
    const uint32_t length = args->y_length, first = args->beta == 0 ? CODE_FIRST : 0;
    for (int i = 0; i < count; i += LANES) {
        UNROLL
        EACH_LANE (l) {
            const uint32_t code = codes[i + l], index = code & ~CODE_FIRST;
            if (__builtin_expect(index >= length, 0)) continue;
            const real *old = code & first ? &zero : y + index;
            __asm__("" : "+r"(old));
            y[index] = *old + alpha * from[i + l];
        }
    }
}

#define RESOLVE_CASE(size)                                                                                   \
    case size:                                                                                               \
        resolve_masks(&work->masks, half, dim, size, transposed, nodes);                                     \
        break;

CELL_FUNCTION void resolve_tuned(const tuned_work *work, const plan_channel *channel, bool transposed,
                                 wide *nodes)
{
    const real *half = work->cell.tables + channel->half;
    const int dim = work->cell.plan->dim;
    switch (channel->nodes) {
        EACH_TUNED_SIZE(RESOLVE_CASE)
    default:
        resolve_masks(&work->masks, half, dim, channel->nodes, transposed, nodes);
    }
}

/* The sweeps go back and forth between a channel's two arrays. Starting here, they end in its values. */
CELL_INLINE wide *nodal_array(const cell_plan *plan, int dim, const channel_arrays *arrays)
{
    return dim == 3 && !plan->collocated ? arrays->last : arrays->values;
}

CELL_INLINE void evaluate_tuned(const tuned_work *work, int dim, const plan_channel *channel,
                                const channel_arrays *arrays)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    const int m = plan->points, n = channel->nodes;
    wide *nodal = nodal_array(plan, dim, arrays), *other = dim == 3 ? arrays->values : arrays->last;
    gather(&cell->args->sources[channel->source], channel_codes(cell, channel), channel->size * LANES,
           (real *)nodal);
    if (cell->masked) resolve_tuned(work, channel, false, nodal);
    if (!plan->collocated) {
        sweep_function *interpolate = interpolation_for(m, n);
        const real *table = cell->tables + channel->to_points;
        interpolate(table, m, n, 1, dim == 3 ? n * n : n, nodal, other);
        interpolate(table, m, n, m, dim == 3 ? n : 1, other, nodal);
        if (dim == 3) interpolate(table, m, n, m * m, 1, nodal, other);
    }
    if (channel->gradient)
        work->sweeps->derive(cell->tables + plan->derivative, m, m, plan->n_points / m, 1, arrays->values,
                             arrays->last);
}

CELL_INLINE void integrate_tuned(const tuned_work *work, int dim, const plan_channel *channel,
                                 const channel_arrays *arrays)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    const int m = channel->nodes, n = plan->points;
    wide *nodal = nodal_array(plan, dim, arrays), *other = dim == 3 ? arrays->values : arrays->last;
    if (channel->gradient)
        work->sweeps->derive_adding(cell->tables + plan->derivative_back, n, n, plan->n_points / n, 1,
                                    arrays->last, arrays->values);
    if (!plan->collocated) {
        sweep_function *integrate = interpolation_for(m, n);
        const real *table = cell->tables + channel->to_nodes;
        if (dim == 3) integrate(table, m, n, n * n, 1, other, nodal);
        integrate(table, m, n, n, dim == 3 ? m : 1, nodal, other);
        integrate(table, m, n, 1, dim == 3 ? m * m : m, other, nodal);
    }
    if (cell->masked) resolve_tuned(work, channel, true, nodal);
    scatter(cell->args, channel_codes(cell, channel), channel->size * LANES, (const real *)nodal);
}

/* `start` is the first point of the run in the cell, and `in_slab` in its slab. */
CELL_INLINE void find_derivatives(const channel_arrays *arrays, int dim, int start, int in_slab,
                                  wide **derivatives)
{
    for (int a = 0; a < dim - 1; a++) derivatives[a] = arrays->across[a] + in_slab;
    derivatives[dim - 1] = arrays->last + start;
}

CELL_INLINE void work_on_lines(const tuned_work *work, int dim, int in_slab)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    const point_run *run = &work->run;
    const int start = run->first_line * plan->points, n = run->n_lines * plan->points;
    wide *derivatives[3];
    fill_geometry_rows(cell, run, dim);
    if (cell->args->reads_rows) load_parameters(cell, run, true);
    for (int c = 0; c < plan->n_in; c++) {
        const plan_channel *channel = &plan->in[c];
        const wide *values = work->arrays[c].values + start;
        wide *row = run->in + channel->number * run->stride;
        for (int q = 0; q < n && channel->value; q++) row[q] = values[q];
        find_derivatives(&work->arrays[c], dim, start, in_slab, derivatives);
        if (channel->gradient) take_gradient(cell, run, dim, channel, derivatives);
    }
    work_on_run(cell, run, &work->physics);
    store_outputs(cell, run);
    for (int c = 0; c < plan->n_out; c++) {
        find_derivatives(&work->arrays[c], dim, start, in_slab, derivatives);
        give_fluxes(cell, run, dim, &plan->out[c], work->arrays[c].values + start, derivatives);
    }
}

CELL_INLINE void work_on_slab(tuned_work *work, int dim, int first_line)
{
    const cell_plan *plan = work->cell.plan;
    const sweep_set *sweeps = work->sweeps;
    const int n = plan->points, lines = work->slab_lines, start = first_line * n;
    const real *forth = work->cell.tables + plan->derivative,
               *back = work->cell.tables + plan->derivative_back;
    for (int c = 0; c < plan->n_in; c++) {
        const channel_arrays *arrays = &work->arrays[c];
        if (!plan->in[c].gradient) continue;
        sweeps->derive(forth, n, n, 1, lines, arrays->values + start, arrays->across[0]);
        if (dim == 3) sweeps->derive(forth, n, n, n, lines / n, arrays->values + start, arrays->across[1]);
    }
    for (int line = 0; line < lines; line += work->run_lines) {
        work->run.first_line = first_line + line;
        work->run.n_lines = lines - line < work->run_lines ? lines - line : work->run_lines;
        work_on_lines(work, dim, line * n);
    }
    for (int c = 0; c < plan->n_out; c++) {
        const channel_arrays *arrays = &work->arrays[c];
        if (!plan->out[c].gradient) continue;
        sweep_function *first = plan->out[c].value ? sweeps->derive_adding : sweeps->derive;
        first(back, n, n, 1, lines, arrays->across[0], arrays->values + start);
        if (dim == 3)
            sweeps->derive_adding(back, n, n, n, lines / n, arrays->across[1], arrays->values + start);
    }
}

CELL_INLINE void apply_in_dimension(tuned_work *work, int dim)
{
    const cell_plan *plan = work->cell.plan;
    work->run.first_line = 0;
    work->run.n_lines = work->run_lines;
    load_parameters(&work->cell, &work->run, false);
    for (int c = 0; c < plan->n_in; c++) evaluate_tuned(work, dim, &plan->in[c], &work->arrays[c]);
    for (int line = 0; line * plan->points < plan->n_points; line += work->slab_lines)
        work_on_slab(work, dim, line);
    for (int c = 0; c < plan->n_out; c++) integrate_tuned(work, dim, &plan->out[c], &work->arrays[c]);
}

CELL_FUNCTION void apply_tuned(tuned_work *work, const cell_arguments *args, int64_t slot)
{
    work->cell = view_cells(args, slot);
    if (work->cell.masked) lane_masks_fill(args->arrays.masks + slot, args->plan->dim, &work->masks);
    for (; work->cell.repeat < args->plan->repeats; work->cell.repeat++) {
        if (args->plan->dim == 3)
            apply_in_dimension(work, 3);
        else
            apply_in_dimension(work, 2);
    }
}
