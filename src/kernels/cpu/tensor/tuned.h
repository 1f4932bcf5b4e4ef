/* The tuned apply on the CPU for tensor cells with at least as many points as nodes.
 *
 * Values are interpolated to the points and differentiated there. Only the values and the derivative along
 * the last axis are held for the whole cell. The other derivatives are taken one strip at a time, which is a
 * plane of points or all of a small cell, and the physics runs on a few lines of a strip at a time. So all
 * this stays in the first-level cache. scalar_shortcut.h and separable.h have the shortcuts for the commonest
 * physics. */
#pragma once

#include "kernels/cpu/point_stage.h"
#include "kernels/cpu/tensor/multilinear_shortcut.h"
#include "kernels/cpu/tensor/separable.h"
#include "kernels/tensor/geometry.h"

enum {
    STRIP_POINTS = 64 /* a cell of no more points is one strip */
};

/* Component k of plan->in and component k of plan->out share these. */
typedef struct {
    simd *values;
    simd *last;      /* the derivative along the last axis */
    simd *across[2]; /* the others, in one strip */
} component_arrays;

typedef struct {
    lane_masks masks;
    point_stage *stage;
    const sweep_set *sweeps;
    int strip_lines, run_lines;
    component_arrays arrays[PLAN_MAX_COMPONENTS];
    real *weights; /* of all points */
} tensor_work;

/* Returns how many numbers of `scratch` it uses; with NULL it only counts them. */
static int64_t tensor_place(const cell_plan *plan, simd *scratch, tensor_work *work)
{
    const int n = plan->tensor.points, all_lines = plan->n_points / n;
    work->sweeps = sweeps_for(n);
    work->strip_lines = plan->n_points <= STRIP_POINTS || plan->inverse_kind == INVERSE_NONE ? all_lines : n;
    const int most_lines = RUN_POINTS / n, n_runs = (work->strip_lines + most_lines - 1) / most_lines;
    work->run_lines = (work->strip_lines + n_runs - 1) / n_runs;
    const int stride = work->run_lines * n,
              strip = plan->inverse_kind == INVERSE_NONE ? 0 : work->strip_lines * n;
    /* An odd size keeps like entries of the two arrays from competing for one set of the cache. */
    const int whole = plan->n_points | 1;
    const int64_t per_component = 2 * (int64_t)(whole + strip);
    const int64_t in_rows = (int64_t)stride * POINT_NUMBERS(plan->point);
    const int64_t in_arrays = in_rows + plan->n_arrays * per_component,
                  size = in_arrays + plan->n_points / LANES + 1;
    if (!scratch) return size;

    work->stage->run = run_create(&plan->point, stride, scratch);
    for (int c = 0; c < plan->n_arrays; c++) {
        simd *values = scratch + in_rows + c * per_component, *across = values + 2 * whole;
        work->arrays[c] = (component_arrays){values, values + whole, {across, across + strip}};
    }
    work->weights = (real *)(scratch + in_arrays);
    return size;
}

/* Readies `work` for a run of batches. */
__attribute__((nonnull)) static void tensor_start(const cell_arguments *args, simd *scratch,
                                                  tensor_work *work)
{
    tensor_place(args->plan, scratch, work);
    const int n = args->plan->tensor.points;
    const real *w = (const real *)args->tables + args->plan->tensor.weights;
    for (int k = 0, q = 0; q < args->plan->n_points; k++)
        for (int j = 0; j < n; j++)
            for (int i = 0; i < n; i++)
                work->weights[q++] = w[i] * (args->plan->dim == 3 ? w[j] * w[k] : w[j]);
}

CELL_INLINE void gather_nodes(const tensor_work *work, const plan_component *in, simd *nodes)
{
    const cell_view *cell = &work->stage->cell;
    const int n = in->tensor.nodes;
    gather(&cell->args->sources[in->source], component_dofs(cell, in), next_dofs(cell), in->n_dofs, nodes);
    if (cell->masked)
        sweeps_for(n)->resolve(&work->masks, cell->tables + in->tensor.half, cell->plan->dim, n, nodes);
}

