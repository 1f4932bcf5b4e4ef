/* The fused kernels on the CPU, in one precision. The including file defines `real` and FUSED_CPU. */
#pragma once

#include "core/memory.h"
#include "core/threads.h"
#include "linalg/kernels/list.h"

/* Threads take whole chunks, whose size depends on the length alone, and so does the order of every sum. */
enum {
    STRIP = 8,
    SMALLEST_CHUNK = 8192,
    MOST_CHUNKS = 1024
};
#define STRIP_INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 8")

#include "linalg/kernels/strip.h"

typedef void chunk_function(fused_arguments args, fused_scalars scalars, int64_t at, int64_t end,
                            double *sums);

STRIP_INLINE void run_chunk(fused_kind kind, const fused_arguments *args, const fused_scalars *scalars,
                            int64_t at, int64_t end, double *sums)
{
    double lanes[FUSED_SUMS][STRIP] = {{0}};
    for (; at + STRIP <= end; at += STRIP) run_strip(kind, args, scalars, at, 1, STRIP, lanes);
    for (; at < end; at++) run_strip(kind, args, scalars, at, 1, 1, lanes);
    for (int k = 0; k < FUSED_SUMS; k++) sums[k] = join_all(kind == FUSED_LARGEST, lanes[k], STRIP, 1);
}

/* The structs come by value, so that the compiler knows that no store changes them. */
#define CHUNK_FUNCTION(name, letters, written, first_read, n_sums)                                           \
    static void chunk_##name(fused_arguments args, fused_scalars scalars, int64_t at, int64_t end,           \
                             double *sums)                                                                   \
    {                                                                                                        \
        run_chunk(FUSED_##name, &args, &scalars, at, end, sums);                                             \
    }
FUSED_KERNELS(CHUNK_FUNCTION)

void FUSED_CPU(fused_kind kind, const fused_arguments *args)
{
#define CHUNK_ENTRY(name, letters, written, first_read, n_sums) chunk_##name,
    static chunk_function *const functions[] = {FUSED_KERNELS(CHUNK_ENTRY)};
    const fused_scalars scalars = read_scalars(kind, args);
    const int64_t share = divide_up(scalars.length, MOST_CHUNKS * STRIP) * STRIP;
    const int64_t size = share > SMALLEST_CHUNK ? share : SMALLEST_CHUNK;
    const int chunks = (int)divide_up(scalars.length, size);
    double sums[MOST_CHUNKS * FUSED_SUMS];
#pragma omp parallel for schedule(static) num_threads(threads_if(chunks > 2))
    for (int chunk = 0; chunk < chunks; chunk++) {
        const int64_t end = chunk + 1 < chunks ? (chunk + 1) * size : scalars.length;
        functions[kind](*args, scalars, chunk * size, end, sums + chunk * FUSED_SUMS);
    }
    for (int k = 0; k < fused_signature_of(kind).sums; k++)
        args->sums[k] = join_all(kind == FUSED_LARGEST, sums + k, chunks, FUSED_SUMS);
}
