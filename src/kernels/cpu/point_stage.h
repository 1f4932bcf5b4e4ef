/* What the CPU's tuned kernels share, whatever their basis: the present batch, the run of points on which the
 * physics works, and what is known of the physics from one batch to the next. */
#pragma once

#include "kernels/cpu/scalar_shortcut.h"

enum {
    RUN_POINTS = 32,   /* at most, in one call of the physics */
    KEPT_SHORTCUTS = 4 /* with more instances the physics is asked again in every batch */
};

typedef struct {
    scalar_shortcut shortcuts[KEPT_SHORTCUTS]; /* by instance */
    cell_view cell;
    point_physics physics;
    point_run run; /* the kernel places it */
    bool may_shortcut;
    bool same_inputs; /* all cells have the same parameters and no tags */
    bool first_batch; /* since the run was placed */
} point_stage;

CELL_INLINE point_stage stage_create(const cell_arguments *args, point_physics physics, bool may_shortcut)
{
    return (point_stage){.physics = physics,
                         .may_shortcut = may_shortcut,
                         .same_inputs = !args->reads_rows && !args->arrays.tags,
                         .first_batch = true};
}

CELL_INLINE void stage_enter(point_stage *stage, const cell_arguments *args, int64_t position, bool followed)
{
    stage->cell = view_cells(args, position);
    stage->cell.followed = followed;
}

/* Loads the parameters that are constant in a cell. Returns the scalar shortcut, if the physics allows it. */
CELL_INLINE const scalar_shortcut *prepare_physics(point_stage *stage)
{
    const cell_view *cell = &stage->cell;
    const int instances = cell->plan->instances;
    const bool known = stage->same_inputs && !stage->first_batch && instances <= KEPT_SHORTCUTS;
    scalar_shortcut *shortcut = &stage->shortcuts[cell->instance % KEPT_SHORTCUTS];
    stage->run.n = stage->run.stride;
    /* The instances share the run's rows, so each loads its own, unless it will not call the physics. */
    const bool skips_physics = known && stage->may_shortcut && shortcut->holds && cell->plan->in->gradient;
    if (!skips_physics && (!known || instances > 1)) load_parameters(cell, &stage->run, false);
    if (!stage->may_shortcut) return NULL;
    if (!known) find_scalar_shortcut(cell, &stage->run, &stage->physics, shortcut);
    return shortcut->holds ? shortcut : NULL;
}

/* Loads the parameters that vary among the run's points, and asks for the next batch's data at them. */
CELL_INLINE void load_varying(const point_stage *stage)
{
    const cell_view *cell = &stage->cell;
    const point_run *run = &stage->run;
    if (cell->storage == GEOMETRY_STORED) prefetch_stored(cell, cell->plan->stored_size, run->first, run->n);
    if (!cell->args->reads_rows) return;
    prefetch_parameters(cell, run->first, run->n);
    load_parameters(cell, run, true);
}
