/* What the general kernel can do with a view of cells: apply, diagonal, integrals and cell matrices. */
#pragma once

#include "kernels/general/stages.h"

CELL_FUNCTION void apply_general(const general_work *work)
{
    gather_and_evaluate(work, 0, work->cell.plan->n_active);
    work_on_points(work);
    integrate_components(work);
    scatter_components(work, work->result);
}

/* Sets the inputs that come from x to zero. */
CELL_FUNCTION void clear_active(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    const physics_mode *mode = &plan->point.mode;
    fill_numbers(work->all.in + plan->in->point_offset * plan->n_points,
                 (mode->transposed ? mode->n_test : mode->n_trial) * plan->n_points, 0);
}

/* Sets work->result to one column of C^T A C, where C resolves the cell's hanging nodes. */
CELL_FUNCTION void find_column(const general_work *work, const plan_component *in, int local)
{
    clear_active(work);
    evaluate_shape_function(work, in, local);
    work_on_points(work);
    integrate_components(work);
}

/* Without constraints, entry i of the diagonal is the sum over points and over pairs (a, b) of
 * D_a phi_i M_ab D_b phi_i, where M is the matrix at a point and D_a takes the value or a derivative. */
CELL_FUNCTION void sum_diagonal(const general_work *work, int c, simd *sums)
{
    const cell_plan *plan = work->cell.plan;
    const plan_component *in = &plan->in[c], *out = &plan->out[c];
    for (int b = 0; b < component_numbers(in, plan->dim); b++) {
        clear_active(work);
        fill_numbers(work->all.in + (in->point_offset + b) * plan->n_points, plan->n_points, 1);
        map_component(work, in);
        work_on_points(work);
        for (int a = 0; a < component_numbers(out, plan->dim); a++)
            basis_integrate(work, out, a - out->value, b - in->value,
                            work->all.out + (out->point_offset + a) * plan->n_points, sums);
    }
}

/* The sum of work->result over all local indices that have the same unknown as `dof`, lane by lane. */
CELL_FUNCTION simd sum_repeated(const general_work *work, const uint32_t *dof)
{
    const cell_plan *plan = work->cell.plan;
    simd sum = spread(0), *values = work->result;
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; values += out++->n_dofs) {
        const uint32_t *dofs = component_dofs(&work->cell, out);
        for (int i = 0; i < out->n_dofs; i++)
            EACH_LANE (l)
                if (!((dofs[i * LANES + l] ^ dof[l]) & ~DOF_FIRST_WRITE)) LANE(sum, l) += LANE(values[i], l);
    }
    return sum;
}

/* A DoF that hangs, or that a cell may hold twice, needs its whole column of the cell's matrix. */
CELL_FUNCTION void find_diagonal(const general_work *work)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    const bool repeated = cell->args->repeated_dofs;
    fill_numbers(work->diagonal, plan->n_rows, 0);
    for (int c = 0, first = 0; c < plan->n_out; first += plan->out[c++].n_dofs) {
        const plan_component *in = &plan->in[c];
        sum_diagonal(work, c, work->diagonal + first);
        for (int i = 0; i < in->n_dofs && (repeated || cell->masked); i++) {
            if (!repeated && !node_hangs(&work->masks, plan->dim, in->tensor.nodes, i)) continue;
            find_column(work, in, i);
            TEAM_FOR (one, 1)
                work->diagonal[first + i] =
                    repeated ? sum_repeated(work, component_dofs(cell, &plan->out[c]) + i * LANES)
                             : work->result[first + i];
            TEAM_SYNC();
        }
    }
    scatter_components(work, work->diagonal);
}

/* Where the `size` results of a lane's cell start in args->results. */
CELL_INLINE int64_t first_result(const cell_view *cell, int lane, int64_t size)
{
    const int64_t number = cell->position + lane - (int64_t)cell->args->first_batch * cell->args->batch_cells;
    return (number * cell->plan->instances + cell->instance) * size;
}

/* In double, since a small integrand times a small volume leaves the range of float32. */
CELL_FUNCTION void find_integrals(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    const point_item integrals = plan->point.integrals;
    gather_and_evaluate(work, 0, plan->n_active);
    work_on_points(work);
    TEAM_FOR (k, integrals.size) {
        const simd *integrand = work->all.out + (integrals.point_offset + k) * plan->n_points;
        double sums[LANES] = {0}, *results = (double *)work->cell.args->results;
        for (int q = 0; q < plan->n_points; q++)
            EACH_LANE (l) sums[l] += (double)LANE(work->all.geometry[q], l) * (double)LANE(integrand[q], l);
        EACH_LANE (l) results[first_result(&work->cell, l, integrals.size) + k] = sums[l];
    }
    TEAM_SYNC();
}

CELL_FUNCTION void find_matrix(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    const int64_t size = (int64_t)plan->n_columns * plan->n_rows;
    real *column = (real *)work->cell.args->results;
    for (const plan_component *in = plan->in; in < plan->in + plan->n_active; in++)
        for (int i = 0; i < in->n_dofs; i++, column += plan->n_rows) {
            find_column(work, in, i);
            TEAM_FOR (row, plan->n_rows)
                EACH_LANE (l) column[first_result(&work->cell, l, size) + row] = LANE(work->result[row], l);
            TEAM_SYNC();
        }
}

/* `scratch` has GENERAL_SCRATCH numbers. */
CELL_FUNCTION void run_general(cell_view cell, const point_physics *physics, simd *scratch)
{
    general_work work;
    work.cell = cell;
    work.physics = *physics;
    general_start(&work, scratch);
    for (; work.cell.instance < cell.plan->instances; work.cell.instance++) {
        prepare_points(&work);
        if (cell.args->job == JOB_APPLY) apply_general(&work);
        if (cell.args->job == JOB_DIAGONAL) find_diagonal(&work);
        if (cell.args->job == JOB_INTEGRALS) find_integrals(&work);
        if (cell.args->job == JOB_MATRICES) find_matrix(&work);
    }
}
