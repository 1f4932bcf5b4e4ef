/* What kernels/cell/ needs on the CPU: a team of one thread, with a cell in each lane of a SIMD register. The
 * build sets REAL and VECTOR_BYTES. */
#pragma once

#include <stdbool.h>
#include <sumac/base.h>
#include <sumac/compiled/physics.h>

typedef REAL real;
typedef real wide __attribute__((vector_size(VECTOR_BYTES)));
typedef __typeof__(((wide){0} < 0)[0]) lane_integer;
typedef lane_integer wide_bits __attribute__((vector_size(VECTOR_BYTES)));

enum {
    LANES = VECTOR_BYTES / sizeof(real),
    MOST_NODES = SUMAC_MAX_DEGREE + 1
};

#define LANE(number, lane) (((real *)&(number))[lane])
#define LANE_BITS(bits, lane) ((bits)[lane])
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_FOR(i, count) for (int i = 0; i < (count); i++)     /* NOLINT(bugprone-macro-parentheses) */
#define TEAM_SYNC()

#define CELL_INLINE static inline __attribute__((always_inline, unused))
#define CELL_FUNCTION static __attribute__((noinline, unused))
/* The build's flags unroll every short loop of a constant length. A pragma would also unroll those whose
 * length is known only at run time, at several times the cost in compilation. */
#define UNROLL
#define UNROLL_ROW

CELL_INLINE wide spread(real number)
{
    return number - (wide){0};
}

CELL_INLINE wide_bits has_bit(wide_bits bits, int bit)
{
    return (bits & (1 << bit)) != 0;
}

/* `first` is the result of a comparison. */
CELL_INLINE wide wide_select(wide_bits first, wide a, wide b)
{
    return (wide)((first & (wide_bits)a) | (~first & (wide_bits)b));
}

CELL_INLINE bool any_lane(wide_bits holds)
{
    lane_integer any = 0;
    EACH_LANE (l) any |= holds[l];
    return any;
}

CELL_INLINE wide wide_max(wide a, wide b)
{
    return wide_select(a > b, a, b);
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
