/* The stages of the general kernel, which takes any basis, any sizes and faces. A team shares the work on one
 * view of cells, with the rows of all points in scratch space. Every stage ends with the team in step. */
#pragma once

#include "kernels/dense/products.h"
#include "kernels/tensor/geometry.h"
#include "kernels/tensor/masks/lanes.h"
#include "kernels/tensor/products.h"

typedef struct {
    lane_masks masks; /* if the cells are masked */
    cell_view cell;
    point_physics physics;
    point_run all;
    int run_points, n_runs; /* a thread of the team takes one run of points at a time */
    simd *temporary;
    simd *gathered; /* the DoFs of one component */
    simd *result;   /* the DoFs of all components of plan->out */
    simd *diagonal; /* likewise */
} general_work;

/* `scratch` has GENERAL_SCRATCH numbers. */
CELL_FUNCTION void general_start(general_work *work, simd *scratch)
{
    const cell_plan *plan = work->cell.plan;
    work->all = run_create(&plan->point, plan->n_points, scratch);
    work->run_points = plan->basis == BASIS_DENSE ? DENSE_RUN_POINTS : plan->tensor.points;
    work->n_runs = (plan->n_points + work->run_points - 1) / work->run_points;
    work->temporary = scratch + POINT_NUMBERS(plan->point) * plan->n_points;
    work->gathered = work->temporary + 2 * plan->largest;
    work->result = work->gathered + plan->largest;
    work->diagonal = work->result + plan->n_rows;
    if (work->cell.masked) lane_masks_fill(work->cell.args->arrays.masks + work->cell.position, &work->masks);
}

CELL_INLINE point_run run_of(const general_work *work, int r)
{
    const int first = r * work->run_points, left = work->all.n - first;
    const bool x_slowest = work->cell.plan->tensor.x_slowest;
    point_run run = run_create(&work->cell.plan->point, work->all.n, work->all.in + first);
    run.first = first;
    run.n = left < work->run_points ? left : work->run_points;
    run.first_stored = x_slowest ? r : first;
    run.stored_step = x_slowest ? work->n_runs : 1;
    return run;
}

/* From work->gathered to the values at all points, or the derivatives `along` a reference axis. */
CELL_FUNCTION void basis_evaluate(const general_work *work, const plan_component *component, int along,
                                  simd *at_points)
{
    if (work->cell.plan->basis == BASIS_DENSE)
        dense_evaluate(dense_table(&work->cell, component, along), work->all.n, component->n_dofs,
                       work->gathered, at_points);
    else
        tensor_apply(&work->cell, component, false, along, NO_FACTOR, work->gathered, at_points,
                     work->temporary);
}

/* Adds the transpose of that to `sums`. Unless `times` is NO_FACTOR, each shape function is multiplied by the
 * value, or the derivative along that axis, of the same function in the matching component of plan->in. */
CELL_FUNCTION void basis_integrate(const general_work *work, const plan_component *component, int along,
                                   int times, const simd *at_points, simd *sums)
{
    const cell_view *cell = &work->cell;
    const plan_component *matching = cell->plan->in + (component - cell->plan->out);
    if (cell->plan->basis == BASIS_TENSOR)
        tensor_apply(cell, component, true, along, times, at_points, sums, work->temporary);
    else if (times == NO_FACTOR)
        dense_integrate(dense_table(cell, component, along), work->all.n, component->n_dofs, at_points, sums,
                        true);
    else
        dense_integrate_products(dense_table(cell, component, along), dense_table(cell, matching, times),
                                 work->all.n, component->n_dofs, at_points, sums);
}

CELL_FUNCTION void fill_numbers(simd *numbers, int count, real value)
{
    TEAM_FOR (i, count) numbers[i] = spread(value);
    TEAM_SYNC();
}

CELL_FUNCTION void resolve_component(const general_work *work, const plan_component *component,
                                     bool transposed, simd *values)
{
    const tensor_basis *basis = &component->tensor;
    if (work->cell.masked)
        resolve_any_masks(&work->masks, work->cell.tables + (transposed ? basis->half_back : basis->half),
                          work->cell.plan->dim, basis->nodes, values);
}

/* Replaces its reference derivatives in the input by its gradient. */
CELL_FUNCTION void map_component(const general_work *work, const plan_component *component)
{
    TEAM_FOR (r, component->gradient ? work->n_runs : 0) {
        const point_run run = run_of(work, r);
        take_gradient_in_place(&work->cell, &run, component);
    }
    TEAM_SYNC();
}

/* From work->gathered to the component's numbers at the points. */
CELL_FUNCTION void evaluate_component(const general_work *work, const plan_component *component)
{
    resolve_component(work, component, false, work->gathered);
    for (int k = 0; k < component_numbers(component, work->cell.plan->dim); k++)
        basis_evaluate(work, component, k - component->value,
                       work->all.in + (component->point_offset + k) * work->all.stride);
    map_component(work, component);
}

/* The same for one shape function. A dense basis has it as a column of its tables. */
CELL_INLINE void evaluate_shape_function(const general_work *work, const plan_component *in, int local)
{
    const cell_plan *plan = work->cell.plan;
    if (plan->basis == BASIS_DENSE) {
        dense_copy_column(dense_table(&work->cell, in, -in->value),
                          component_numbers(in, plan->dim) * plan->n_points, in->n_dofs, local,
                          work->all.in + in->point_offset * plan->n_points);
        map_component(work, in);
    } else {
        TEAM_FOR (i, in->n_dofs) work->gathered[i] = spread((real)(i == local));
        TEAM_SYNC();
        evaluate_component(work, in);
    }
}

CELL_FUNCTION void gather_and_evaluate(const general_work *work, int first, int end)
{
    for (int c = first; c < end; c++) {
        gather_component(&work->cell, &work->cell.plan->in[c], work->gathered);
        evaluate_component(work, &work->cell.plan->in[c]);
    }
}

/* Sets all inputs but those that come from x. */
CELL_FUNCTION void prepare_points(const general_work *work)
{
    const cell_view *cell = &work->cell;
    TEAM_FOR (r, work->n_runs) {
        const point_run run = run_of(work, r);
        if (cell->plan->basis == BASIS_DENSE)
            dense_geometry(cell, &run);
        else
            tensor_geometry(cell, &run, r);
        load_parameters(cell, &run, false);
        load_parameters(cell, &run, true);
    }
    TEAM_SYNC();
    gather_and_evaluate(work, cell->plan->n_active, cell->plan->n_in);
}

/* Leaves what multiplies the shape functions and their reference derivatives in the output. */
CELL_FUNCTION void work_on_points(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    TEAM_FOR (r, work->n_runs) {
        const point_run run = run_of(work, r);
        apply_physics(&work->cell, &run, &work->physics);
        for (const plan_component *out = plan->out; out < plan->out + plan->n_out; out++)
            give_fluxes_in_place(&work->cell, &run, out);
    }
    TEAM_SYNC();
}

/* From the output at the points to work->result. */
CELL_FUNCTION void integrate_components(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    simd *sums = work->result;
    fill_numbers(sums, plan->n_rows, 0);
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; sums += out++->n_dofs) {
        for (int k = 0; k < component_numbers(out, plan->dim); k++)
            basis_integrate(work, out, k - out->value, NO_FACTOR,
                            work->all.out + (out->point_offset + k) * work->all.stride, sums);
        resolve_component(work, out, true, sums);
    }
}

CELL_FUNCTION void scatter_components(const general_work *work, simd *values)
{
    const cell_plan *plan = work->cell.plan;
    wait_for_previous_launch();
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; values += out++->n_dofs)
        scatter_component(&work->cell, out, values);
}
