/* The CPU loops of a physics: those that were built with it, or else made now by a C compiler. */
#pragma once

#include "physics/source.h"

typedef struct loop_library loop_library;

/** Starts zeroed. */
typedef struct {
    sumac_point_loop *loop;
    loop_library *library; /* kept alive; NULL if the loop was built with the physics */
} compiled_loop;

#define ANY_ISA (-1)

/** `isa` is a sumac_isa, or ANY_ISA. A loop that is in use in this process is not compiled again. A failure
 * carries the compiler's messages. */
sumac_status compiled_loop_find(const physics_source *source, int dim, sumac_precision precision, int isa,
                                compiled_loop *out);
void compiled_loop_free(compiled_loop *loop);