/* Overwrites `nodes`. */
CELL_INLINE void scatter_nodes(const tensor_work *work, const plan_component *out, simd *nodes)
{
    const cell_view *cell = &work->stage->cell;
    const int n = out->tensor.nodes;
    if (cell->masked)
        sweeps_for(n)->resolve(&work->masks, cell->tables + out->tensor.half_back, cell->plan->dim, n, nodes);
    scatter(cell->args, component_dofs(cell, out), next_dofs(cell), out->n_dofs, nodes);
}

/* Also takes the derivative along the last axis. */
CELL_INLINE void gather_and_interpolate(const tensor_work *work, const plan_component *component,
                                        const component_arrays *arrays)
{
    const cell_view *cell = &work->stage->cell;
    const cell_plan *plan = cell->plan;
    const int n = plan->tensor.points;
    /* The sweeps must end in the values. */
    const bool odd = plan->dim == 3 && !plan->tensor.collocated;
    simd *nodes = odd ? arrays->last : arrays->values;
    gather_nodes(work, component, nodes);
    if (!plan->tensor.collocated)
        sweep_all_axes(
            (even_odd_matrix){cell->tables + component->tensor.to_points, n, component->tensor.nodes},
            plan->dim, nodes, odd ? arrays->values : arrays->last);
    if (component->gradient)
        work->sweeps->derive((even_odd_matrix){cell->tables + plan->tensor.derivative, n, n},
                             plan->dim == 3 ? n * n : n, 1, arrays->values, arrays->last);
}

CELL_INLINE void integrate_and_scatter(const tensor_work *work, const plan_component *component,
                                       const component_arrays *arrays)
{
    const cell_view *cell = &work->stage->cell;
    const cell_plan *plan = cell->plan;
    const int n = plan->tensor.points;
    simd *nodes = arrays->values;
    if (component->gradient)
        work->sweeps->derive_adding((even_odd_matrix){cell->tables + plan->tensor.derivative_back, n, n},
                                    plan->dim == 3 ? n * n : n, 1, arrays->last, arrays->values);
    if (!plan->tensor.collocated)
        nodes = sweep_all_axes(
            (even_odd_matrix){cell->tables + component->tensor.to_nodes, component->tensor.nodes, n},
            plan->dim, arrays->values, arrays->last);
    scatter_nodes(work, component, nodes);
}

/* The k-th component at some lines of the strip that starts with line `strip` of the cell. */
CELL_INLINE point_arrays component_lines(const tensor_work *work, int k, int strip, int first_line,
                                         int n_lines)
{
    const component_arrays *arrays = &work->arrays[k];
    const int n = work->stage->cell.plan->tensor.points, in_strip = (first_line - strip) * n;
    simd *last = arrays->last + first_line * n;
    return (point_arrays){first_line * n,
                          n_lines * n,
                          work->weights + first_line * n,
                          arrays->values + first_line * n,
                          {arrays->across[0] + in_strip,
                           work->stage->cell.plan->dim == 3 ? arrays->across[1] + in_strip : last, last}};
}

CELL_INLINE void apply_physics_on_run(const tensor_work *work, int strip, int first_line, int n_lines)
{
    const cell_view *cell = &work->stage->cell;
    const cell_plan *plan = cell->plan;
    const point_run *run = &work->stage->run;
    const int n = run->n;
    tensor_geometry(cell, run, first_line);
    load_varying(work->stage);
    for (int c = 0; c < plan->n_in; c++) {
        const plan_component *component = &plan->in[c];
        const point_arrays at = component_lines(work, c, strip, first_line, n_lines);
        simd *row = run->in + component->point_offset * run->stride;
        for (int q = 0; q < n && component->value; q++) row[q] = at.values[q];
        if (component->gradient) take_gradient(cell, run, component, at.derivatives);
    }
    apply_physics(cell, run, &work->stage->physics);
    for (int c = 0; c < plan->n_out; c++) {
        const point_arrays at = component_lines(work, c, strip, first_line, n_lines);
        give_fluxes(cell, run, &plan->out[c], at.values, at.derivatives);
    }
}

