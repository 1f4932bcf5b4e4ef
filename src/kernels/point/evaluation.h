/* A call of a physics at points that belong to no cell. Device code includes this too. */
#pragma once

#include <stdint.h>

/** Number k of point i is at [k * n_points + i], in the rows of declaration.h. All arrays are in the device's
 * memory. */
typedef struct {
    int dim;
    int n_points;
    const void *in;
    void *out;
    const int32_t *tags; /* [n_points] */
} evaluation_arguments;
