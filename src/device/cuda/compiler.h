/* From source text to what the driver loads, through the disk cache and NVRTC. */
#pragma once

#include "device/cuda/cache.h"
#include "device/cuda/launch.h"
#include "device/cuda/target.h"

/** The sources are those of cuda_module_create. */
sumac_status compiler_make_image(const compile_target *target, const char *text, const source_file *embedded,
                                 const source_file *generated, module_image *image);
