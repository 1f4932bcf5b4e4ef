/* The CPU loops of a physics: those that were built with it, or else made now by a C compiler. */
#pragma once

#include "kernels/arguments.h"
#include "physics/source.h"

typedef struct loop_library loop_library;

/** Starts zeroed. */
typedef struct {
    sumac_point_loop *loop;
    loop_library *library; /* kept alive; NULL if the loop was built with the physics */
} compiled_loop;

/** A loop that is in use in this process is not compiled again. A failure carries the compiler's messages. */
sumac_status compiled_loop_find(const physics_source *source, int dim, sumac_precision precision,
                                sumac_isa isa, compiled_loop *out);
void compiled_loop_free(compiled_loop *loop);

/** Calls the physics through a loop that is in use for any instruction set, or else through a new one. */
sumac_status compiled_loop_evaluate(const physics_source *source, sumac_precision precision,
                                    const evaluation_arguments *args);
