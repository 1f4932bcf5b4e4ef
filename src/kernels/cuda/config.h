/* What is fixed when a tuned kernel is compiled, beside its plan. Device code includes this too. */
#pragma once

enum {
    ENTRY_THREADS = 256, /* in a thread block of a kernel that works entry by entry */
    GENERAL_THREADS = 64,
    GENERAL_RESIDENT = 8,
    SPILL_BLOCKS = 128 /* thread blocks in a launch whose arrays are in global memory */
};

/** Only ints, so that it can be written out as a list of constants. */
typedef struct {
    int cells;         /* in a batch; 0 if the kernel cannot take the plan */
    int instances;     /* that one thread takes */
    int thread_blocks; /* for one batch, each with its own instances */
    int threads;       /* in a thread block */
    int resident;      /* thread blocks on a multiprocessor that the compiler leaves registers for */
    int shared_bytes;
    int spilled; /* numbers that stand in global memory, where shared memory is too small for them; or 0 */

    /* See tensor/lines.cuh. */
    int separable, line_length, step_a, step_b;

    /* The kernel has code only for what its schedule has. */
    int storages;   /* a bit for each storage of geometry */
    int masked;     /* some cell has hanging nodes */
    int many_waits; /* some thread block waits for more others than it has threads */
} kernel_config;
