// The gather and the scatter of a patch, for cells of any shape. They read and write each of the patch's
// unknowns once, in the order of memory, through a buffer in shared memory. kernels/layout.h has the lists.
#pragma once

#include "kernels/cuda/vectors.cuh"

// The entries of a row that a thread takes at a time. A vertex of a lattice has 8.
constexpr int ROW_STEP = PAIRED ? PATCH_ROW_STEP : 8;

// The next COUNT unknowns of each thread, with their rows in the buffer.
template <int COUNT>
struct patch_targets {
    uint32_t dofs[COUNT];
    int starts[COUNT], counts[COUNT];
    real values[COUNT];

    __device__ __forceinline__ patch_targets(const uint64_t *targets, int count)
    {
        targets += threadIdx.x;
        if (PAIRED) forget_origin(targets);
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            const bool exists = k * THREADS < count - (int)threadIdx.x;
            const uint64_t target = exists ? load_constant(targets + k * THREADS) : DOF_PADDING;
            dofs[k] = PATCH_DOF(target);
            starts[k] = PATCH_START(target);
            counts[k] = PATCH_COUNT(target);
        }
    }

    // Calls visit(value, entry) for the entries of each row, in their order.
    template <class F>
    __device__ __forceinline__ void each_entry(const F &visit)
    {
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            real *row = shared_memory<real>() + starts[k];
            const auto step = [&](int done) {
                UNROLL
                for (int j = 0; j < ROW_STEP; j++)
                    if (done + j < counts[k]) visit(values[k], row[done + j]);
            };
            step(0);
            UNROLL_IF(false)
            for (int done = ROW_STEP; done < counts[k]; done += ROW_STEP) step(done);
        }
    }
};

// From x to the buffer. A thread takes AT_ONCE unknowns at a time, which should be enough for most patches.
template <int AT_ONCE>
CELL_INLINE void gather_patch(const cell_arguments &args, const uint64_t *targets, int count)
{
    UNROLL_IF(false)
    for (int done = 0; done < count; done += AT_ONCE * THREADS) {
        patch_targets<AT_ONCE> own(targets + done, count - done);
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) own.values[k] = read_free(args.sources[SOURCE_X], own.dofs[k]);
        read_fixed<AT_ONCE>(args.sources[SOURCE_X], own.dofs, own.values);
        own.each_entry([](real value, real &entry) { entry = value; });
    }
}

// Sums each row of the buffer, and adds it to y. The barrier for the buffer's writers is here.
template <int AT_ONCE>
CELL_INLINE void scatter_patch(const cell_arguments &args, const write_order &order, const uint64_t *targets,
                               int count)
{
    UNROLL_IF(false)
    for (int done = 0; done < count; done += AT_ONCE * THREADS) {
        patch_targets<AT_ONCE> own(targets + done, count - done);
        if (done == 0) __syncthreads();
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) own.values[k] = 0;
        own.each_entry([](real &sum, const real &entry) { sum += entry; });
        scatter_add(args, order, [&](auto visit) {
            UNROLL
            for (int k = 0; k < AT_ONCE; k++) visit(own.dofs[k], own.values[k]);
        });
    }
    order.release();
}
