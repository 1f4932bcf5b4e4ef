/* The cells that a team works on, and the plain gather and scatter of one of their components. */
#pragma once

#include "kernels/sum/entries.h"

/* The cells at LANES consecutive positions. */
typedef struct {
    const cell_arguments *args;
    const cell_plan *plan; /* in modes if these cells can take them */
    const real *tables;
    int64_t position;
    int storage;
    bool masked;
    const simd *geometry;
    const uint32_t *map; /* [entry][lane] */
    int instance;
    bool followed; /* the same thread takes the next cells too, so it can prefetch their data */
} cell_view;

CELL_INLINE int geometry_record_size(const cell_plan *plan, int storage)
{
    return GEOMETRY_SIZE(storage, plan->inverse_kind, plan->dim, plan->stored_size * plan->n_points);
}

CELL_INLINE cell_view view_cells(const cell_arguments *args, int64_t position)
{
    const cell_batch *batch = &args->arrays.batches[position / args->batch_cells];
    const simd *geometry =
        (const simd *)((const real *)args->arrays.geometry + batch->geometry +
                       position % args->batch_cells * geometry_record_size(args->plan, batch->storage));
    const uint32_t *map = args->arrays.map + position * args->plan->map_size;
    const real *tables = (const real *)args->tables;
    const cell_plan *plan =
        args->modal_plan && batch->storage == GEOMETRY_AFFINE ? args->modal_plan : args->plan;
    const cell_view cell = {args,     plan, tables, position, batch->storage, batch->masked != 0,
                            geometry, map,  0,      false};
    return cell;
}

/* Its encoded DoFs, [local index][lane]. */
CELL_INLINE const uint32_t *component_dofs(const cell_view *cell, const plan_component *component)
{
    return cell->map + (component->map_offset + cell->instance * component->instance_step) * LANES;
}

CELL_FUNCTION void gather_component(const cell_view *cell, const plan_component *component, simd *values)
{
    const uint32_t *dofs = component_dofs(cell, component);
    TEAM_FOR (i, component->n_dofs)
        EACH_LANE (l)
            LANE(values[i], l) = read_entry(&cell->args->sources[component->source], dofs[i * LANES + l]);
    TEAM_SYNC();
}

/* The cells of a patch come here one after another, and add to y as colored ones do. */
CELL_FUNCTION void scatter_component(const cell_view *cell, const plan_component *component, simd *values)
{
    const cell_arguments *args = cell->args;
    const uint32_t *dofs = component_dofs(cell, component);
    if (cell->plan->sums == SUM_DEFERRED) {
        real *record = buffer_record(args, cell->position, cell->plan->n_rows * cell->plan->instances);
        TEAM_FOR (i, component->n_dofs) record[dofs - cell->map + i] = LANE(values[i], 0);
    } else {
        /* Where a cell may hold one unknown twice, one thread of the team writes all, in order. */
        const int share = args->repeated_dofs ? component->n_dofs : 1;
        TEAM_FOR (thread, component->n_dofs / share)
            for (int i = thread * share; i < (thread + 1) * share; i++)
                EACH_LANE (l)
                    if ((dofs[i * LANES + l] & ~DOF_FIRST_WRITE) < args->y_length)
                        add_to_entry((real *)args->y, dofs[i * LANES + l],
                                     (real)args->alpha * LANE(values[i], l), (real)args->beta);
    }
    TEAM_SYNC();
}
