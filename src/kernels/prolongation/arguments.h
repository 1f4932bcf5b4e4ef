/* What the kernels of a prolongation are given. Device code includes this too. */
#pragma once

#include "kernels/arguments.h"

/** The nodes of a fine and of a coarse cell along each axis. Dense tables take all of them as one axis. */
typedef struct {
    int axes, fine, coarse;
} prolongation_sizes;

#define SIZES_ARE_DENSE(sizes) ((sizes).axes == 1)

/** What a fine tensor cell covers of its coarse one, along one axis. */
enum {
    COVERS_WHOLE,
    COVERS_LOWER,
    COVERS_UPPER,
    COVERS_COUNT
};

/** The placement of a tensor cell has the coarse cell's mask, and from this bit on two for what it covers
 * along an axis. That of another cell is the number of its dense tables. */
#define PLACEMENT_BIT(axis) (9 + 2 * (axis))

enum {
    PROLONGATION_MOST_NODES = 16, /* along an axis of a tensor cell */
    PROLONGATION_THREADS = 256,   /* in a thread block */
    PROLONGATION_PITCH = 8        /* the rows of a dense table are padded with zeros to a multiple of this */
};

/** A record is one component on one fine cell. All pointers are to the device's memory. */
typedef struct {
    int64_t n_records;
    int restricts;
    int masked;                 /* whether any coarse cell has a mask */
    const int32_t *fine_map;    /* [record][fine node]: the unknown if this entry owns it, or else -1 */
    const int32_t *coarse_map;  /* [record][coarse node]: the unknown, or -1 if it is fixed */
    const uint16_t *placements; /* [record]: where the fine cell lies in the coarse one */
    const void *tables;         /* see below */
    const void *from, *minus;
    void *to; /* the fine vector, or in a restriction the terms of the sums, [record][coarse node] */
} prolongation_arguments;

/* Tensor cells have the tables [covers][fine][coarse], and then the two halves of a coarse line,
 * [coarse][coarse]. */

static inline int prolongation_table(prolongation_sizes sizes, int covers)
{
    return covers * sizes.fine * sizes.coarse;
}

static inline int prolongation_half_table(prolongation_sizes sizes, int upper)
{
    return prolongation_table(sizes, COVERS_COUNT) + upper * sizes.coarse * sizes.coarse;
}

/* Other cells have two for each placement: [coarse][fine] to prolong, and [fine][coarse] to restrict. So in
 * both directions neighbouring results read neighbouring entries. */

static inline int prolongation_pitch(int columns)
{
    return (columns + PROLONGATION_PITCH - 1) / PROLONGATION_PITCH * PROLONGATION_PITCH;
}

static inline int prolongation_dense_table(prolongation_sizes sizes, int placement, int restricts)
{
    const int first = sizes.coarse * prolongation_pitch(sizes.fine);
    return placement * (first + sizes.fine * prolongation_pitch(sizes.coarse)) + (restricts ? first : 0);
}
