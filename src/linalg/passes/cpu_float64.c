typedef double real;
#define PASS_CPU pass_cpu_float64

#include "linalg/passes/cpu_sweep.h"
