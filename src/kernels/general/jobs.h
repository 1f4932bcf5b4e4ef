/* What the general path can do with a view of cells: apply, diagonal, integrals and cell matrices. */
#pragma once

#include "kernels/general/stages.h"

CELL_FUNCTION void apply_generally(const general_work *work)
{
    read_channels(work, 0, work->cell.plan->n_active);
    work_on_points(work);
    integrate_channels(work);
    write_channels(work, work->result);
}

CELL_FUNCTION void clear_active_rows(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    const plan_component *last = &plan->in[plan->n_active - 1];
    fill_numbers(work->all.in, (last->number + channel_numbers(last, plan->dim)) * plan->n_points, 0);
}

/* Sets work->result to one column of C^T A C, where C resolves the cell's hanging nodes. */
CELL_FUNCTION void find_column(const general_work *work, const plan_component *channel, int node)
{
    TEAM_FOR (i, channel->size) work->nodal[i] = spread((real)(i == node));
    clear_active_rows(work);
    evaluate_channel(work, channel);
    work_on_points(work);
    integrate_channels(work);
}

/* Without constraints, entry i of the diagonal is the sum over points and over pairs (a, b) of
 * D_a phi_i M_ab D_b phi_i. Products of shape functions are again tensor products, so each pair is one sweep.
 */
CELL_FUNCTION void sum_diagonal(const general_work *work, int c, simd *nodes)
{
    const cell_plan *plan = work->cell.plan;
    const plan_component *in = &plan->in[c], *out = &plan->out[c];
    for (int b = 0; b < channel_numbers(in, plan->dim); b++) {
        clear_active_rows(work);
        fill_numbers(work->all.in + (in->number + b) * plan->n_points, plan->n_points, 1);
        turn_channel(work, in);
        work_on_points(work);
        for (int a = 0; a < channel_numbers(out, plan->dim); a++)
            points_to_nodes(work, out, number_axis(out, a), number_axis(in, b),
                            work->all.out + (out->number + a) * plan->n_points, nodes);
    }
}

/* The entries of work->result in all slots that hold the same unknown as `slot`, summed. */
CELL_FUNCTION simd sum_twins(const general_work *work, const uint32_t *slot)
{
    const cell_plan *plan = work->cell.plan;
    simd sum = spread(0), *nodes = work->result;
    for (const plan_component *channel = plan->out; channel < plan->out + plan->n_out;
         nodes += channel++->size) {
        const uint32_t *codes = channel_codes(&work->cell, channel);
        for (int node = 0; node < channel->size; node++)
            EACH_LANE (l)
                if (!((codes[node * LANES + l] ^ slot[l]) & ~DOF_FIRST_WRITE))
                    LANE(sum, l) += LANE(nodes[node], l);
    }
    return sum;
}

/* Slots that a constraint couples to others need their whole column. */
CELL_FUNCTION void find_diagonal(const general_work *work)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    const bool folded = cell->args->repeated_dofs;
    fill_numbers(work->diagonal, plan->n_rows, 0);
    for (int c = 0, first = 0; c < plan->n_out; first += plan->out[c++].size) {
        const plan_component *channel = &plan->in[c];
        sum_diagonal(work, c, work->diagonal + first);
        for (int node = 0; node < channel->size && (folded || cell->masked); node++) {
            if (!folded && !node_hangs(&work->masks, plan->dim, channel->nodes, node)) continue;
            find_column(work, channel, node);
            TEAM_FOR (one, 1)
                work->diagonal[first + node] =
                    folded ? sum_twins(work, channel_codes(cell, &plan->out[c]) + node * LANES)
                           : work->result[first + node];
            TEAM_SYNC();
        }
    }
    write_channels(work, work->diagonal);
}

CELL_INLINE int64_t first_result(const cell_view *cell, int lane, int64_t size)
{
    const int64_t slot = cell->slot + lane - (int64_t)cell->args->first_batch * cell->args->batch_cells;
    return (slot * cell->plan->instances + cell->instance) * size;
}

/* In double, since a small integrand times a small volume leaves the range of float32. */
CELL_FUNCTION void find_integrals(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    read_channels(work, 0, plan->n_active);
    work_on_points(work);
    TEAM_FOR (k, plan->integrals.size) {
        const simd *integrand = work->all.out + (plan->integrals.number + k) * plan->n_points;
        double sums[LANES] = {0}, *results = (double *)work->cell.args->results;
        for (int q = 0; q < plan->n_points; q++)
            EACH_LANE (l) sums[l] += (double)LANE(work->all.frames[q], l) * (double)LANE(integrand[q], l);
        EACH_LANE (l) results[first_result(&work->cell, l, plan->integrals.size) + k] = sums[l];
    }
    TEAM_SYNC();
}

CELL_FUNCTION void find_matrix(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    const int64_t size = (int64_t)plan->n_columns * plan->n_rows;
    real *results = (real *)work->cell.args->results;
    int64_t start = 0;
    for (const plan_component *channel = plan->in; channel < plan->in + plan->n_active; channel++)
        for (int node = 0; node < channel->size; node++, start += plan->n_rows) {
            find_column(work, channel, node);
            TEAM_FOR (row, plan->n_rows)
                EACH_LANE (l)
                    results[first_result(&work->cell, l, size) + start + row] = LANE(work->result[row], l);
            TEAM_SYNC();
        }
}

/* `scratch` has GENERAL_SCRATCH numbers. */
CELL_FUNCTION void run_generally(cell_view cell, const point_physics *physics, simd *scratch)
{
    const cell_arguments *args = cell.args;
    general_work work;
    work.cell = cell;
    work.physics = *physics;
    general_place(&work, scratch);
    if (work.cell.masked) lane_masks_fill(args->arrays.masks + cell.slot, &work.masks);
    for (; work.cell.instance < args->plan->instances; work.cell.instance++) {
        prepare_points(&work);
        if (args->job == JOB_APPLY) apply_generally(&work);
        if (args->job == JOB_DIAGONAL) find_diagonal(&work);
        if (args->job == JOB_INTEGRALS) find_integrals(&work);
        if (args->job == JOB_MATRICES) find_matrix(&work);
    }
}
