/* What the module sumac_launch provides, under the name sumac_launch_calls. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool (*start)(int *world); /* gives the Fortran handle of all ranks */
    void (*end)(void);
} launch_calls;
