/* The few lines that turn a kernel's source file, some constants and a physics into a module. */
#pragma once

#include "kernels/cuda/tensor/configure.h"
#include "kernels/kernels.h"

enum {
    ENTRY_THREADS = 256, /* in a block that works entry by entry */
    GENERAL_THREADS = 64,
    GENERAL_RESIDENT = 8,
    SPILL_BLOCKS = 128 /* in a launch whose arrays are in global memory */
};

/** Both have the kernels "sumac_cells" and "sumac_finish". The tuned one takes only the kinds of batch that
 * the schedule has. */
sumac_status program_tuned(const cell_kernels *kernels, const block_shape *shape,
                           const cell_schedule *schedule, cuda_module **module);
sumac_status program_general(const cell_kernels *kernels, cuda_module **module);

/** These two belong to no operator, so they also launch their kernel, which the device keeps. */
sumac_status program_differentiate(sumac_device *device, sumac_precision precision,
                                   const physics_source *physics, const difference_arguments *args);
sumac_status program_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args);
