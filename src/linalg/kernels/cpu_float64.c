typedef double real;
#define PASS_CPU pass_cpu_float64

#include "linalg/kernels/cpu_loop.h"
