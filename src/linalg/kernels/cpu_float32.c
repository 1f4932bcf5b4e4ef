typedef float real;
#define FUSED_CPU fused_cpu_float32

#include "linalg/kernels/cpu_loop.h"
