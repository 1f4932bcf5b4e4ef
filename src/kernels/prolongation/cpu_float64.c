typedef double real;
#define PROLONGATION_CPU prolongation_cpu_float64

#include "kernels/prolongation/cpu_loop.h"
