/* How setup packs its arrays for the kernels. Device code includes this too; layout_host.h has what only the
 * host needs.
 *
 * The cells of a loop stand in an order, in which each has its position. A fixed number of positions form a
 * batch, and a batch with too few cells is padded. Each array has a record for each position, and the records
 * of `lanes` positions are interleaved entry by entry:
 *
 *   lanes = 1 (GPU):  | a0 a1 a2 | b0 b1 b2 |
 *   lanes = 2 (CPU):  | a0 b0 a1 b1 a2 b2 |
 */
#pragma once

#include <stdint.h>

#include "kernels/tensor/basis.h"

/* The map has an encoded DoF for each local index of each cell:
 *   i, below the vector's length   unknown i
 *   length + k                     the k-th fixed unknown
 *   DOF_PADDING                    nothing, in the padding of a batch
 * DOF_FIRST_WRITE is added where a cell is the first to write an unknown. */
#define DOF_FIRST_WRITE 0x80000000U
#define DOF_PADDING 0x7FFFFFFFU

/* The record of geometry in each storage, with the inverse Jacobian K[a][i] = d xi_a / d x_i:
 *   affine        the entries of K, then det J
 *   multilinear   only for tensor-product cells; see tensor/multilinear.h
 *   stored        [entry][point]: the entries of K, JxW, then position and normal if they are wanted */
enum {
    GEOMETRY_AFFINE,
    GEOMETRY_MULTILINEAR,
    GEOMETRY_STORED,
    GEOMETRY_KINDS
};

/* Which entries of K a record holds, row by row. For an isotropic physics the axes of space are rotated so
 * that K is triangular: K[a][i] = 0 for i < a. A stored record then leaves out JxW, which is the point's
 * weight over the product of K's diagonal. */
enum {
    INVERSE_NONE,
    INVERSE_TRIANGULAR,
    INVERSE_FULL
};

#define INVERSE_ENTRIES(inverse_kind, dim)                                                                   \
    ((inverse_kind) == INVERSE_NONE   ? 0                                                                    \
     : (inverse_kind) == INVERSE_FULL ? (dim) * (dim)                                                        \
                                      : (dim) * ((dim) + 1) / 2)

/** The first entry of a stored record after K and JxW. */
#define STORED_POSITION(inverse_kind, dim)                                                                   \
    (INVERSE_ENTRIES(inverse_kind, dim) + ((inverse_kind) != INVERSE_TRIANGULAR))

/** The numbers in a record, given those of a stored one. */
#define GEOMETRY_SIZE(storage, inverse_kind, dim, stored)                                                    \
    ((storage) == GEOMETRY_AFFINE        ? INVERSE_ENTRIES(inverse_kind, dim) + 1                            \
     : (storage) == GEOMETRY_MULTILINEAR ? MULTILINEAR_SIZE(dim)                                             \
                                         : (stored))

typedef struct {
    int64_t geometry; /* where its records start, in numbers */
    int32_t storage;  /* the most general that any of its cells needs */
    int32_t masked;   /* whether any of its cells has a mask */
} cell_batch;

/** How the cells' contributions to one unknown are summed. In each way their order is fixed at setup. */
typedef enum {
    SUM_COLORED,  /* cells add to y directly, color after color */
    SUM_PATCHES,  /* a group of cells sums in shared memory first; see patch_arrays */
    SUM_DEFERRED, /* cells write to a buffer, which a second launch sums; see sum_arrays */
    SUM_PAIRED    /* patches in any order, whose sums meet in pairs; see patch_arrays */
} summation;

/* If one launch has all colors, batch b adds to y after batches[starts[b]] to batches[starts[b + 1] - 1] have
 * ended, which sums in the order of the colors. Each thread block counts the applies that it has ended, in
 * counts[its number * COUNT_STEP]; counts that shared a sector of the cache would slow each other down. The
 * thread blocks of a launch draw their numbers from `ticket`, which is 0 between launches. */
#define COUNT_STEP 8

typedef struct {
    const int32_t *starts, *batches;
    uint32_t *ticket, *counts;
} wait_arrays;

