/* What a transfer's kernels are given. Device code includes this too. */
#pragma once

#include <stdint.h>

/** The nodes of a fine and of a coarse cell in each direction. */
typedef struct {
    int dim, fine, coarse;
} transfer_shape;

/** Where a fine cell lies in its coarse one, along one axis. */
enum {
    PLACE_WHOLE,
    PLACE_LOWER,
    PLACE_UPPER,
    PLACE_COUNT
};

/** A unit's kind is the coarse cell's mask, and above it two bits for the place along each axis. */
#define KIND_PLACE(axis) (9 + 2 * (axis))

enum {
    TRANSFER_MOST_NODES = 16,
    TRANSFER_TABLES = (PLACE_COUNT + 2) * TRANSFER_MOST_NODES * TRANSFER_MOST_NODES,
    TRANSFER_THREADS = 256,     /* in a block on a GPU */
    TRANSFER_BLOCK_NODES = 2048 /* about how many fine nodes such a block takes */
};

/** A unit is one component on one fine cell. All pointers are to the device's memory. The arrays of units go
 * on to the end of a block, with nothing to do. */
typedef struct {
    int64_t n_units;
    int32_t n_coarse;          /* unknowns */
    int masked;                /* whether any coarse cell has a mask */
    const int32_t *fine_map;   /* [unit][fine node]: the unknown if this slot owns it, or else -1 */
    const int32_t *coarse_map; /* [unit][coarse node]: the unknown, or -1 if it is fixed */
    const uint16_t *kinds;     /* [unit] */
    const void *tables; /* [place][fine][coarse], then the two halves of a coarse line, [coarse][coarse] */

    /* Coarse unknown u is the sum of parts[places[k]] for k from starts[u] to starts[u + 1] - 1. */
    void *parts; /* [unit][coarse node] */
    const int32_t *starts, *places;

    const void *from, *minus;
    void *to;
} transfer_arguments;

static inline int transfer_table(transfer_shape shape, int place)
{
    return place * shape.fine * shape.coarse;
}

static inline int transfer_half(transfer_shape shape, int upper)
{
    return transfer_table(shape, PLACE_COUNT) + upper * shape.coarse * shape.coarse;
}
