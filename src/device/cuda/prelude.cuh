// All that device code needs beyond plain C++, threadIdx.x, blockIdx.x, blockDim.x, gridDim.x, __syncthreads,
// __constant__, __forceinline__ and the functions of math.h. The tests' emulator replaces this file alone.
#pragma once

typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;

// Starts the definition of a kernel that takes one struct, `args`. Its registers are limited so that
// `resident` thread blocks of `threads` fit a multiprocessor.
#define KERNEL(name, type, threads, resident)                                                                \
    extern "C" __global__ void __launch_bounds__(threads, resident) name(const __grid_constant__ type args)

#define UNROLL _Pragma("unroll")
#define UNROLL_IF(wanted) DEVICE_PRAGMA(unroll((wanted) ? 64 : 1))
#define DEVICE_PRAGMA(text) _Pragma(#text)

// The thread block's dynamic shared memory, aligned to 16 bytes.
template <class T>
__device__ __forceinline__ T *shared_memory()
{
    extern __shared__ __align__(16) unsigned char block_memory[];
    return reinterpret_cast<T *>(block_memory);
}

// Reads memory that this launch does not write, through the read-only cache.
template <class T>
__device__ __forceinline__ T load_constant(const T *address)
{
    return __ldg(address);
}

// The same for data that is read once, so that it leaves the cache first.
template <class T>
__device__ __forceinline__ T load_once(const T *address)
{
    return __ldcs(address);
}

template <class To, class From>
__device__ __forceinline__ To bit_cast(const From &from)
{
    static_assert(sizeof(To) == sizeof(From), "");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

// clang-format off
template <int BYTES> struct word_of_size;
template <> struct word_of_size<2> { using type = uint16_t; };
template <> struct word_of_size<4> { using type = uint32_t; };
template <> struct word_of_size<8> { using type = unsigned long long; };
template <> struct word_of_size<16> { using type = ulonglong2; };
// clang-format on

// Up to 8 bytes, the unsigned integer that is as large as T.
template <class T>
using bits_of = typename word_of_size<sizeof(T)>::type;

// These two read a small struct in one access. The address must be aligned to its size.
template <class T>
__device__ __forceinline__ T load_constant_as(const void *address)
{
    return bit_cast<T>(__ldg((const bits_of<T> *)address));
}

template <class T>
__device__ __forceinline__ T load_once_as(const void *address)
{
    return bit_cast<T>(__ldcs((const bits_of<T> *)address));
}

// A hint to bring `count` items into the L2 cache. One thread gives it for all.
template <class T>
__device__ __forceinline__ void prefetch_range(const T *address, int count)
{
#if __CUDA_ARCH__ >= 900
    const uint64_t start = ((uint64_t)address + 15) & ~15UL, end = (uint64_t)(address + count) & ~15UL;
    if (end > start)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"((uint32_t)(end - start)));
#endif
}

// Hides from the compiler how a pointer was computed. It then reads through it again, where it would keep
// earlier results in registers, and reaches its neighbours by constant offsets.
template <class T>
__device__ __forceinline__ void forget_origin(const T *&address)
{
    asm volatile("" : "+l"(address));
}

// *address += value, without waiting for the old value. The caller makes sure that the order is fixed.
template <class T>
__device__ __forceinline__ void add_without_waiting(T *address, T value)
{
    atomicAdd(address, value);
}

// These two are atomic on the device, and order no other access.
template <class T>
__device__ __forceinline__ T exchange(T *address, T value)
{
    return atomicExch(address, value);
}

template <class T>
__device__ __forceinline__ void store_relaxed(T *address, T value)
{
    *(volatile T *)address = value;
}

// Gives each thread the numbers of its quad, the four threads whose indices differ in the last two bits. The
// whole warp calls it.
template <class T>
__device__ __forceinline__ void share_in_quad(T own, T all[4])
{
    UNROLL
    for (int k = 0; k < 4; k++) all[k] = __shfl_sync(0xFFFFFFFF, own, k, 4);
}

// C += A B on the tensor cores, by a whole warp, from sm_80 on. Thread t of quad g has A[2g + r][t] in a[r],
// and B[t][g] in b. It has C[2g + r][2t] in even[r], and C[2g + r][2t + 1] in odd[r].
__device__ __forceinline__ void tensor_core_product(const double a[2], double b, double even[2],
                                                    double odd[2])
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(even[0]), "+d"(odd[0]), "+d"(even[1]), "+d"(odd[1])
        : "d"(a[0]), "d"(a[1]), "d"(b));
