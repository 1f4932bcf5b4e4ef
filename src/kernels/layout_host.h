/* What setup and the kernels tell each other on the host: the packing that a back end asks for, and the
 * schedule that setup makes of it. */
#pragma once

#include <stdbool.h>
#include <sumac/base.h>

#include "kernels/layout.h"

/** Deferred sums need one lane and units of one cell. Patches need one lane, and their units are the patches:
 * one batch for SUM_PATCHES, and a whole number of batches for SUM_PAIRED. */
typedef struct {
    summation sums;
    int lanes; /* positions whose records are interleaved; it divides batch_cells */
    int batch_cells;
    int affine_cells;  /* if not 0, in place of batch_cells where all cells are affine */
    int unit_cells;    /* that are colored as one. With 1 a task is a batch, and otherwise a unit. */
    int stored_cells;  /* if not 0, in place of unit_cells where most cells are stored */
    int tile_unknowns; /* in a cache tile; 0 for the default */
    int thread_blocks; /* for each batch, if one launch has all colors; a task must then be one batch */
    bool x_slowest;    /* the stored geometry of tensor cells counts its points y, z, x, and not x, y, z */
    bool quads;   /* with SUM_PAIRED, four threads share two cells, and no thread has a cell of its own */
    bool corners; /* affine cells also get the corners of patch_arrays; only for SUM_PAIRED in float64 */
} setup_packing;

/** The host's copy of wait_arrays. */
typedef struct {
    int32_t *starts, *batches;
} wait_lists;

/** Colors run one after another. The tasks of a color write different unknowns, so they can run at once,
 *  unless the sums are deferred or paired. A task is a run of batches that one worker takes in order.
 *
 *   colors   |     0     |   1   |      color c has tasks color_start[c] .. color_start[c + 1]
 *   tasks    |  0  |  1  |   2   |      task t has batches task_start[t] .. task_start[t + 1]
 *   batches  |0|1|2|3|4|5|6|7|8|9|
 *
 *  Starts zeroed, and owns its arrays. */
typedef struct {
    summation sums;
    sumac_index n_colors, n_tasks, n_batches;
    int batch_cells;
    sumac_index *color_start, *task_start;
    cell_batch *batches;
    sumac_index *rows;     /* [position]; -1 for padding */
    wait_lists waits;      /* if the packing has thread blocks */
    int64_t *color_slices; /* [n_colors + 1], for deferred sums: where each color's slices start */
    bool repeated_dofs;    /* some cell has one unknown at two local indices */
    bool separable;        /* all cells are affine, and their inverse Jacobian is diagonal or not needed */
    bool extreme_sizes;    /* some cell is very small or large for float32 */
} cell_schedule;

static inline bool schedule_is_colored(const cell_schedule *schedule)
{
    return schedule->sums == SUM_COLORED || schedule->sums == SUM_PATCHES;
}

static inline bool schedule_has_patches(const cell_schedule *schedule)
{
    return schedule->sums == SUM_PATCHES || schedule->sums == SUM_PAIRED;
}

static inline sumac_index schedule_first_batch(const cell_schedule *schedule, sumac_index color)
{
    return schedule->task_start[schedule->color_start[color]];
}

static inline int64_t schedule_positions(const cell_schedule *schedule)
{
    return (int64_t)schedule->n_batches * schedule->batch_cells;
}

/** Where the record of a position starts, if records have `size` entries. Its entries are `lanes` apart. */
static inline int64_t record_start(int64_t position, int lanes, int64_t size)
{
    return position / lanes * lanes * size + position % lanes;
}

static inline void store_number(void *array, sumac_precision precision, int64_t index, double number)
{
    if (precision == SUMAC_FLOAT32)
        ((float *)array)[index] = (float)number;
    else
        ((double *)array)[index] = number;
}

static inline double load_number(const void *array, sumac_precision precision, int64_t index)
{
    return precision == SUMAC_FLOAT32 ? ((const float *)array)[index] : ((const double *)array)[index];
}
