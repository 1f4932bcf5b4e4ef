/* What the shared steps (see cell_plan.h) need on the CPU: a team of one thread, with a cell in each lane of
 * a SIMD register. The build sets REAL and VECTOR_BYTES. */
#pragma once

#ifdef __AVX2__
#include <immintrin.h>
#endif
#include <stdbool.h>
#include <sumac/base.h>
#include <sumac/compiled/physics.h>

typedef REAL real;
typedef real simd __attribute__((vector_size(VECTOR_BYTES)));
typedef __typeof__(((simd){0} < 0)[0]) lane_integer;
typedef lane_integer simd_bits __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(real),
    MOST_NODES = SUMAC_MAX_DEGREE + 1
};

#define LANE(number, lane) (((real *)&(number))[lane])
#define LANE_BITS(bits, lane) ((bits)[lane])
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++)     /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_SYNC()
#define TEAM_OF_ONE true

#define CELL_INLINE static inline __attribute__((always_inline, unused))
#define CELL_FUNCTION static __attribute__((noinline, unused))
/* The build's flags unroll every short loop of a constant length. A pragma would also unroll those whose
 * length is known only at run time, at several times the cost in compilation. */
#define UNROLL
#define UNROLL_ROW
#define UNROLL_BLOCK

CELL_INLINE simd spread(real number)
{
    return number - (simd){0};
}

CELL_INLINE simd_bits has_bit(simd_bits bits, int bit)
{
    return (bits & (1 << bit)) != 0;
}

/* `first` is the result of a comparison. */
CELL_INLINE simd simd_select(simd_bits first, simd a, simd b)
{
    return (simd)((first & (simd_bits)a) | (~first & (simd_bits)b));
}

CELL_INLINE bool any_lane(simd_bits holds)
{
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)holds, (__m512i)holds);
#else
    lane_integer any = 0;
    EACH_LANE (l) any |= holds[l];
    return any;
#endif
}

CELL_INLINE simd simd_max(simd a, simd b)
{
    return simd_select(a > b, a, b);
}

CELL_INLINE simd simd_abs(simd a)
{
    return simd_max(a, -a);
}

CELL_INLINE simd reciprocal(simd a)
{
    return 1 / a;
}

/* Only launches on a GPU overlap. */
CELL_INLINE void wait_for_previous_launch(void)
{
}

typedef struct {
    sumac_point_loop *loop;
    const int32_t *tags; /* [point][lane] */
} point_physics;

CELL_INLINE void call_physics(const point_physics *physics, int n, int stride, const simd *in, simd *out)
{
    physics->loop(n * LANES, stride * LANES, in, out, physics->tags);
}
