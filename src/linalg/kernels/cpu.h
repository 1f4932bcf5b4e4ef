/* The passes on the CPU. */
#pragma once

#include "linalg/kernels/list.h"

void pass_cpu_float64(pass_kind kind, const pass_arguments *args);
void pass_cpu_float32(pass_kind kind, const pass_arguments *args);
