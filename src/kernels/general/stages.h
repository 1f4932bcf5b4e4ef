/* The stages of the general path, which takes any sizes and faces. A team shares the work on one view of
 * cells, with the rows of all points in scratch space. Every stage ends with the team in step. */
#pragma once

#include "kernels/tensor/masks/lanes.h"
#include "kernels/point/run.h"

/* In place of the axis of a derivative. */
enum {
    THE_VALUE = -1,
    NO_FACTOR = -2
};

typedef struct {
    lane_masks masks; /* if the cells are masked */
    cell_view cell;
    point_physics physics;
    point_run all;
    simd *temporary[2];
    simd *nodal;    /* of one in channel */
    simd *result;   /* the nodes of all out channels */
    simd *diagonal; /* likewise */
} general_work;

CELL_FUNCTION void general_place(general_work *work, simd *scratch)
{
    const cell_plan *plan = work->cell.plan;
    point_run *all = &work->all;
    all->first_line = 0;
    all->n_lines = plan->n_points / plan->points;
    all->stride = plan->n_points;
    all->in = scratch;
    all->out = all->in + plan->in_size * plan->n_points;
    all->work = all->out + plan->out_size * plan->n_points;
    all->frames = all->work + plan->work_size * plan->n_points;
    work->temporary[0] = all->frames + FRAME_ROWS * plan->n_points;
    work->temporary[1] = work->temporary[0] + plan->largest;
    work->nodal = work->temporary[1] + plan->largest;
    work->result = work->nodal + plan->largest;
    work->diagonal = work->result + plan->n_rows;
}

CELL_INLINE point_run line_of_points(const general_work *work, int line)
{
    const point_run *all = &work->all;
    const int start = line * work->cell.plan->points;
    const point_run run = {
        line, 1, all->stride, all->in + start, all->out + start, all->work + start, all->frames + start};
    return run;
}

CELL_FUNCTION void fill_numbers(simd *numbers, int count, real value)
{
    TEAM_FOR (i, count) numbers[i] = spread(value);
    TEAM_SYNC();
}

/* A matrix whose entry (i, j) is at[i * row_step + j * column_step], times that of `factor` if it is set. */
typedef struct {
    const real *at, *factor;
    int rows, columns, row_step, column_step;
} axis_matrix;

/* `in` is [outer][columns][inner] and `out` [outer][rows][inner]. */
CELL_FUNCTION void contract(axis_matrix matrix, int inner, int outer, const simd *in, simd *out, bool add)
{
    TEAM_FOR (line, inner * outer) {
        const simd *from = in + line / inner * matrix.columns * inner + line % inner;
        simd *to = out + line / inner * matrix.rows * inner + line % inner;
        for (int i = 0; i < matrix.rows; i++) {
            simd sum = add ? to[i * inner] : spread(0);
            for (int j = 0, e = i * matrix.row_step; j < matrix.columns; j++, e += matrix.column_step)
                sum += (matrix.factor ? matrix.at[e] * matrix.factor[e] : matrix.at[e]) * from[j * inner];
            to[i * inner] = sum;
        }
    }
    TEAM_SYNC();
}

/* From the nodes to the points on one axis, for the value or the derivative `along` an axis. */
CELL_INLINE axis_matrix basis_matrix(const cell_view *cell, const plan_component *channel, int axis,
                                     int along)
{
    const cell_plan *plan = cell->plan;
    const bool across = plan->face && axis == plan->dim - 1;
    const real *table = cell->tables + (along == axis ? channel->derivatives : channel->values);
    const axis_matrix matrix = {across ? table + plan->points * channel->nodes : table,
                                0,
                                across ? 1 : plan->points,
                                channel->nodes,
                                channel->nodes,
                                1};
    return matrix;
}

CELL_FUNCTION void nodes_to_points(const general_work *work, const plan_component *channel, int along,
                                   simd *row)
{
    const int dim = work->cell.plan->dim;
    const simd *from = work->nodal;
    for (int axis = 0, inner = 1, outer = channel->size; axis < dim; axis++) {
        const axis_matrix matrix = basis_matrix(&work->cell, channel, axis, along);
        simd *to = axis == dim - 1 ? row : work->temporary[axis];
        outer /= matrix.columns;
        contract(matrix, inner, outer, from, to, false);
        inner *= matrix.rows;
        from = to;
    }
}

/* Adds the transpose. With a second derivative or value, `times`, each shape function is multiplied by that.
 */
CELL_FUNCTION void points_to_nodes(const general_work *work, const plan_component *channel, int along,
                                   int times, const simd *row, simd *nodes)
{
    const int dim = work->cell.plan->dim;
    for (int axis = 0, inner = 1, outer = work->cell.plan->n_points; axis < dim; axis++) {
        const axis_matrix forth = basis_matrix(&work->cell, channel, axis, along);
        const real *factor = times == NO_FACTOR ? 0 : basis_matrix(&work->cell, channel, axis, times).at;
        const axis_matrix back = {forth.at, factor, forth.columns, forth.rows, 1, forth.row_step};
        simd *to = axis == dim - 1 ? nodes : work->temporary[axis];
        outer /= back.columns;
        contract(back, inner, outer, row, to, axis == dim - 1);
        inner *= back.rows;
        row = to;
    }
}

