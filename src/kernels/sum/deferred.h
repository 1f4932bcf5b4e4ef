/* The last step of a loop: the deferred sums, which layout.h describes, and the entries that no cell writes.
 * Cell loops and multigrid's restriction share it. The including file defines SOURCES_AT_ONCE, the number of
 * loads that a thread has in flight, and what a CPU lacks of device/cuda/prelude.cuh. */
#pragma once

#include "kernels/sum/entries.h"

CELL_INLINE void load_sources(const uint32_t *list, int count, uint32_t *sources)
{
    UNROLL
    for (int j = 0; j < SOURCES_AT_ONCE; j++)
        sources[j] = j < count ? load_once(list + j * SUM_SLICE) : NO_SOURCE;
}

CELL_INLINE real add_sources(real sum, const real *buffer, const uint32_t *sources)
{
    real terms[SOURCES_AT_ONCE];
    UNROLL
    for (int j = 0; j < SOURCES_AT_ONCE; j++) terms[j] = sources[j] == NO_SOURCE ? 0 : buffer[sources[j]];
    UNROLL
    for (int j = 0; j < SOURCES_AT_ONCE; j++) sum += terms[j];
    return sum;
}

CELL_INLINE void sum_target(const finish_arguments *args, int64_t target)
{
    const uint32_t *start = args->lists.slice_start + target / SUM_SLICE;
    const uint32_t dof = load_once(args->lists.targets + target), first = load_constant(start);
    const uint32_t *list = args->lists.sources + (int64_t)first * SUM_SLICE + target % SUM_SLICE;
    const int width = (int)(load_constant(start + 1) - first);
    uint32_t sources[SOURCES_AT_ONCE];
    load_sources(list, width, sources);
    wait_for_previous_launch();
    real sum = add_sources(0, (const real *)args->buffer, sources);
    for (int done = SOURCES_AT_ONCE; done < width; done += SOURCES_AT_ONCE) {
        load_sources(list + done * SUM_SLICE, width - done, sources);
        sum = add_sources(sum, (const real *)args->buffer, sources);
    }
    if (dof != DOF_PADDING)
        add_to_entry((real *)args->unwritten.y, dof, (real)args->alpha * sum, (real)args->beta);
}

/* The targets count first, and then the unwritten entries. Any greater k does nothing. */
CELL_INLINE void finish_entry(const finish_arguments *args, int64_t k)
{
    if (k < args->n_targets) {
        sum_target(args, args->first_target + k);
    } else {
        if (k - args->n_targets < args->unwritten.n_entries)
            write_unwritten(&args->unwritten, (int32_t)(k - args->n_targets));
        wait_for_previous_launch();
    }
}
