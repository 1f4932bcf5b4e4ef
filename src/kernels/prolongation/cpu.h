/* A transfer on the CPU, in each precision. */
#pragma once

#include <stdbool.h>

#include "kernels/prolongation/arguments.h"

void transfer_cpu_float64(transfer_shape shape, bool restricts, const transfer_arguments *args);
void transfer_cpu_float32(transfer_shape shape, bool restricts, const transfer_arguments *args);