/* With deferred sums a color is a whole cache tile. Its cells write their results to a buffer, [position]
 * [entry of the map], and a second launch adds these up for each unknown, in the order of the positions. The
 * targets of that launch are encoded DoFs, in slices of SUM_SLICE. Source j of target k of slice s is
 *
 *     sources[(slice_start[s] + j) * SUM_SLICE + k],   for j < slice_start[s + 1] - slice_start[s]
 *
 * and is an index into the buffer, or NO_SOURCE. */
#define SUM_SLICE 32
#define NO_SOURCE 0xFFFFFFFFU

typedef struct {
    const uint32_t *targets, *slice_start, *sources;
} sum_arrays;

/* A patch is a compact group of cells, and is one task of the schedule. Its cells gather from and scatter to
 * a small buffer, in which all copies of one unknown stand in a row:
 *
 *     targets   |   7   | 8 |  12  |      the patch's encoded DoFs, each once
 *     buffer    | a b c | a | b  c |      the copies of the cells a, b and c, in that order
 *
 * Gaps between the rows keep the threads in different banks of shared memory. They take at most one place for
 * each PATCH_GAP entries. DOF_PADDING alone may have several rows, of at most PATCH_MOST_SPARE entries.
 * The records of a batch's geometry are interleaved, but not those of the map.
 *
 * With SUM_PATCHES a patch is one batch, the patches are colored, and the targets rise.
 *
 * With SUM_PAIRED all patches have one color, and the targets with the longest rows come first. An unknown
 * that m patches share has a chain of m - 1 slots in global memory, in each of which two sums meet:
 *
 *     patches   a   b      c      d
 *                \ /       |      |
 *     slots       0 -----> 1 ---> 2 ---> y
 *
 * A thread exchanges its sum with the slot's content. If the slot was empty, the thread has done its part.
 * Otherwise it empties the slot, adds both and goes on to the next. As a + b is b + a, the result does not
 * depend on who arrives first, and nobody waits. Only the targets have DOF_FIRST_WRITE, in all patches alike.
 */
#define PATCH_GAP 16
#define PATCH_MOST_SPARE 8

/** An encoded DoF, and its row in the buffer. */
#define PATCH_TARGET(dof, start, count) ((dof) | (uint64_t)(start) << 32 | (uint64_t)(count) << 48)
#define PATCH_DOF(target) ((uint32_t)(target))
#define PATCH_START(target) ((uint16_t)((target) >> 32))
#define PATCH_COUNT(target) ((uint16_t)((target) >> 48))

#define PATCH_ROW_STEP 4 /* with paired sums, the entries of a row that a thread takes at a time */
#define NO_SLOT 0xFFFFFFFFU
#define CORNER_RECORD 4
#define VERTEX_GROUP 16

typedef struct {
    const int64_t *first_target; /* [n_patches + 1] */
    const uint64_t *targets;
    const uint16_t *places; /* [batch][written entry of the map][cell]: in the buffer */

    /* For SUM_PAIRED. */
    int32_t patch_batches;       /* of every patch but the last */
    const uint32_t *first_slots; /* [target]: where its sum enters the chain, or NO_SLOT */
    const uint32_t *last_slots;  /* a bit for each slot that ends its chain */
    const uint32_t *new_slots;   /* [n_patches + 1]: where the slots start that no earlier patch has */
    void *slots;                 /* [slot]: as large as a number, and 0 between launches */

    /* If the packing asks for them, a smaller stand-in for the affine records of geometry. A cell's corners
     * at the origin and at the ends of the axes are each the index of their first coordinate. */
    const uint32_t *corners; /* [position][CORNER_RECORD] */
    const void *vertices;    /* [group][i][VERTEX_GROUP] */
} patch_arrays;

/** In the device's memory. Padding has row -1, and the geometry of its batch's first cell. */
typedef struct {
    const cell_batch *batches;
    const uint32_t *map;
    const void *geometry;
    const uint16_t *masks; /* [position]; NULL if no batch is masked */
    const int32_t *rows;   /* [position]: the cell's row in per-cell and per-point data */
    const int32_t *tags;   /* [position]; NULL unless wanted */
    wait_arrays waits;     /* if the packing has thread blocks */
    sum_arrays sums;       /* for SUM_DEFERRED */
    patch_arrays patches;  /* for SUM_PATCHES and SUM_PAIRED */
} cell_arrays;
