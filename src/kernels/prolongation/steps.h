/* The prolongation and the restriction of a batch of records, written once for the CPU and the GPU. The
 * including file defines `real`, RESULTS_AT_ONCE and a type `results` for so many, CELL_INLINE, UNROLL,
 * TEAM_FOR, TEAM_SYNC, load_constant and add_without_waiting. */
#pragma once

#include "kernels/prolongation/dense/product.h"
#include "kernels/prolongation/tensor/sweeps.h"

/* Where the value of entry i of the batch's coarse map stands. */
CELL_INLINE real *coarse_value(record_batch batch, int i)
{
    const prolongation_sizes sizes = batch.sizes;
    if (SIZES_ARE_DENSE(sizes)) return dense_coarse_values(batch) + i;
    const int n_fine = raised(sizes.fine, sizes.axes), n_coarse = raised(sizes.coarse, sizes.axes);
    return batch.values + (i / n_coarse * n_fine + coarse_index(sizes, i % n_coarse));
}

/* to += P from. No two entries of the map own one unknown. */
CELL_INLINE void prolong_batch(const prolongation_arguments *args, record_batch batch)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n_fine = raised(sizes.fine, sizes.axes), n_coarse = raised(sizes.coarse, sizes.axes);
    TEAM_FOR (i, batch.count * n_coarse) {
        const int32_t unknown = load_constant(args->coarse_map + batch.first * n_coarse + i);
        *coarse_value(batch, i) = unknown < 0 ? 0 : load_constant((const real *)args->from + unknown);
    }
    TEAM_SYNC();
    if (SIZES_ARE_DENSE(sizes))
        dense_interpolate(args, batch, false);
    else
        tensor_interpolate(args, batch);
    TEAM_FOR (i, batch.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + batch.first * n_fine + i);
        if (unknown >= 0) add_without_waiting((real *)args->to + unknown, batch.values[i]);
    }
}

/* The records' terms of P^T (from - minus). */
CELL_INLINE void restrict_batch(const prolongation_arguments *args, record_batch batch)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n_fine = raised(sizes.fine, sizes.axes), n_coarse = raised(sizes.coarse, sizes.axes);
    TEAM_FOR (i, batch.count * n_fine) {
        const int32_t unknown = load_constant(args->fine_map + batch.first * n_fine + i);
        batch.values[i] = unknown < 0 ? 0
                                      : load_constant((const real *)args->from + unknown) -
                                            load_constant((const real *)args->minus + unknown);
    }
    TEAM_SYNC();
    if (SIZES_ARE_DENSE(sizes))
        dense_interpolate(args, batch, true);
    else
        tensor_interpolate_transposed(args, batch);
    TEAM_FOR (i, batch.count * n_coarse)
        ((real *)args->to)[batch.first * n_coarse + i] = *coarse_value(batch, i);
}
