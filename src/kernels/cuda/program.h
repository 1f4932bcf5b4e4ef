/* Compiles a kernel's source file, some constants and a physics into a module. */
#pragma once

#include "device/cuda/launch.h"
#include "kernels/cuda/config.h"
#include "kernels/kernels.h"

/** A module with the kernels "sumac_cells", from kernels/cuda/`file`.cuh, and "sumac_finish". With a
 * `config`, which a tuned kernel needs, it also has the constants of constants.cuh. */
sumac_status program_compile(const cell_kernels *kernels, const char *file, const kernel_config *config,
                             cuda_module **module);

/** This belongs to no operator, so it also launches its kernel, which the device keeps. */
sumac_status program_evaluate(sumac_device *device, sumac_precision precision, const physics_source *physics,
                              const evaluation_arguments *args);
