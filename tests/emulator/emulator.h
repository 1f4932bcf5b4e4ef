/* What the parts of the emulator share. One library stands in for the CUDA driver, NVRTC and cuSPARSE. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>

#include "emulator/block.h"

enum {
    MOST_GPUS = 8,
    MOST_THREADS = 1024
};

/** Holds the emulator's one lock until the end of the scope. */
#define LOCKED __attribute__((cleanup(unlock), unused)) const int held = lock()
/** The same, and returns from a driver call that has no current context or comes after a fault. */
#define IN_CONTEXT                                                                                           \
    LOCKED;                                                                                                  \
    if (context_status()) return context_status()

int lock(void);
void unlock(const int *held);
CUresult context_status(void);
int current_gpu(void);

/** The number in the environment's SUMAC_EMULATOR_`name`. It is read at every use, so a test can change it.
 */
#define SETTING(name, otherwise) read_setting("SUMAC_EMULATOR_" name, otherwise)
int64_t read_setting(const char *variable, int64_t otherwise);
int shared_memory_limit(void);

/** As after an illegal address on a GPU, all calls fail from now on, until all contexts are released. */
void fault(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool has_fault(void);

/** Zeroed memory for the emulator's own needs; it aborts if there is none. */
void *allocate(size_t bytes);

/** Memory full of NaN that ends just before a page that cannot be touched, with known bytes all around it. */
typedef struct {
    char *mapping;
    size_t mapped; /* without that page */
    char *data;
    size_t bytes;
} fenced_memory;

bool fenced_create(size_t bytes, size_t alignment, fenced_memory *memory);
bool fenced_is_intact(const fenced_memory *memory);
void fenced_destroy(fenced_memory *memory);

/** Whether kernels may use these bytes. */
bool memory_is_known(const void *data, size_t bytes);
/** Device memory can be touched only between these two, so host code that reads it crashes as with a GPU. */
void memory_open(void);
void memory_close(void);

/** Work runs as late as it may, when something waits for it, so that missing order shows. It gets a copy of
 *  `payload`, aligned to 16 bytes. */
CUresult stream_enqueue(CUstream stream, void (*run)(const void *payload), const void *payload, size_t bytes);
/** Fails while a graph is being captured, which forbids allocating and waiting. */
CUresult capture_status(void);

typedef struct {
    const char *name;
    const emulator_kernel *kernel;
    emulator_thread *current;
    unsigned blocks;
    unsigned threads;
    unsigned shared_bytes;
    bool dependent;
    bool reversed;
    _Alignas(16) char argument[4096];
} launch;

/** Runs all blocks of a `launch`. */
void launch_run(const void *payload);

/** A fiber is a stack and a place in it. A started fiber runs `entry`, which must never return. */
typedef struct fiber fiber;
fiber *fiber_of_caller(void);
fiber *fiber_start(unsigned number, void (*entry)(void));
void fiber_switch(fiber *from, fiber *to);