/* Takes the derivatives along all axes but the last. */
CELL_INLINE void differentiate_strip(const tensor_work *work, int strip)
{
    const cell_plan *plan = work->stage->cell.plan;
    const int n = plan->tensor.points, lines = work->strip_lines, planes = lines > n ? n : 1;
    const even_odd_matrix forth = {work->stage->cell.tables + plan->tensor.derivative, n, n};
    for (int c = 0; c < plan->n_in; c++) {
        const component_arrays *arrays = &work->arrays[c];
        if (!plan->in[c].gradient) continue;
        work->sweeps->derive(forth, 1, lines, arrays->values + strip * n, arrays->across[0]);
        if (plan->dim == 3)
            work->sweeps->derive(forth, n, planes, arrays->values + strip * n, arrays->across[1]);
    }
}

/* Without a `shortcut` it calls the physics. */
CELL_INLINE void apply_physics_on_strip(tensor_work *work, const scalar_shortcut *shortcut, int strip)
{
    const int n = work->stage->cell.plan->tensor.points, lines = work->strip_lines;
    if (shortcut) {
        const point_arrays at = component_lines(work, 0, strip, strip, lines);
        if (work->stage->cell.storage == GEOMETRY_MULTILINEAR)
            apply_multilinear_shortcut(&work->stage->cell, shortcut, &at);
        else
            apply_scalar_shortcut(&work->stage->cell, shortcut, &at);
    }
    for (int line = 0; line < lines && !shortcut; line += work->run_lines) {
        const int n_lines = lines - line < work->run_lines ? lines - line : work->run_lines;
        work->stage->run.first = work->stage->run.first_stored = (strip + line) * n;
        work->stage->run.n = n_lines * n;
        apply_physics_on_run(work, strip, strip + line, n_lines);
    }
}

/* Adds the transposes of those derivatives to the values. */
CELL_INLINE void differentiate_strip_back(const tensor_work *work, int strip)
{
    const cell_plan *plan = work->stage->cell.plan;
    const sweep_set *sweeps = work->sweeps;
    const int n = plan->tensor.points, lines = work->strip_lines, planes = lines > n ? n : 1;
    const even_odd_matrix back = {work->stage->cell.tables + plan->tensor.derivative_back, n, n};
    for (int c = 0; c < plan->n_out; c++) {
        const component_arrays *arrays = &work->arrays[c];
        if (!plan->out[c].gradient) continue;
        sweep_function *first = plan->out[c].value ? sweeps->derive_adding : sweeps->derive;
        first(back, 1, lines, arrays->across[0], arrays->values + strip * n);
        if (plan->dim == 3)
            sweeps->derive_adding(back, n, planes, arrays->across[1], arrays->values + strip * n);
    }
}

CELL_INLINE void apply_instance(tensor_work *work)
{
    const cell_view *cell = &work->stage->cell;
    const cell_plan *plan = cell->plan;
    const scalar_shortcut *shortcut = prepare_physics(work->stage);
    mode_factors factors;
    if (shortcut && find_mode_factors(cell, shortcut, &factors)) {
        simd *values = work->arrays->values;
        gather_nodes(work, plan->in, values);
        values = apply_separable(cell, &factors, work->weights, values, work->arrays->last);
        scatter_nodes(work, plan->out, values);
        return;
    }
    for (int c = 0; c < plan->n_in; c++) gather_and_interpolate(work, &plan->in[c], &work->arrays[c]);
    for (int strip = 0; strip * plan->tensor.points < plan->n_points; strip += work->strip_lines) {
        differentiate_strip(work, strip);
        apply_physics_on_strip(work, plan->inverse_kind == INVERSE_NONE ? NULL : shortcut, strip);
        differentiate_strip_back(work, strip);
    }
    for (int c = 0; c < plan->n_out; c++) integrate_and_scatter(work, &plan->out[c], &work->arrays[c]);
}

/* Takes the batch that the stage has entered. */
CELL_FUNCTION void apply_tensor(tensor_work *work)
{
    cell_view *cell = &work->stage->cell;
    const int affine_size = geometry_record_size(cell->plan, GEOMETRY_AFFINE);
    if (cell->storage == GEOMETRY_AFFINE) prefetch_geometry(cell, affine_size, 0, affine_size);
    if (cell->masked) lane_masks_fill(cell->args->arrays.masks + cell->position, &work->masks);
    for (; cell->instance < cell->plan->instances; cell->instance++) apply_instance(work);
}
