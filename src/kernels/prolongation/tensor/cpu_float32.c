typedef float real;
#define PROLONGATION_CPU prolongation_cpu_float32

#include "kernels/prolongation/tensor/cpu_loop.h"
