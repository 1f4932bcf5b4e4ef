typedef double real;
#define FUSED_CPU fused_cpu_float64

#include "linalg/kernels/cpu_loop.h"