#elif __CUDA_ARCH__ >= 800
    UNROLL
    for (int r = 0; r < 2; r++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(even[r]), "+d"(odd[r])
            : "d"(a[r]), "d"(b));
#endif
}

// Numbers the thread blocks of a launch from 0, in the order in which they come here. All threads call it,
// once. The last thread block leaves the counter at 0, for the next launch. It takes 16 bytes of shared
// memory.
__device__ __forceinline__ int take_ticket(uint32_t *counter)
{
    __shared__ int ticket;
    if (threadIdx.x == 0) ticket = (int)atomicInc(counter, gridDim.x - 1);
    __syncthreads();
    return ticket;
}

// Adds 1, once all writes that the thread has made, or has seen through a barrier, are visible on the device.
__device__ __forceinline__ void raise_count(uint32_t *count)
{
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(count) : "memory");
}

// What the count guards may be touched only after acquire_count().
__device__ __forceinline__ uint32_t read_count(const uint32_t *count)
{
    uint32_t value;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(count));
    return value;
}

// The same in a loop that waits for it to rise.
__device__ __forceinline__ uint32_t read_count_again(const uint32_t *count)
{
    return read_count(count);
}

// Makes visible to this thread, and after a barrier to its thread block, the writes that were released with a
// count that it has seen rise. A fence would do too, but the compiler then makes every later atomicAdd fetch
// the old value, which costs up to 7% of an apply.
__device__ __forceinline__ void acquire_count(const uint32_t *count)
{
    asm volatile("{ .reg .u32 value; ld.acquire.gpu.global.u32 value, [%0]; }" ::"l"(count) : "memory");
}

// 1 / x to about one unit in the last place, without the branch that a division has for subnormal numbers.
__device__ __forceinline__ double quick_reciprocal(double x)
{
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    const double error = fma(-x, guess, 1.0); // below 2^-19, and the next line cubes it
    return fma(guess, fma(error, error, error), guess);
}

__device__ __forceinline__ float quick_reciprocal(float x)
{
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// Lets the next launch start, if it is a dependent one.
__device__ __forceinline__ void allow_next_launch()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Returns once the launch before this one has ended and its writes are visible.
__device__ __forceinline__ void wait_for_previous_launch()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// NVRTC's math.h takes all floats or all doubles. As in C, any other mix of numbers counts as doubles.
#define MIXED_MATH(name)                                                                                     \
    template <class... T>                                                                                    \
    __device__ __forceinline__ double name(T... x)                                                           \
    {                                                                                                        \
        return name(static_cast<double>(x)...);                                                              \
    }

// clang-format off
MIXED_MATH(acos) MIXED_MATH(acosh) MIXED_MATH(asin) MIXED_MATH(asinh) MIXED_MATH(atan) MIXED_MATH(atan2)
MIXED_MATH(atanh) MIXED_MATH(cbrt) MIXED_MATH(ceil) MIXED_MATH(copysign) MIXED_MATH(cos) MIXED_MATH(cosh)
MIXED_MATH(erf) MIXED_MATH(erfc) MIXED_MATH(exp) MIXED_MATH(exp2) MIXED_MATH(expm1) MIXED_MATH(fabs)
MIXED_MATH(fdim) MIXED_MATH(floor) MIXED_MATH(fma) MIXED_MATH(fmax) MIXED_MATH(fmin) MIXED_MATH(fmod)
MIXED_MATH(hypot) MIXED_MATH(lgamma) MIXED_MATH(log) MIXED_MATH(log10) MIXED_MATH(log1p) MIXED_MATH(log2)
MIXED_MATH(pow) MIXED_MATH(remainder) MIXED_MATH(rint) MIXED_MATH(round) MIXED_MATH(sin) MIXED_MATH(sinh)
MIXED_MATH(sqrt) MIXED_MATH(tan) MIXED_MATH(tanh) MIXED_MATH(tgamma) MIXED_MATH(trunc)
    // clang-format on
