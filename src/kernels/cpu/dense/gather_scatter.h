/* The gather and scatter of the tuned kernel for a dense basis.
 *
 * An unknown lies in many more tetrahedra than hexahedra, and on an unstructured mesh the fixed ones follow
 * no pattern. The branch that skips them in cpu/gather_scatter.h then costs about a third of an apply
 * at degree 2. So here SIMD arithmetic first turns the encoded DoFs into addresses, which lead elsewhere for
 * what is not in the vector. On tensor cells that is about a tenth slower than the branch.
 *
 * Nothing here prefetches x or y; see look_ahead.h. */
#pragma once

#include "kernels/cpu/dense/look_ahead.h"

enum {
    GROUP_LANES = VECTOR_BYTES / sizeof(uint64_t),
    ROW_GROUPS = LANES / GROUP_LANES
};

typedef int64_t address_group __attribute__((vector_size(VECTOR_BYTES)));

/* Of one local index, in all lanes. */
typedef union {
    address_group groups[ROW_GROUPS];
    real *at[LANES];
} address_row;

/* For one row of the cells' matrices. Its sum is added to `old` and stored at `y`. */
typedef struct {
    address_row x, old, y;
} dof_addresses;

static const real absent_entry = 0;

/* GCC 12 makes five instructions of __builtin_convertvector. */
CELL_INLINE address_group widen_group(const uint32_t *dofs)
{
#if VECTOR_BYTES == 64
    return (address_group)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const void *)dofs));
#elif VECTOR_BYTES == 32
    return (address_group)_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)dofs));
#else
    return (address_group){dofs[0], dofs[1]};
#endif
}

/* `address` where the index is below `length`, and elsewhere `other`. SSE2 cannot compare 64 bits. */
CELL_INLINE address_group address_or(address_group index, int64_t length, address_group address,
                                     const real *other)
{
    const address_group inside = VECTOR_BYTES > 16 ? index < length : (index - length) >> 63;
    return (inside & address) | (~inside & (intptr_t)other);
}

CELL_INLINE address_group address_in(const real *vector, address_group index)
{
    return (intptr_t)vector + index * (int)sizeof(real);
}

/* Of all components that go to y. `discarded` will take the sums that belong to no entry. Coming before the
 * arithmetic, this spares the scatter's loads the wait to learn where its stores go. */
CELL_INLINE void find_addresses(const cell_view *cell, const real *discarded, dof_addresses *row)
{
    const cell_plan *plan = cell->plan;
    const real *x = cell->args->sources[SOURCE_X].data, *y = cell->args->y;
    const uint32_t n_free = cell->args->sources[SOURCE_X].n_free, length = cell->args->y_length;
    /* The bit of a first write, if it is kept, puts the index outside y. */
    const uint32_t old_bits = cell->args->beta == 0 ? ~0U : ~DOF_FIRST_WRITE;
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; out++) {
        const uint32_t *dofs = component_dofs(cell, out);
        for (const dof_addresses *end = row + out->n_dofs; row < end; row++)
            for (int g = 0; g < ROW_GROUPS; g++, dofs += GROUP_LANES) {
                const address_group encoded = widen_group(dofs), index = encoded & ~DOF_FIRST_WRITE;
                row->x.groups[g] = address_or(index, n_free, address_in(x, index), &absent_entry);
                row->old.groups[g] =
                    address_or(encoded & old_bits, length, address_in(y, index), &absent_entry);
                row->y.groups[g] = address_or(index, length, address_in(y, index), discarded);
            }
    }
}

/* Of all components, one after another. Other vectors than x, and the stored values of fixed unknowns, take
 * the branch after all. */
CELL_INLINE void gather_components(const cell_view *cell, const dof_addresses *from, simd *to)
{
    const cell_plan *plan = cell->plan;
    const bool by_address = reads_what_it_writes(plan) && !cell->args->sources[SOURCE_X].n_fixed;
    for (const simd *end = to + (by_address ? plan->n_columns : 0); to < end; to++, from++) {
        simd entries = {0};
        EACH_LANE (l) LANE(entries, l) = *from->x.at[l];
        *to = entries;
    }
    for (const plan_component *in = plan->in + (by_address ? plan->n_active : 0); in < plan->in + plan->n_in;
         to += in++->n_dofs)
        gather(&cell->args->sources[in->source], component_dofs(cell, in), next_dofs(cell), in->n_dofs, to);
}

CELL_INLINE void scatter_sums(const cell_view *cell, const dof_addresses *to, const simd *sums)
{
    const real alpha = (real)cell->args->alpha;
    for (const simd *end = sums + cell->plan->n_rows; sums < end; sums++, to++)
        EACH_LANE (l) *to->y.at[l] = *to->old.at[l] + alpha * LANE(*sums, l);
}
