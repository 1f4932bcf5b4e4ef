/* The headers and kernels that are compiled at run time, as text. The build defines the list. */
#pragma once

#include "device/cuda/launch.h"

extern const source_file kernel_sources[];
