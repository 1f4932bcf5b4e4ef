// The scatter of a patch whose shared unknowns are summed in pairs. kernels/layout.h describes the slots.
#pragma once

#include "kernels/cuda/patch_buffer.cuh"

// A slot holds the complement of a number's bits, or 0 if it is empty. The one NaN whose complement is 0 is
// stored as another.
using slot_bits = bits_of<real>;

CELL_INLINE slot_bits to_slot(real number)
{
    const slot_bits bits = ~bit_cast<slot_bits>(number);
    return bits ? bits : 1;
}

// Takes each sum along its chain of slots. Where a sum is the first of a pair to arrive it stays, and its DoF
// becomes DOF_PADDING. The others are complete on return.
template <int COUNT>
CELL_INLINE void join_sums(const patch_arrays &lists, uint32_t *slots, uint32_t *dofs, real *sums)
{
    slot_bits *contents = (slot_bits *)lists.slots;
    for (bool goes_on = true; goes_on;) {
        slot_bits found[COUNT];
        uint32_t ends[COUNT];
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            if (slots[k] == NO_SLOT) continue;
            found[k] = exchange(contents + slots[k], to_slot(sums[k]));
            ends[k] = load_constant(lists.last_slots + slots[k] / 32);
        }
        goes_on = false;
        UNROLL
        for (int k = 0; k < COUNT; k++) {
            if (slots[k] == NO_SLOT) continue;
            if (found[k]) {
                store_relaxed(contents + slots[k], (slot_bits)0);
                sums[k] += bit_cast<real>(~found[k]);
            } else {
                dofs[k] = DOF_PADDING;
            }
            slots[k] = !found[k] || ends[k] >> slots[k] % 32 & 1 ? NO_SLOT : slots[k] + 1;
            goes_on |= slots[k] != NO_SLOT;
        }
    }
}

// Sums each row of the buffer, and adds it to y. The barrier for the buffer's writers is here.
template <int AT_ONCE>
CELL_INLINE void scatter_paired(const cell_arguments &args, int64_t first_target, int count)
{
    const patch_arrays &lists = args.arrays.patches;
    UNROLL_IF(false)
    for (int done = 0; done < count; done += AT_ONCE * THREADS) {
        patch_targets<AT_ONCE> own(lists.targets + first_target + done, count - done);
        const uint32_t *first_slots = lists.first_slots + first_target + done + threadIdx.x;
        forget_origin(first_slots);
        uint32_t slots[AT_ONCE];
        UNROLL
        for (int k = 0; k < AT_ONCE; k++) {
            slots[k] = k * THREADS < count - done - (int)threadIdx.x ? load_once(first_slots + k * THREADS)
                                                                     : NO_SLOT;
            own.values[k] = 0;
        }
        if (done == 0) __syncthreads();
        own.each_entry([](real &sum, const real &entry) { sum += entry; });
        join_sums<AT_ONCE>(lists, slots, own.dofs, own.values);
        add_to_entries<AT_ONCE>(args, own.dofs, own.values);
    }
}
