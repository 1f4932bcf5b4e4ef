/* Between the vectors and the nodes of a batch of cells.
 *
 * These loops are scalar: the lanes of a vector scatter may hold one unknown twice, and vector gathers are no
 * faster on processors that split them into loads. What they wait for is memory, in an order that no hardware
 * prefetcher follows. So each also asks for the entries that it will need in the next batch, one with every
 * slot, which spreads the requests so that they overlap the work. */
#pragma once

#include "kernels/point/run.h"

enum {
    CACHE_LINE = 64
};

/* Into the second-level cache, as the first is full of the present batch. */
CELL_INLINE void fetch(const void *address)
{
    __builtin_prefetch(address, 0, 2);
}

/* The code of a fixed unknown or a spare slot gives an address outside the vector, which does no harm. */
CELL_INLINE void fetch_entry(const real *vector, uint32_t code)
{
    fetch((const void *)((uintptr_t)vector +
                         sizeof(real) * (code & ~DOF_FIRST_WRITE))); /* NOLINT(performance-no-int-to-ptr) */
}

/* From a code to that of the same slot in the next batch; 0 if none follows. */
CELL_INLINE ptrdiff_t next_codes(const cell_view *cell)
{
    return cell->followed ? (ptrdiff_t)cell->plan->map_size * LANES : 0;
}

/* The share of the next batch's stored geometry that matches these points, if that has the same form. */
CELL_INLINE void fetch_stored(const cell_view *cell, int entries, int first_point, int n)
{
    if (!cell->followed) return;
    const simd *next = cell->geometry + entries * (cell->plan->n_points + first_point);
    for (int e = 0; e < entries * n; e += CACHE_LINE / sizeof(simd)) fetch(next + e);
}

/* The next batch's parameters at these points. */
CELL_INLINE void fetch_parameters(const cell_view *cell, int first_point, int n)
{
    const cell_arguments *args = cell->args;
    for (int p = 0; p < cell->plan->point.n_parameters && cell->followed; p++)
        for (int e = 0; e < cell->plan->point.parameters[p].size && args->parameters[p].point_step; e++)
            EACH_LANE (l) {
                const int32_t row = args->arrays.rows[cell->position + LANES + l];
                const real *data =
                    bound_entry(&args->parameters[p], row < 0 ? 0 : row, cell->instance, e, first_point);
                for (int q = 0; q < n; q += CACHE_LINE / sizeof(real)) fetch(data + q);
            }
}

CELL_FUNCTION void gather(const cell_source *source, const uint32_t *codes, ptrdiff_t next, int n_nodes,
                          simd *to)
{
    const real *data = source->data;
    const uint32_t n_free = source->n_free;
    const bool reads_fixed = source->n_fixed;
    for (const simd *end = to + n_nodes; to < end; to++, codes += LANES) {
        fetch(codes + 2 * next);
        EACH_LANE (l) {
            const uint32_t index = codes[l] & ~DOF_FIRST_WRITE;
            fetch_entry(data, codes[next + l]);
            LANE(*to, l) = __builtin_expect(index < n_free, 1) ? data[index]
                           : reads_fixed                       ? read_entry(source, index)
                                                               : 0;
        }
    }
}

/* Whether a slot is the first to write its unknown follows no pattern that a branch predictor learns, so it
 * selects an address. The empty statement keeps the compiler from making a branch of that. */
CELL_FUNCTION void scatter(const cell_arguments *args, const uint32_t *codes, ptrdiff_t next, int n_nodes,
                           const simd *from)
{
    static const real zero = 0;
    real *y = args->y;
    const real alpha = (real)args->alpha;
    const uint32_t length = args->y_length, first = args->beta == 0 ? DOF_FIRST_WRITE : 0;
    for (const simd *end = from + n_nodes; from < end; from++, codes += LANES) {
        EACH_LANE (l) {
            const uint32_t code = codes[l], index = code & ~DOF_FIRST_WRITE;
            fetch_entry(y, codes[next + l]);
            if (__builtin_expect(index >= length, 0)) continue;
            const real *old = code & first ? &zero : y + index;
            __asm__("" : "+r"(old));
            y[index] = *old + alpha * LANE(*from, l);
        }
    }
}
