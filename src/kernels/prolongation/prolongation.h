/* Multigrid's prolongation P and restriction P^T, cell by cell and without a matrix.
 *
 * P gathers a coarse cell, resolves its hanging nodes and interpolates it onto a fine cell. Each fine unknown
 * is owned by one entry of the map, which adds to it. P^T goes the same way back, and ends in deferred sums,
 * as kernels/layout.h describes them. Neither needs colors, and both repeat bit for bit. */
#pragma once

#include "device/device.h"
#include "kernels/prolongation/arguments.h"

/** For fine cells of one shape in coarse cells of one shape. Starts zeroed. The caller sets the first four
 * members, and keeps the device alive. */
typedef struct {
    sumac_device *device;
    sumac_precision precision;
    prolongation_sizes sizes;
    int batch;   /* records that run together; the maps are padded with -1 to a multiple of it */
    void *state; /* the back end's */
} prolongation_kernels;

typedef struct prolongation_backend {
    /** These two are NULL if nothing is compiled. Release also after a failure. */
    sumac_status (*prepare)(prolongation_kernels *kernels);
    void (*release)(prolongation_kernels *kernels);
    /** Enqueues to += P from, or the terms of P^T (from - minus), and then the `sums` unless that is NULL. */
    sumac_status (*run)(const prolongation_kernels *kernels, const prolongation_arguments *args,
                        const finish_arguments *sums);
} prolongation_backend;

extern const prolongation_backend cpu_prolongation, cuda_prolongation;

void prolongation_cpu_float64(prolongation_sizes, const prolongation_arguments *, const finish_arguments *);
void prolongation_cpu_float32(prolongation_sizes, const prolongation_arguments *, const finish_arguments *);
