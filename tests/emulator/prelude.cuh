// Stands in for device/cuda/prelude.cuh, and for what NVRTC has built in, under the host's C++ compiler.
#pragma once

#include "emulator/block.h"

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef unsigned long size_t;
typedef long ptrdiff_t;

#define EMULATOR_EXPORT __attribute__((visibility("default")))

extern "C" {
EMULATOR_EXPORT emulator_thread emulator_current;
}

#define threadIdx (emulator_current.thread)
#define blockIdx (emulator_current.block)
#define blockDim (emulator_current.threads)
#define gridDim (emulator_current.blocks)
#define __syncthreads() emulator_current.barrier(__LINE__)
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))

#define KERNEL(name, type, threads, resident) EMULATOR_KERNEL(name, type, threads)
#define EMULATOR_KERNEL(name, type, threads)                                                                 \
    static void emulator_body_##name(const type &args);                                                      \
    static void emulator_run_##name(const void *argument)                                                    \
    {                                                                                                        \
        emulator_body_##name(*static_cast<const type *>(argument));                                          \
    }                                                                                                        \
    extern "C" EMULATOR_EXPORT const emulator_kernel emulator_kernel_##name = {emulator_run_##name,          \
                                                                               sizeof(type), threads};       \
    static void emulator_body_##name(const type &args)

#define UNROLL
#define UNROLL_IF(wanted)

template <class T>
T *shared_memory()
{
    return static_cast<T *>(emulator_current.shared);
}

template <class T>
T load_constant(const T *address)
{
    return *address;
}

template <class T>
T load_once(const T *address)
{
    return *address;
}

template <class To, class From>
To bit_cast(const From &from)
{
    return __builtin_bit_cast(To, from);
}

template <class T>
struct word_as_large {
    using type = uint64_t;
};

template <>
struct word_as_large<float> {
    using type = uint32_t;
};

template <class T>
using bits_of = typename word_as_large<T>::type;

template <class T>
T load_constant_as(const void *address)
{
    if ((uint64_t)address % sizeof(T)) __builtin_trap();
    T value;
    __builtin_memcpy(&value, address, sizeof value);
    return value;
}

template <class T>
T load_once_as(const void *address)
{
    return load_constant_as<T>(address);
}

// Reads both ends, so that a range outside its allocation is a fault.
template <class T>
void prefetch_range(const T *address, int count)
{
    const volatile T *items = address;
    if (count > 0) (void)(items[0] + items[count - 1]);
}

template <class T>
T exchange(T *address, T value)
{
    const T before = *address;
    *address = value;
    return before;
}

template <class T>
void store_relaxed(T *address, T value)
{
    *address = value;
}

// Lets `read` see the numbers of all threads of the warp.
template <class T, class F>
void share_in_warp(T own, const F &read)
{
    static T shared[EMULATOR_WARP];
    shared[threadIdx.x % EMULATOR_WARP] = own;
    emulator_current.barrier(EMULATOR_WARP_BARRIER);
    read(shared, threadIdx.x % EMULATOR_WARP / 4 * 4);
    emulator_current.barrier(EMULATOR_WARP_BARRIER);
}

template <class T>
void share_in_quad(T own, T all[4])
{
    share_in_warp(own, [&](const T *warp, unsigned quad) {
        for (int k = 0; k < 4; k++) all[k] = warp[quad + k];
    });
}

inline void tensor_core_product(const double a[2], double b, double even[2], double odd[2])
{
    struct operands {
        double a[2], b;
    };
    share_in_warp(operands{{a[0], a[1]}, b}, [&](const operands *warp, unsigned quad) {
        const operands *columns = warp + threadIdx.x % 4 * 8;
        for (int r = 0; r < 2; r++)
            for (int k = 0; k < 4; k++) {
                even[r] = __builtin_fma(warp[quad + k].a[r], columns[k].b, even[r]);
                odd[r] = __builtin_fma(warp[quad + k].a[r], columns[4 + k].b, odd[r]);
            }
    });
}

