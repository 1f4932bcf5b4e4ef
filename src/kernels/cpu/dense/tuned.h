/* The tuned apply on the CPU for a dense basis, on cells or faces.
 *
 * Only the DoFs are held for the whole cell. The points, or the modes, go from the evaluation through the
 * physics to the integration one run at a time, so that they stay in the first-level cache. */
#pragma once

#include "kernels/cpu/dense/gather_scatter.h"
#include "kernels/cpu/dense/small_cells.h"
#include "kernels/cpu/point_stage.h"
#include "kernels/dense/products.h"

typedef struct {
    point_stage *stage;
    look_ahead ahead;
    dof_addresses *addresses; /* [plan->n_rows] */
    real discarded;
    simd *numbers;         /* the DoFs of plan->out, then of plan->in, then the run */
    const cell_plan *plan; /* for which the run is placed */
    int run_points;
} dense_work;

CELL_INLINE int count_cell_dofs(const cell_plan *plan)
{
    int count = plan->n_rows;
    for (int c = 0; c < plan->n_in; c++) count += plan->in[c].n_dofs;
    return count;
}

static int64_t dense_scratch(const cell_plan *plan)
{
    return plan->n_rows * (int64_t)(sizeof(dof_addresses) / sizeof(simd)) + count_cell_dofs(plan) +
           (int64_t)RUN_POINTS * POINT_NUMBERS(plan->point);
}

/* Readies `work`, which has its stage and is otherwise zero, for the batches that `ahead` has. */
CELL_INLINE void dense_start(const cell_plan *plan, look_ahead ahead, void *scratch, dense_work *work)
{
    work->ahead = ahead;
    work->addresses = scratch;
    work->numbers = (void *)(work->addresses + plan->n_rows);
}

/* Batches in modes and batches at points have runs of different lengths. */
CELL_FUNCTION void place_run(dense_work *work)
{
    point_stage *stage = work->stage;
    const cell_plan *plan = work->plan = stage->cell.plan;
    const int n_runs = (plan->n_points + RUN_POINTS - 1) / RUN_POINTS;
    stage->may_shortcut &= plan->in->gradient;
    const int least = stage->may_shortcut ? component_numbers(plan->in, plan->dim) : 1;
    work->run_points = (plan->n_points + n_runs - 1) / n_runs;
    stage->run = run_create(&plan->point, work->run_points > least ? work->run_points : least,
                            work->numbers + count_cell_dofs(plan));
    stage->first_batch = true;
}

/* Between a component's DoFs and its numbers at the run's points, whose rows are `step` apart. If a row has
 * all points and no gap, the tables of the value and of the derivatives are one matrix. */
CELL_INLINE void multiply_component(const point_stage *stage, const plan_component *component, bool back,
                                    simd *dofs, simd *rows, int step)
{
    const cell_plan *plan = stage->cell.plan;
    const point_run *run = &stage->run;
    const int n = component->n_dofs, numbers = component_numbers(component, plan->dim);
    const int joined = run->n == plan->n_points && run->n == step ? numbers : 1;
    for (int k = 0; k < numbers; k += joined) {
        const real *table = dense_table(&stage->cell, component, k - component->value) + run->first * n;
        if (back)
            dense_integrate(table, joined * run->n, n, rows + k * step, dofs, k || run->first);
        else
            dense_evaluate(table, joined * run->n, n, dofs, rows + k * step);
    }
}

CELL_INLINE void apply_shortcut_on_run(const point_stage *stage, const scalar_shortcut *shortcut, simd *dofs,
                                       simd *sums)
{
    const cell_plan *plan = stage->cell.plan;
    const int first = stage->run.first, n = stage->run.n;
    simd *rows = stage->run.out, *derivatives = rows + plan->in->value * n;
    const point_arrays at = {first,
                             n,
                             stage->cell.tables + plan->weights + first,
                             rows,
                             {derivatives, derivatives + n, derivatives + 2 * n}};
    multiply_component(stage, plan->in, false, dofs, rows, n);
    apply_scalar_shortcut(&stage->cell, shortcut, &at);
    multiply_component(stage, plan->out, true, sums, rows, n);
}

CELL_INLINE void apply_physics_on_points(const point_stage *stage, simd *dofs, simd *sums)
{
    const cell_view *cell = &stage->cell;
    const cell_plan *plan = cell->plan;
    const point_run *run = &stage->run;
    dense_geometry(cell, run);
    load_varying(stage);
    for (const plan_component *in = plan->in; in < plan->in + plan->n_in; dofs += in++->n_dofs) {
        multiply_component(stage, in, false, dofs, run->in + in->point_offset * run->stride, run->stride);
        if (in->gradient) take_gradient_in_place(cell, run, in);
    }
    apply_physics(cell, run, &stage->physics);
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; sums += out++->n_dofs) {
        give_fluxes_in_place(cell, run, out);
        multiply_component(stage, out, true, sums, run->out + out->point_offset * run->stride, run->stride);
    }
}

/* Without a `shortcut` it calls the physics. */
CELL_FUNCTION void apply_by_runs(const dense_work *work, const scalar_shortcut *shortcut, simd *dofs,
                                 simd *sums)
{
    point_stage *stage = work->stage;
    const cell_plan *plan = stage->cell.plan;
    for (int first = 0; first < plan->n_points; first += work->run_points) {
        stage->run.first = stage->run.first_stored = first;
        stage->run.n = plan->n_points - first < work->run_points ? plan->n_points - first : work->run_points;
        if (shortcut)
            apply_shortcut_on_run(stage, shortcut, dofs, sums);
        else
            apply_physics_on_points(stage, dofs, sums);
    }
}

CELL_INLINE void apply_dense_instance(dense_work *work)
{
    const cell_view *cell = &work->stage->cell;
    simd *sums = work->numbers, *dofs = sums + cell->plan->n_rows;
    const scalar_shortcut *shortcut = prepare_physics(work->stage);
    find_addresses(cell, &work->discarded, work->addresses);
    gather_components(cell, work->addresses, dofs);
    if (!shortcut || !apply_small_cells(cell, shortcut, dofs, sums))
        apply_by_runs(work, shortcut, dofs, sums);
    scatter_sums(cell, work->addresses, sums);
}

/* Takes the batch that the stage has entered. */
CELL_FUNCTION void apply_dense(dense_work *work)
{
    cell_view *cell = &work->stage->cell;
    look_ahead_from(&work->ahead, cell->args, (int)(cell->position / LANES));
    if (cell->plan != work->plan) place_run(work);
    for (; cell->instance < cell->plan->instances; cell->instance++) apply_dense_instance(work);
}
