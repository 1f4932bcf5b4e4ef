/* The CPU's passes in one precision. The including file defines `real` and PASS_CPU. */
#pragma once

#include "core/memory.h"
#include "core/threads.h"
#include "linalg/kernels/cpu.h"

/* Threads take whole chunks, whose size depends on the length alone, and so does the order of every sum. */
enum {
    TILE = 8,
    SMALLEST_CHUNK = 8192,
    MOST_CHUNKS = 1024
};
#define TILE_INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")

#include "linalg/kernels/strip.h"

typedef void chunk_function(pass_arguments args, pass_scalars scalars, int64_t at, int64_t end, double *sums);

TILE_INLINE void run_chunk(pass_kind kind, const pass_arguments *args, const pass_scalars *scalars,
                           int64_t at, int64_t end, double *sums)
{
    double lanes[PASS_SUMS][TILE] = {{0}};
    for (; at + TILE <= end; at += TILE) run_tile(kind, args, scalars, at, 1, TILE, lanes);
    for (; at < end; at++) run_tile(kind, args, scalars, at, 1, 1, lanes);
    for (int k = 0; k < PASS_SUMS; k++) sums[k] = join_all(kind == PASS_LARGEST, lanes[k], TILE, 1);
}

/* The structs come by value, so that the compiler knows that no store changes them. */
#define CHUNK_FUNCTION(name, letters, written, first_read, n_sums)                                           \
    static void chunk_##name(pass_arguments args, pass_scalars scalars, int64_t at, int64_t end,             \
                             double *sums)                                                                   \
    {                                                                                                        \
        run_chunk(PASS_##name, &args, &scalars, at, end, sums);                                              \
    }
PASSES(CHUNK_FUNCTION)

void PASS_CPU(pass_kind kind, const pass_arguments *args)
{
#define CHUNK_ENTRY(name, letters, written, first_read, n_sums) chunk_##name,
    static chunk_function *const functions[] = {PASSES(CHUNK_ENTRY)};
    const pass_scalars scalars = read_scalars(kind, args);
    const int64_t share = divide_up(scalars.length, MOST_CHUNKS * TILE) * TILE;
    const int64_t size = share > SMALLEST_CHUNK ? share : SMALLEST_CHUNK;
    const int chunks = (int)divide_up(scalars.length, size);
    double sums[MOST_CHUNKS * PASS_SUMS];
#pragma omp parallel for schedule(static) num_threads(threads_if(chunks > 2))
    for (int chunk = 0; chunk < chunks; chunk++) {
        const int64_t end = chunk + 1 < chunks ? (chunk + 1) * size : scalars.length;
        functions[kind](*args, scalars, chunk * size, end, sums + chunk * PASS_SUMS);
    }
    for (int k = 0; k < pass_shape_of(kind).sums; k++)
        args->sums[k] = join_all(kind == PASS_LARGEST, sums + k, chunks, PASS_SUMS);
}
