typedef double real;
#define PROLONGATION_CPU prolongation_cpu_float64

#include "kernels/prolongation/tensor/cpu_loop.h"
