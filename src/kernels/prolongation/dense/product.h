/* Interpolation by dense tables. A thread computes RESULTS_AT_ONCE neighbouring results: on the CPU in SIMD
 * lanes, where it may write into the padding after the batch's one record. */
#pragma once

#include "kernels/prolongation/batch.h"

CELL_INLINE real *dense_coarse_values(record_batch batch)
{
    return batch.values + prolongation_pitch(batch.count * batch.sizes.fine);
}

/* From the coarse values to the fine ones, or by the transpose back. */
CELL_INLINE void dense_interpolate(const prolongation_arguments *args, record_batch batch, bool transposed)
{
    const prolongation_sizes sizes = batch.sizes;
    const int n_in = transposed ? sizes.fine : sizes.coarse, n_out = transposed ? sizes.coarse : sizes.fine;
    const int pitch = prolongation_pitch(n_out), pieces = (n_out + RESULTS_AT_ONCE - 1) / RESULTS_AT_ONCE;
    const real *in = transposed ? batch.values : dense_coarse_values(batch);
    real *out = transposed ? dense_coarse_values(batch) : batch.values;
    TEAM_FOR (i, batch.count * pieces) {
        const int record = batch.count > 1 ? i / pieces : 0, first = (i - record * pieces) * RESULTS_AT_ONCE;
        const int placement = load_constant(args->placements + batch.first + record);
        const real *table =
            (const real *)args->tables + prolongation_dense_table(sizes, placement, transposed);
        results sums = {0};
        for (int j = 0; j < n_in; j++)
            sums += load_constant((const results *)(table + j * pitch + first)) * in[record * n_in + j];
        *(results *)(out + record * n_out + first) = sums;
    }
    TEAM_SYNC();
}
