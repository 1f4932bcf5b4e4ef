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
// `resident` blocks of `threads` fit a multiprocessor.
#define KERNEL(name, type, threads, resident)                                                                \
    extern "C" __global__ void __launch_bounds__(threads, resident) name(const __grid_constant__ type args)

#define UNROLL _Pragma("unroll")

// The block's dynamic shared memory, aligned to 16 bytes.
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

// *address += value, without waiting for the old value. The caller makes sure that the order is fixed.
template <class T>
__device__ __forceinline__ void add_without_waiting(T *address, T value)
{
    atomicAdd(address, value);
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
