typedef float real;
#define PASS_CPU pass_cpu_float32

#include "linalg/passes/cpu_sweep.h"
