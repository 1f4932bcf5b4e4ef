/* The sizes of the tuned kernels' thread blocks, by tables that were measured on an H100. No size is read off
 * the GPU, so the order of sums is the same on all. */
#pragma once

#include "kernels/cuda/config.h"
#include "kernels/kernels.h"

/** These two come before setup, and leave `resident` and what follows from the schedule at zero. */
kernel_config configure_lines(const cell_plan *plan, sumac_precision precision);
kernel_config configure_patches(const cell_plan *plan, sumac_precision precision);

/** Whether patches are faster than colored cells, for a plan that both can take. */
bool patches_are_faster(const cell_plan *plan, int64_t n_cells);

/** The cells that a colored batch should have if all cells are affine, and `lines` for a batch of `cells`. */
int affine_batch_cells(const cell_kernels *kernels, const kernel_config *lines);
kernel_config configure_batch(const cell_kernels *kernels, const kernel_config *lines, int cells);

/** For the batches of `lines`. It has no cells unless the separable kernel can take them. */
kernel_config configure_separable(const cell_kernels *kernels, const cell_schedule *schedule,
                                  const kernel_config *lines);

/** Sets `resident`, once `storages` is known. */
void configure_registers(const cell_kernels *kernels, kernel_config *config);
