/* Which tuned kernel takes a cell loop, and how its results are summed. */
#pragma once

#include "kernels/cuda/config.h"
#include "kernels/kernels.h"

/** Sets the kernels' packing. `config` gets no cells if only the general kernel can take the plan.
 * SUMAC_CUDA_SUMS can name the summation. */
sumac_status choose_packing(cell_kernels *kernels, int64_t n_cells, kernel_config *config);

/** Completes a configuration for the schedule and the GPU. SUMAC_CUDA_SHARED can lower the bytes of shared
 * memory that a kernel by lines may take. */
sumac_status choose_specialization(const cell_kernels *kernels, const cell_schedule *schedule,
                                   kernel_config *config);
