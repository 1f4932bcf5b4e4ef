typedef float real;
#define PASS_CPU pass_cpu_float32

#include "linalg/kernels/cpu_loop.h"
