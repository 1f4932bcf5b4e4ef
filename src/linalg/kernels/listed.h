/* Moving listed entries between two vectors. This is C and device code. */
#pragma once

#include "linalg/kernels/row.h"

/** Without `starts`, to[k] = from[sources[k]] unless that index is negative. With them, to[targets[k]] gains
 *  from[sources[j]] for j from starts[k] to starts[k + 1] - 1, in that order. */
typedef struct {
    void *to;
    const void *from;
    const int32_t *targets, *starts, *sources;
    int64_t count;
    bool is_float32;
} listed_arguments;

static inline void move_listed(const listed_arguments *args, int64_t k)
{
    if (!args->starts && args->sources[k] < 0) return;
    const int32_t target = args->starts ? args->targets[k] : (int32_t)k;
    double sum = args->starts ? real_at(args->to, args->is_float32, target)
                              : real_at(args->from, args->is_float32, args->sources[k]);
    if (args->starts)
        for (int32_t j = args->starts[k]; j < args->starts[k + 1]; j++)
            sum += real_at(args->from, args->is_float32, args->sources[j]);
    set_real_at(args->to, args->is_float32, target, sum);
}
