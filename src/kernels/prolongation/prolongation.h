/* Multigrid's prolongation P and restriction P^T, cell by cell and without a matrix.
 *
 * P gathers a coarse cell, resolves its hanging nodes and sweeps it onto a fine cell, whose slots add to the
 * unknowns that they own. P^T goes the same way back into a buffer, which each coarse unknown then sums in a
 * fixed order. Neither needs colors, and both repeat bit for bit. */
#pragma once

#include "device/cuda/launch.h"
#include "kernels/prolongation/arguments.h"

enum {
    TRANSFER_ARRAYS = 7
};

/** Starts zeroed. The caller sets the first three members and the counts in `args`, and keeps the device
 * alive. */
typedef struct {
    sumac_device *device;
    sumac_precision precision;
    transfer_shape shape;
    transfer_arguments args;

    device_array arrays[TRANSFER_ARRAYS];
    cuda_module *module; /* NULL on the CPU */
    cuda_kernel prolong, restrict_to_parts, sum_coarse;
} cell_transfer;

/** Starts zeroed. The caller fills each as transfer_arguments says, for the units that there are. */
typedef struct {
    device_mirror fine_map, coarse_map, kinds, starts, places;
} transfer_mirrors;

sumac_status transfer_create_mirrors(const cell_transfer *transfer, transfer_mirrors *mirrors);
void transfer_free_mirrors(const cell_transfer *transfer, transfer_mirrors *mirrors);

/** Copies the mirrors and the tables to the device, and compiles the kernels. */
sumac_status transfer_prepare(cell_transfer *transfer, const double *tables, transfer_mirrors *mirrors);
void transfer_free(cell_transfer *transfer);

/** These enqueue fine += P coarse, and coarse = P^T (fine - minus). */
sumac_status transfer_prolong(const cell_transfer *transfer, const void *coarse, void *fine);
sumac_status transfer_restrict(const cell_transfer *transfer, const void *fine, const void *minus,
                               void *coarse);
