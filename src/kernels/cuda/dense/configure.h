/* The sizes of the tuned kernels for dense tables. */
#pragma once

#include "kernels/cuda/config.h"
#include "kernels/kernels.h"

/** Sets the kernels' packing, and adds to their tables what the configuration needs. `config` gets no cells,
 * and nothing else changes, if one batch would not fit the shared memory. The plan must write a vector. */
sumac_status configure_dense(cell_kernels *kernels, int64_t n_cells, kernel_config *config);

/** Completes that configuration, once it has its storages, for an apply with or without the plan's modes. */
kernel_config configure_dense_apply(const cell_kernels *kernels, const cell_schedule *schedule,
                                    const kernel_config *dense, bool modal);

/** For the diagonal that goes with an apply. */
kernel_config configure_dense_diagonal(const cell_schedule *schedule, const kernel_config *apply);
