/* From source text to a cubin, through the disk cache and NVRTC. The driver must be loaded. */
#pragma once

#include "device/cuda/cache.h"
#include "device/cuda/launch.h"

/** Loads NVRTC on the first call. Lowers a GPU's architecture to the newest one that NVRTC knows and the GPU
 *  runs, or fails if there is none. */
sumac_status compiler_choose_target(int *architecture);

/** The sources are those of cuda_module_create. */
sumac_status compiler_make_cubin(int architecture, const char *text, const source_file *embedded,
                                 const source_file *generated, cubin *binary);
