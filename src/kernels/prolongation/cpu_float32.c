typedef float real;
#define PROLONGATION_CPU prolongation_cpu_float32

#include "kernels/prolongation/cpu_loop.h"