CELL_INLINE int channel_numbers(const plan_component *channel, int dim)
{
    return channel->value + channel->gradient * dim;
}

/* The axis of the derivative that a channel's k-th number is, or THE_VALUE. */
CELL_INLINE int number_axis(const plan_component *channel, int k)
{
    return k - channel->value;
}

CELL_FUNCTION void resolve_channel(const general_work *work, const plan_component *channel, bool transposed,
                                   simd *nodes)
{
    const cell_view *cell = &work->cell;
    if (cell->masked)
        resolve_any_masks(&work->masks, cell->tables + (transposed ? channel->half_back : channel->half),
                          cell->plan->dim, channel->nodes, nodes);
}

CELL_FUNCTION void turn_channel(const general_work *work, const plan_component *channel)
{
    TEAM_FOR (line, channel->gradient ? work->all.n_lines : 0) {
        const point_run run = line_of_points(work, line);
        simd *first = run.in + (channel->number + channel->value) * run.stride;
        simd *const derivatives[3] = {first, first + run.stride, first + 2 * run.stride};
        take_gradient(&work->cell, &run, channel, derivatives);
    }
    TEAM_SYNC();
}

/* From work->nodal to the channel's numbers at the points. */
CELL_FUNCTION void evaluate_channel(const general_work *work, const plan_component *channel)
{
    resolve_channel(work, channel, false, work->nodal);
    for (int k = 0; k < channel_numbers(channel, work->cell.plan->dim); k++)
        nodes_to_points(work, channel, number_axis(channel, k),
                        work->all.in + (channel->number + k) * work->all.stride);
    turn_channel(work, channel);
}

CELL_FUNCTION void read_channels(const general_work *work, int first, int end)
{
    for (const plan_component *channel = work->cell.plan->in + first; channel < work->cell.plan->in + end;
         channel++) {
        const uint32_t *codes = channel_codes(&work->cell, channel);
        const cell_source *source = &work->cell.args->sources[channel->source];
        TEAM_FOR (node, channel->size)
            EACH_LANE (l) LANE(work->nodal[node], l) = read_entry(source, codes[node * LANES + l]);
        TEAM_SYNC();
        evaluate_channel(work, channel);
    }
}

/* Sets all inputs but those that come from x. */
CELL_FUNCTION void prepare_points(const general_work *work)
{
    const cell_view *cell = &work->cell;
    TEAM_FOR (line, work->all.n_lines) {
        const point_run run = line_of_points(work, line);
        fill_geometry_rows(cell, &run);
        load_parameters(cell, &run, false);
        load_parameters(cell, &run, true);
    }
    TEAM_SYNC();
    read_channels(work, cell->plan->n_active, cell->plan->n_in);
}

/* Leaves what multiplies the shape functions and their derivatives in the rows of the output. */
CELL_FUNCTION void work_on_points(const general_work *work)
{
    const cell_view *cell = &work->cell;
    TEAM_FOR (line, work->all.n_lines) {
        const point_run run = line_of_points(work, line);
        work_on_run(cell, &run, &work->physics);
        store_outputs(cell, &run);
        for (const plan_component *channel = cell->plan->out; channel < cell->plan->out + cell->plan->n_out;
             channel++) {
            simd *values = run.out + channel->number * run.stride,
                 *first = values + channel->value * run.stride;
            simd *const derivatives[3] = {first, first + run.stride, first + 2 * run.stride};
            give_fluxes(cell, &run, channel, values, derivatives);
        }
    }
    TEAM_SYNC();
}

/* From the rows of the output to work->result. */
CELL_FUNCTION void integrate_channels(const general_work *work)
{
    const cell_plan *plan = work->cell.plan;
    simd *nodes = work->result;
    fill_numbers(nodes, plan->n_rows, 0);
    for (const plan_component *channel = plan->out; channel < plan->out + plan->n_out;
         nodes += channel++->size) {
        for (int k = 0; k < channel_numbers(channel, plan->dim); k++)
            points_to_nodes(work, channel, number_axis(channel, k), NO_FACTOR,
                            work->all.out + (channel->number + k) * work->all.stride, nodes);
        resolve_channel(work, channel, true, nodes);
    }
}

CELL_FUNCTION void write_channels(const general_work *work, simd *nodes)
{
    const cell_view *cell = &work->cell;
    const cell_plan *plan = cell->plan;
    wait_for_previous_launch();
    for (const plan_component *channel = plan->out; channel < plan->out + plan->n_out;
         nodes += channel++->size) {
        const uint32_t *codes = channel_codes(cell, channel);
        if (cell->args->buffer) {
            real *to =
                buffer_of_slot(cell->args, cell->slot, plan->n_rows * plan->instances) + (codes - cell->map);
            TEAM_FOR (node, channel->size) to[node] = LANE(nodes[node], 0);
            TEAM_SYNC();
            continue;
        }
        /* Where two slots may hold one unknown, one member of the team writes them all, in order. */
        const int share = cell->args->repeated_dofs ? channel->size : 1;
        TEAM_FOR (part, channel->size / share)
            for (int node = part * share; node < (part + 1) * share; node++)
                EACH_LANE (l) write_entry(cell->args, codes[node * LANES + l], LANE(nodes[node], l));
        TEAM_SYNC();
    }
}
