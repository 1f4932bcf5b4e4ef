// How the threads of a dense kernel share a batch of cells.
//
// At low degrees a thread has a whole cell. At higher ones a warp has the batch, and each quad, a group of
// four threads, has two cells. Thread t of a quad then holds the DoFs and the points whose numbers are t
// modulo 4, which is how the tensor cores spread their matrices.
#pragma once

#include "kernels/cuda/constants.cuh"

constexpr int CELL_THREADS = CONFIG.dense.cell_threads, OWN_CELLS = CELL_THREADS == 1 ? 1 : 2;
constexpr int BATCH_THREADS = CELLS / OWN_CELLS * CELL_THREADS;
constexpr int N_INSTANCES = PLAN.instances, N_ROWS = PLAN.n_rows * N_INSTANCES;

// The most that one of a cell's threads has of `count` DoFs or points.
CELL_INLINE constexpr int own_count(int count)
{
    return (count + CELL_THREADS - 1) / CELL_THREADS;
}

// The number of the thread's k-th DoF or point.
CELL_INLINE int own_number(int k)
{
    return k * CELL_THREADS + (int)(threadIdx.x % CELL_THREADS);
}

// Whether that is below `count`. The compiler knows this for all k but the last.
CELL_INLINE bool owns(int k, int count)
{
    return (k + 1) * CELL_THREADS <= count || own_number(k) < count;
}

// One number for each of the thread's cells.
template <class T>
struct alignas(sizeof(T) * OWN_CELLS) by_cell {
    T of[OWN_CELLS];
};

// The entries of the thread's cells from some entry on, in records that are interleaved by batch.
template <class T>
struct own_entries {
    const T *start;

    __device__ __forceinline__ own_entries(const T *records, int entry) : start(records + entry * CELLS)
    {
        forget_origin(start); // or else each access computes its whole address
    }

    __device__ __forceinline__ by_cell<T> read(int k) const
    {
        return load_constant_as<by_cell<T>>(start + k * CELLS);
    }

    __device__ __forceinline__ by_cell<T> read_once(int k) const
    {
        return load_once_as<by_cell<T>>(start + k * CELLS);
    }
};

// The thread's cells, and the instance of the physics that it applies to them.
struct own_cells {
    int batch, first; // the second counts within the batch
    int instance;

    __device__ __forceinline__ int position(int cell) const
    {
        return batch * CELLS + first + cell;
    }

    // Where the DoFs of a component that the loop writes are in the patch's buffer.
    template <class C>
    __device__ __forceinline__ own_entries<uint16_t> places(const cell_arguments &args, C c) const
    {
        const int64_t entry = (int64_t)batch * N_ROWS + c.map_offset + instance * c.instance_step;
        return {args.arrays.patches.places + entry * CELLS + first, own_number(0)};
    }

    // A cell's encoded DoFs of a component.
    template <class C>
    __device__ __forceinline__ const uint32_t *dofs(const cell_arguments &args, C c, int cell) const
    {
        return args.arrays.map + (int64_t)position(cell) * MAP_SIZE + c.map_offset +
               instance * c.instance_step;
    }
};

// The thread block's patch.
struct own_patch {
    int first_batch, n_batches, n_targets;
    int64_t first_target;

    __device__ __forceinline__ own_patch(const cell_arguments &args)
    {
        const patch_arrays &lists = args.arrays.patches;
        first_batch = (int)blockIdx.x * lists.patch_batches;
        n_batches = args.n_batches - first_batch;
        if (n_batches > lists.patch_batches) n_batches = lists.patch_batches;
        first_target = load_constant(lists.first_target + blockIdx.x);
        n_targets = (int)(load_constant(lists.first_target + blockIdx.x + 1) - first_target);
    }

    // Shares out the batches, each with all instances and `pieces` of work, and calls visit(cells, piece).
    template <class F>
    __device__ __forceinline__ void each_batch(int pieces, const F &visit) const
    {
        const int first = (int)(threadIdx.x % BATCH_THREADS / CELL_THREADS) * OWN_CELLS;
        UNROLL_IF(false)
        for (unsigned k = threadIdx.x / BATCH_THREADS; k < n_batches * N_INSTANCES * pieces;
             k += THREADS / BATCH_THREADS)
            visit(own_cells{first_batch + (int)(k / pieces / N_INSTANCES), first,
                            (int)(k / pieces % N_INSTANCES)},
                  (int)(k % pieces));
    }
};
