/* Between the vectors and the nodes of a batch of cells. */
#pragma once

#include "kernels/cell/run.h"
#include "kernels/cpu/sweeps.h"

CELL_FUNCTION void gather(const cell_source *source, const uint32_t *codes, int count, real *to)
{
    const real *data = source->data;
    const uint32_t n_free = source->n_free;
    if (source->n_fixed) {
        for (int i = 0; i < count; i++) to[i] = read_entry(source, codes[i]);
        return;
    }
    for (int i = 0; i < count; i += LANES) {
        EACH_LANE (l) {
            const uint32_t index = codes[i + l] & ~CODE_FIRST;
            to[i + l] = __builtin_expect(index < n_free, 1) ? data[index] : 0;
        }
    }
}

/* Whether a slot is the first to write its unknown follows no pattern that a branch predictor learns. */
CELL_FUNCTION void scatter(const cell_arguments *args, const uint32_t *codes, int count, const real *from)
{
    static const real zero = 0;
    real *y = args->y;
    const real alpha = (real)args->alpha;
    const uint32_t length = args->y_length, first = args->beta == 0 ? CODE_FIRST : 0;
    for (int i = 0; i < count; i += LANES) {
        EACH_LANE (l) {
            const uint32_t code = codes[i + l], index = code & ~CODE_FIRST;
            if (__builtin_expect(index >= length, 0)) continue;
            const real *old = code & first ? &zero : y + index;
            __asm__("" : "+r"(old));
            y[index] = *old + alpha * from[i + l];
        }
    }
}

CELL_INLINE void read_nodes(const cell_view *cell, const lane_masks *masks, const plan_channel *channel,
                            wide *nodes)
{
    gather(&cell->args->sources[channel->source], channel_codes(cell, channel), channel->size * LANES,
           (real *)nodes);
    if (cell->masked)
        sweeps_for(channel->nodes)
            ->resolve(masks, cell->tables + channel->half, cell->plan->dim, channel->nodes, nodes);
}

/* Overwrites `nodes`. */
CELL_INLINE void write_nodes(const cell_view *cell, const lane_masks *masks, const plan_channel *channel,
                             wide *nodes)
{
    if (cell->masked)
        sweeps_for(channel->nodes)
            ->resolve(masks, cell->tables + channel->half_back, cell->plan->dim, channel->nodes, nodes);
    scatter(cell->args, channel_codes(cell, channel), channel->size * LANES, (const real *)nodes);
}
