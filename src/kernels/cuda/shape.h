/* The launch shape of the tuned kernel, by a table. lines.cuh explains the layout. */
#pragma once

#include "device/cuda/launch.h"
#include "kernels/plan.h"

typedef struct {
    int cells; /* in a block; 0 if the tuned kernel cannot take the plan */
    int group; /* repeats that a block takes at once */
    int threads;
    int resident; /* blocks that the registers must leave room for */
    int step_a, step_b;
    int shared_bytes;
} block_shape;

block_shape shape_for_plan(const cell_plan *plan, sumac_precision precision, cuda_properties gpu);
