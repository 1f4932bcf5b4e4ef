/* Counts what the library holds, and fails one of its allocations. The linker sends its calls of the C
 * library's allocator here, and the CUDA driver's table is patched, so it works on a real GPU too. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** Call it once a GPU is open. From then on its arrays, pinned memory and modules count too. */
void allocations_watch_gpu(void);
/** With `false`, only the GPU's allocations are numbered and can fail. */
void allocations_number_host(bool numbered);

/** Numbers allocations from 1. The one with the number `failing` fails. */
void allocations_start(int64_t failing);
void allocations_stop(int64_t *count, int64_t *bytes);

typedef struct {
    int64_t host, gpu; /* allocations */
    int64_t descriptors;
    int64_t hdf5; /* files, and objects in them */
} holdings;

holdings allocations_held(void);
