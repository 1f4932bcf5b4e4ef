/** @file
 * The CPU loops around sumac_point, one for each instruction set, in the files that sumac-physics writes.
 * They define SUMAC_LOOP_FINDER as the name of the function that finds them.
 */
#ifndef SUMAC_COMPILED_LOOPS_H
#define SUMAC_COMPILED_LOOPS_H

#include <sumac/compiled/physics.h>

#ifdef SUMAC_LOOP_FINDER

#if defined(__clang__)
#define SUMAC_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define SUMAC_AVX512 target("avx512f,avx512vl,avx512dq,fma"), min_vector_width(512)
#else
#define SUMAC_INDEPENDENT _Pragma("GCC ivdep")
#define SUMAC_AVX512 target("avx512f,avx512vl,avx512dq,fma,prefer-vector-width=512")
#endif

#define SUMAC_LOOP(name, ...)                                                                                \
    __attribute__((__VA_ARGS__)) static void name(int n, int stride, const void *in, void *out,              \
                                                  const int32_t *tags)                                       \
    {                                                                                                        \
        SUMAC_INDEPENDENT                                                                                    \
        for (int i = 0; i < n; i++)                                                                          \
            sumac_point((const sumac_real *)in + i, (sumac_real *)out + i, stride, tags[i]);                 \
    }

SUMAC_LOOP(sumac_loop_baseline, flatten)
#ifdef __x86_64__
SUMAC_LOOP(sumac_loop_avx2, flatten, target("avx2,fma"))
SUMAC_LOOP(sumac_loop_avx512, flatten, SUMAC_AVX512)
#endif

sumac_loop_finder SUMAC_LOOP_FINDER;

sumac_point_loop *SUMAC_LOOP_FINDER(__attribute__((unused)) int isa)
{
#ifdef SUMAC_ONLY_ISA /* so that the compiler drops the other loops */
    isa = SUMAC_ONLY_ISA;
#endif
#ifdef __x86_64__
    if (isa >= SUMAC_ISA_AVX512) return sumac_loop_avx512;
    if (isa >= SUMAC_ISA_AVX2) return sumac_loop_avx2;
#endif
    return sumac_loop_baseline;
}

#endif
#endif
