/* Going away. */
#pragma once

#include "space/space.h"

enum {
    CELL_NODES_MAX = ELEMENT_MAX_DOFS
};
