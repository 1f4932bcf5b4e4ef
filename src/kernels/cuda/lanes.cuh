// What the shared steps of kernels/ need on a GPU: one lane, and a thread block as the team. `real` is
// defined before this.
#pragma once

#include "kernels/arguments.h"
#include "kernels/cuda/config.h"

typedef real simd;

constexpr int LANES = 1;
constexpr int MOST_NODES = 16;

#define LANE(number, lane) (number)
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define TEAM_FOR(i, count) for (int i = threadIdx.x; i < (count); i += blockDim.x)
#define TEAM_SYNC() __syncthreads()
#define TEAM_OF_ONE false
#define UNROLL_BLOCK

#define CELL_INLINE static __device__ __forceinline__
#define CELL_FUNCTION static __device__ __noinline__

CELL_INLINE simd spread(real number)
{
    return number;
}

typedef uint32_t simd_bits;
#define LANE_BITS(bits, lane) (bits)

CELL_INLINE simd_bits has_bit(simd_bits bits, int bit)
{
    return bits >> bit & 1;
}

CELL_INLINE simd simd_select(simd_bits first, simd a, simd b)
{
    return first ? a : b;
}

CELL_INLINE simd simd_max(simd a, simd b)
{
    return a > b ? a : b;
}

CELL_INLINE simd simd_abs(simd a)
{
    return fabs(a);
}

CELL_INLINE simd reciprocal(simd a)
{
    return quick_reciprocal(a);
}

struct point_physics {
    int32_t tag;
};

CELL_INLINE void call_physics(const point_physics *physics, int n, int stride, const simd *in, simd *out)
{
    for (int i = 0; i < n; i++) sumac_point(in + i, out + i, stride, physics->tag);
}
