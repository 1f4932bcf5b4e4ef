// The shared steps (see cell_plan.h) for a Kokkos team, with one lane. They are included into a class, since
// that gives them the team and the precision without a change to their text.
#pragma once

#include <sumac/mask.h>

#include "device/kokkos/guard.hpp"
#include "kernels/kokkos/job.h"

#define LANE(number, lane) (number)
#define LANE_BITS(bits, lane) (bits)
#define EACH_LANE(lane) for (int lane = 0; (lane) < LANES; (lane)++)
#define TEAM_FOR(i, count) for (int i = team.team_rank(); (i) < (count); (i) += TEAM_SIZE)
#define TEAM_SYNC() synchronize()
#define TEAM_OF_ONE ON_HOST
#define CELL_INLINE KOKKOS_FORCEINLINE_FUNCTION
#define CELL_FUNCTION KOKKOS_FUNCTION __attribute__((noinline))
#define UNROLL_ROW
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
#define UNROLL_BLOCK
#else
#define UNROLL_BLOCK _Pragma("GCC unroll 10")
#endif

namespace sumac_portable
{

// The bounds leave a thread 128 registers. Without the hint, CUDA would wait for each launch before the next.
using team_policy = Kokkos::TeamPolicy<execution_space, Kokkos::LaunchBounds<4 * TEAM_SIZE, 1>,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
using team_member = team_policy::member_type;

/** One kernel serves many physics, which keeps the compilation short. Each variant has an `id`, a `real`, its
 *  `sizes` for the kernel by lines, and the function `point`. */
template <class... Variants>
struct variant_list {
    template <class Real, class Variant, class Visitor>
    CELL_INLINE static void offer(int id, const Visitor &visitor)
    {
        if constexpr (std::is_same_v<Real, typename Variant::real>)
            if (id == Variant::id) visitor(Variant());
    }

    template <class Real, class Visitor>
    CELL_INLINE static void visit(int id, const Visitor &visitor)
    {
        (offer<Real, Variants>(id, visitor), ...);
    }
};

struct point_physics {
    int variant;
    sumac_point_loop *loop;
    int32_t tag;
};

template <class real, class Variants>
struct cell_steps {
    using simd = real;
    using simd_bits = uint32_t;
    static constexpr int LANES = 1, MOST_NODES = SUMAC_MAX_DEGREE + 1;

    const team_member &team;

    CELL_INLINE void synchronize() const
    {
        if (TEAM_SIZE > 1) team.team_barrier();
    }

    // clang-format off
    CELL_INLINE static simd spread(real number) { return number; }
    CELL_INLINE static simd_bits has_bit(simd_bits bits, int bit) { return bits >> bit & 1; }
    CELL_INLINE static simd simd_select(simd_bits first, simd a, simd b) { return first ? a : b; }
    CELL_INLINE static simd simd_max(simd a, simd b) { return a > b ? a : b; }
    CELL_INLINE static simd simd_abs(simd a) { return a < 0 ? -a : a; }
    CELL_INLINE static simd reciprocal(simd a) { return 1 / a; }
    CELL_INLINE static void wait_for_previous_launch() {}
    // clang-format on

    CELL_FUNCTION static void call_physics(const point_physics *physics, int n, int stride, const simd *in,
                                           simd *out)
    {
        for (int i = 0; i < n; i++) {
            if constexpr (ON_HOST)
                if (physics->loop) {
                    physics->loop(1, stride, in + i, out + i, &physics->tag);
                    continue;
                }
            Variants::template visit<real>(physics->variant, [&](auto variant) {
                variant.point(in + i, out + i, stride, physics->tag);
            });
        }
    }

#include "kernels/general/jobs.h"
#include "kernels/tensor/even_odd.h"
};

} // namespace sumac_portable
