typedef float real;
#define TRANSFER_CPU transfer_cpu_float32

#include "kernels/prolongation/tensor/cpu_loop.h"
