/* What the kernels of a prolongation are given. Device code includes this too. */
#pragma once

#include "kernels/arguments.h"

/** The nodes of a fine and of a coarse cell along each axis. */
typedef struct {
    int dim, fine, coarse;
} prolongation_sizes;

/** What a fine cell covers of its coarse one, along one axis. */
enum {
    COVERS_WHOLE,
    COVERS_LOWER,
    COVERS_UPPER,
    COVERS_COUNT
};

/** A record's placement has the coarse cell's mask, and from this bit on two for what it covers along an
 * axis. */
#define PLACEMENT_BIT(axis) (9 + 2 * (axis))

enum {
    PROLONGATION_MOST_NODES = 16,
    PROLONGATION_THREADS = 256 /* in a thread block */
};

/** There is a record for each component on each fine cell. All pointers are to the device's memory. */
typedef struct {
    int64_t n_records;
    int masked;                 /* whether any coarse cell has a mask */
    const int32_t *fine_map;    /* [record][fine node]: the unknown if this entry owns it, or else -1 */
    const int32_t *coarse_map;  /* [record][coarse node]: the unknown, or -1 if it is fixed */
    const uint16_t *placements; /* [record] */
    const void *tables; /* [covers][fine][coarse], then the two halves of a coarse line, [coarse][coarse] */
    const void *from, *minus;
    void *to; /* the fine vector, or in a restriction the terms of the sums, [record][coarse node] */
} prolongation_arguments;

static inline int prolongation_table(prolongation_sizes sizes, int covers)
{
    return covers * sizes.fine * sizes.coarse;
}

static inline int prolongation_half_table(prolongation_sizes sizes, int upper)
{
    return prolongation_table(sizes, COVERS_COUNT) + upper * sizes.coarse * sizes.coarse;
}
