/* What the module sumac_launch provides, under the name sumac_launch_calls. */
#pragma once

#include <stdbool.h>

typedef struct {
    int world; /* the Fortran handle of all ranks */
    int ranks;
    const char *version; /* MPI's name for itself */
} launch_facts;

typedef struct {
    bool (*start)(launch_facts *facts);
    void (*end)(void);
} launch_calls;
