/** @file
 * What the files that sumac-physics writes share with the library. Programs need not include it.
 */
#ifndef SUMAC_COMPILED_PHYSICS_H
#define SUMAC_COMPILED_PHYSICS_H

#include <stddef.h>
#include <stdint.h>

/** Runs a physics at n points. Number k of point i is in[k * stride + i], and likewise in `out`. */
typedef void sumac_point_loop(int n, int stride, const void *in, void *out, const int32_t *tags);

typedef enum {
    SUMAC_ISA_BASELINE = 0,
    SUMAC_ISA_AVX2 = 1,
    SUMAC_ISA_AVX512 = 2
} sumac_isa;

/** Gives the loop for an instruction set, or for the next lesser one that it has. */
typedef sumac_point_loop *sumac_loop_finder(int isa);

struct sumac_physics {
    size_t size;
    const char *file; /**< for messages */
    const char *text;
    sumac_loop_finder *loops[2][2]; /**< [dim - 2][precision]; NULL if not compiled */
};

#endif
