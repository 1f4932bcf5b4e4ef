/* What the library's other folders see of constraints. */
#pragma once

#include <sumac/constraints.h>

#include "space/space.h"

/** Both arrays lie in one allocation, which `values` owns. */
typedef struct {
    sumac_index count;
    sumac_index *unknowns; /* rising */
    double *values;
} fixed_list;

struct sumac_constraints {
    sumac_space *space; /* kept alive */
    fixed_list fixed;

    /* What a later stage made from the list, such as its copy on a device. A change discards it. */
    void *cache;
    void (*discard)(void *cache);
};
