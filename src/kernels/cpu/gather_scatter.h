/* The tuned gather and scatter, between the vectors and the DoFs of a batch of cells. dense/gather_scatter.h
 * has a variant without branches or prefetches.
 *
 * These loops are scalar: the lanes of a vector scatter may hold one unknown twice, and vector gathers are no
 * faster on processors that split them into loads. What they wait for is memory, in an order that no hardware
 * prefetcher follows. So with each entry they prefetch the one that the next batch has in its place,
 * which spreads the requests so that they overlap the work. */
#pragma once

#include "kernels/cpu/variant.h"
#include "kernels/point/run.h"

/* Into the second-level cache, as the first is full of the present batch. */
CELL_INLINE void prefetch(const void *address)
{
    __builtin_prefetch(address, 0, 2);
}

/* The encoded DoF of a fixed unknown, or of padding, gives an address outside the vector, which does no harm.
 */
CELL_INLINE void prefetch_entry(const real *vector, uint32_t dof)
{
    prefetch((const void *)((uintptr_t)vector +
                            sizeof(real) * (dof & ~DOF_FIRST_WRITE))); /* NOLINT(performance-no-int-to-ptr) */
}

/* From an entry of the map to the same entry of the next batch; 0 if none follows. */
CELL_INLINE ptrdiff_t next_dofs(const cell_view *cell)
{
    return cell->followed ? (ptrdiff_t)cell->plan->map_size * LANES : 0;
}

/* Some numbers of the next batch's geometry, if that has the same storage. Its record starts `size` numbers
 * on. */
CELL_INLINE void prefetch_geometry(const cell_view *cell, int size, int first, int count)
{
    for (int e = 0; e < count && cell->followed; e += CACHE_LINE / sizeof(simd))
        prefetch(cell->geometry + size + first + e);
}

/* The share of its stored geometry that matches these points. */
CELL_INLINE void prefetch_stored(const cell_view *cell, int entries, int first_point, int n)
{
    prefetch_geometry(cell, entries * cell->plan->n_points, entries * first_point, entries * n);
}

/* The next batch's parameters at these points. Those that vary only by cell go with the first point. */
CELL_INLINE void prefetch_parameters(const cell_view *cell, int first_point, int n)
{
    const cell_arguments *args = cell->args;
    for (int p = 0; p < cell->plan->point.n_parameters && cell->followed; p++) {
        const cell_binding *binding = &args->parameters[p];
        const int last = binding->point_step ? n - 1 : 0;
        if (!binding->point_step && (!binding->row_step || first_point)) continue;
        for (int e = 0; e < cell->plan->point.parameters[p].size; e++)
            EACH_LANE (l) {
                const int32_t row = args->arrays.rows[cell->position + LANES + l];
                const real *data = bound_entry(binding, row < 0 ? 0 : row, cell->instance, e, first_point);
                for (int q = 0; q < last; q += CACHE_LINE / sizeof(real)) prefetch(data + q);
                prefetch(data + last);
            }
    }
}

CELL_FUNCTION void gather(const cell_source *source, const uint32_t *dofs, ptrdiff_t next, int n_dofs,
                          simd *to)
{
    const real *data = source->data;
    const uint32_t n_free = source->n_free;
    const bool reads_fixed = source->n_fixed;
    for (const simd *end = to + n_dofs; to < end; to++, dofs += LANES) {
        prefetch(dofs + 2 * next);
        EACH_LANE (l) {
            const uint32_t index = dofs[l] & ~DOF_FIRST_WRITE;
            prefetch_entry(data, dofs[next + l]);
            LANE(*to, l) = __builtin_expect(index < n_free, 1) ? data[index]
                           : reads_fixed                       ? read_entry(source, index)
                                                               : 0;
        }
    }
}

/* Whether a cell is the first to write its unknown follows no pattern that a branch predictor learns, so it
 * selects an address. The empty statement keeps the compiler from making a branch of that. */
CELL_FUNCTION void scatter(const cell_arguments *args, const uint32_t *dofs, ptrdiff_t next, int n_dofs,
                           const simd *from)
{
    static const real zero = 0;
    real *y = args->y;
    const real alpha = (real)args->alpha;
    const uint32_t length = args->y_length, first = args->beta == 0 ? DOF_FIRST_WRITE : 0;
    for (const simd *end = from + n_dofs; from < end; from++, dofs += LANES) {
        EACH_LANE (l) {
            const uint32_t dof = dofs[l], index = dof & ~DOF_FIRST_WRITE;
            prefetch_entry(y, dofs[next + l]);
            if (__builtin_expect(index >= length, 0)) continue;
            const real *old = dof & first ? &zero : y + index;
            __asm__("" : "+r"(old));
            y[index] = *old + alpha * LANE(*from, l);
        }
    }
}
