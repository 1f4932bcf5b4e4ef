typedef double real;
#define TRANSFER_CPU transfer_cpu_float64

#include "kernels/prolongation/tensor/cpu_loop.h"
