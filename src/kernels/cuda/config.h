/* What is fixed when a tuned kernel is compiled, beside its plan. Device code includes this too. */
#pragma once

#include "kernels/point/layout.h"

enum {
    ENTRY_THREADS = 256, /* in a thread block of a kernel that works entry by entry */
    GENERAL_THREADS = 64,
    GENERAL_RESIDENT = 8,
    SPILL_BLOCKS = 128 /* thread blocks in a launch whose arrays are in global memory */
};

/* A matrix for quads of threads is packed in tiles, [sum][number], with both counts made even. A tile joins
 * one number of each thread with one sum of each. Its entries are permuted so that, whether the matrix is
 * read as it is or transposed, half a warp reads two tiles without a bank conflict. */
enum {
    QUAD = 4,
    TILE_NUMBERS = QUAD * QUAD
};

#define MADE_EVEN(count) (((count) + 1) / 2 * 2)
#define PACKED_SIZE(sums, numbers) (MADE_EVEN(sums) * MADE_EVEN(numbers) * TILE_NUMBERS)
#define PACKED_ENTRY(numbers, sum, sum_thread, number, number_thread)                                        \
    (((sum)*MADE_EVEN(numbers) + (number)) * TILE_NUMBERS + ((sum_thread) ^ (sum) % 2 * 2) * QUAD +          \
     ((number_thread) ^ (number) % 2 * 2))

/** What is fixed in the kernels of dense/. An index [modal] is 0 for the rule's points, and 1 for the modes.
 */
typedef struct {
    int cell_threads;    /* 1 or QUAD; see dense/batch.cuh */
    int tensor_cores;    /* quads use them, and not their twin */
    int loops_over_dofs; /* the twin is not unrolled over a component's DoFs */
    int modal;           /* affine cells take the plan's modes */
    int from_corners;    /* affine cells compute their geometry */
    int repeated_dofs;   /* see cell_schedule; only the diagonal cares */
    int chunk_points[2]; /* [modal]: the points that a thread takes at once */
    int rereads;         /* x is read from the buffer for each chunk, which spares registers */
    int at_once;         /* targets that a thread gathers or scatters at a time */
    int matrices[2][2]
                [PLAN_MAX_COMPONENTS]; /* [modal][output][component]: offsets in the tables, for quads */
} dense_config;

/** Only ints, so that it can be written out as a list of constants. */
typedef struct {
    int cells;         /* in a batch; 0 if the kernel cannot take the plan */
    int instances;     /* that one thread takes */
    int thread_blocks; /* for one batch, each with its own instances */
    int threads;       /* in a thread block */
    int resident;      /* thread blocks on a multiprocessor that the compiler leaves registers for */
    int shared_bytes;
    int spilled; /* numbers that stand in global memory, where shared memory is too small for them; or 0 */
    int n_constants; /* how many of the tables' numbers are in constant memory */

    dense_config dense;

    /* See tensor/lines.cuh. */
    int separable, line_length, step_a, step_b;

    /* The kernel has code only for what its schedule has. */
    int storages;   /* a bit for each storage of geometry */
    int masked;     /* some cell has hanging nodes */
    int many_waits; /* some thread block waits for more others than it has threads */
} kernel_config;
