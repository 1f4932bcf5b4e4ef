/* A matrix on a device that spans ranks. Each has its own rows. Products use local columns, the rank's own
 * and then the ghosts, and callers see the global ones. */
#pragma once

#include "linalg/csr.h"
#include "linalg/halo.h"

/** All is owned. */
typedef struct {
    ghost_plan columns;
    int64_t global_rows;
    device_array indices; /* the global columns, in the width of the local ones */
    vector_halo reads, sums;
} matrix_distribution;

/** Collective. From accepted arrays with global columns: `local` has the local ones, and borrows the rest.
 * Free both results whatever the status. */
sumac_status distribution_create(sumac_device *device, sumac_precision precision, sumac_status status,
                                 const sumac_csr *global, host_csr *local, matrix_distribution **out);
void distribution_free(sumac_device *device, matrix_distribution *distribution);

static inline int64_t distribution_global_columns(const matrix_distribution *distribution)
{
    return distribution->columns.starts[comm_size(distribution->columns.comm)];
}

/** Collective. The rows of all ranks, one after another, in float64 with 8-byte integers: on rank 0, and if
 * `everywhere` on all. Other ranks get no rows. */
sumac_status csr_gather(sumac_comm *comm, sumac_status status, const sumac_csr *own, bool everywhere,
                        host_csr *all);