template <class T>
void forget_origin(const T *&)
{
}

template <class T>
void add_without_waiting(T *address, T value)
{
    *address += value;
}

inline int take_ticket(uint32_t *counter)
{
    static int ticket;
    if (threadIdx.x == 0) {
        ticket = (int)*counter;
        *counter = *counter >= gridDim.x - 1 ? 0 : *counter + 1;
    }
    __syncthreads();
    return ticket;
}

inline void raise_count(uint32_t *count)
{
    ++*count;
}

inline uint32_t read_count(const uint32_t *count)
{
    return *count;
}

// All earlier blocks have ended, so a loop that waits would never end.
inline uint32_t read_count_again(const uint32_t *)
{
    __builtin_trap();
}

inline void acquire_count(const uint32_t *)
{
}

template <class T>
T quick_reciprocal(T x)
{
    return 1 / x;
}

inline void allow_next_launch()
{
}

inline void wait_for_previous_launch()
{
    emulator_current.waited = 1;
}

// math.h without the cost of parsing it. As in C++, the result is a float only if all arguments are.
template <class T>
constexpr bool emulator_is_float = false;
template <>
constexpr bool emulator_is_float<float> = true;

#define EMULATOR_MATH(name)                                                                                  \
    template <class... T>                                                                                    \
    float name##f(T... x)                                                                                    \
    {                                                                                                        \
        return __builtin_##name##f(x...);                                                                    \
    }                                                                                                        \
    template <class... T>                                                                                    \
    auto name(T... x)                                                                                        \
    {                                                                                                        \
        if constexpr ((emulator_is_float<T> && ...))                                                         \
            return __builtin_##name##f(x...);                                                                \
        else                                                                                                 \
            return __builtin_##name(x...);                                                                   \
    }

#define EMULATOR_CLASSIFY(name)                                                                              \
    inline bool name(double x)                                                                               \
    {                                                                                                        \
        return __builtin_##name(x);                                                                          \
    }

// clang-format off
EMULATOR_MATH(acos) EMULATOR_MATH(acosh) EMULATOR_MATH(asin) EMULATOR_MATH(asinh) EMULATOR_MATH(atan)
EMULATOR_MATH(atan2) EMULATOR_MATH(atanh) EMULATOR_MATH(cbrt) EMULATOR_MATH(ceil) EMULATOR_MATH(copysign)
EMULATOR_MATH(cos) EMULATOR_MATH(cosh) EMULATOR_MATH(erf) EMULATOR_MATH(erfc) EMULATOR_MATH(exp)
EMULATOR_MATH(exp2) EMULATOR_MATH(expm1) EMULATOR_MATH(fabs) EMULATOR_MATH(fdim) EMULATOR_MATH(floor)
EMULATOR_MATH(fma) EMULATOR_MATH(fmax) EMULATOR_MATH(fmin) EMULATOR_MATH(fmod) EMULATOR_MATH(hypot)
EMULATOR_MATH(ldexp) EMULATOR_MATH(lgamma) EMULATOR_MATH(log) EMULATOR_MATH(log10) EMULATOR_MATH(log1p)
EMULATOR_MATH(log2) EMULATOR_MATH(nextafter) EMULATOR_MATH(pow) EMULATOR_MATH(remainder) EMULATOR_MATH(rint)
EMULATOR_MATH(round) EMULATOR_MATH(sin) EMULATOR_MATH(sinh) EMULATOR_MATH(sqrt) EMULATOR_MATH(tan)
EMULATOR_MATH(tanh) EMULATOR_MATH(tgamma) EMULATOR_MATH(trunc)
EMULATOR_CLASSIFY(isfinite) EMULATOR_CLASSIFY(isinf) EMULATOR_CLASSIFY(isnan) EMULATOR_CLASSIFY(signbit)
    // clang-format on
