/* What kernels/cell/ needs on the CPU: a team of one thread, with a cell in each lane of a SIMD register. The
 * build sets REAL and VECTOR_BYTES. */
#pragma once

#include <stdbool.h>
#include <sumac/base.h>
#include <sumac/compiled/physics.h>

typedef REAL real;
typedef real wide __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(real),
    MOST_NODES = SUMAC_MAX_DEGREE + 1
};

#define LANE(number, lane) (((real *)&(number))[lane])
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++)     /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_SYNC()

#define CELL_INLINE static inline __attribute__((always_inline, unused))
#define CELL_FUNCTION static __attribute__((noinline, unused))
/* For loops that are short and mostly of a constant length. Those over a point's row are neither, on the CPU.
 */
#if defined(__clang__) || defined(__SANITIZE_ADDRESS__)
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 10")
#endif
#define UNROLL_ROW

CELL_INLINE wide spread(real number)
{
    return number - (wide){0};
}

CELL_INLINE wide wide_max(wide a, wide b)
{
    const __typeof__(a > b) first = a > b;
    return (wide)((first & (__typeof__(first))a) | (~first & (__typeof__(first))b));
}

CELL_INLINE wide wide_abs(wide a)
{
    return wide_max(a, -a);
}

CELL_INLINE wide reciprocal(wide a)
{
    return 1 / a;
}

/* Colors wait for each other in the loop over them. */
CELL_INLINE void wait_for_previous_launch(void)
{
}

typedef struct {
    sumac_point_loop *loop;
    const int32_t *tags; /* [point][lane] */
} point_physics;

CELL_INLINE void call_physics(const point_physics *physics, int n, int stride, const wide *in, wide *out)
{
    physics->loop(n * LANES, stride * LANES, in, out, physics->tags);
}
