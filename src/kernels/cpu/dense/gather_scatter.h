/* The gather and scatter of the tuned kernel for a dense basis.
 *
 * An unknown lies in many more tetrahedra than hexahedra, and on an unstructured mesh the fixed ones follow
 * no pattern. The branch that skips them in cpu/gather_scatter.h then costs about a third of an apply
 * at degree 2. So here SIMD arithmetic first turns the encoded DoFs into addresses, which lead elsewhere for
 * what is not in the vector. On tensor cells that is about a tenth slower than the branch. */
#pragma once

#include "kernels/cpu/gather_scatter.h"

enum {
    CHUNK_DOFS = 16, /* whose addresses are found at a time */
    GROUP_LANES = VECTOR_BYTES / sizeof(uint64_t)
};

typedef uint32_t dof_group __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4), may_alias));
typedef uint64_t address_group __attribute__((vector_size(VECTOR_BYTES)));

typedef union {
    address_group groups[CHUNK_DOFS * LANES / GROUP_LANES];
    uint64_t at[CHUNK_DOFS][LANES];
} dof_addresses;

CELL_INLINE address_group widen_group(const uint32_t *dofs, int group)
{
    return __builtin_convertvector(((const dof_group *)dofs)[group], address_group);
}

/* Of the entries of `vector` where the index is below `length`, and elsewhere of `other`. */
CELL_INLINE address_group addresses_of(address_group index, uint64_t length, const real *vector,
                                       const real *other)
{
    const uint64_t base = (uintptr_t)other, offset = (uintptr_t)vector - base;
    const address_group inside = -((index - length) >> 63);
    return base + (inside & (offset + sizeof(real) * index));
}

CELL_INLINE real *entry_at(const dof_addresses *addresses, int local, int lane)
{
    return (real *)(uintptr_t)addresses->at[local][lane]; /* NOLINT(performance-no-int-to-ptr) */
}

/* The empty statement keeps the compiler from spending a register on each lane's offset. */
CELL_INLINE void prefetch_lanes(const uint32_t *dofs, const real *vector, const real *another)
{
    __asm__("" : "+r"(dofs));
    EACH_LANE (l) {
        prefetch_entry(vector, dofs[l]);
        prefetch_entry(another, dofs[l]);
    }
}

/* It prefetches `y` at the same DoFs, which may be the source again. */
CELL_FUNCTION void dense_gather(const cell_source *source, const real *y, const uint32_t *dofs,
                                ptrdiff_t next, int n_dofs, simd *to)
{
    static const real zero = 0;
    const real *data = source->data;
    const uint32_t length = source->n_free;
    dof_addresses from;
    for (int first = 0; first < n_dofs; first += CHUNK_DOFS) {
        const int n = n_dofs - first < CHUNK_DOFS ? n_dofs - first : CHUNK_DOFS;
        for (int g = 0; g < n * LANES / GROUP_LANES; g++)
            from.groups[g] =
                addresses_of(widen_group(dofs + first * LANES, g) & ~DOF_FIRST_WRITE, length, data, &zero);
        for (int i = 0; i < n; i++) {
            prefetch(dofs + (first + i) * LANES + 2 * next);
            prefetch_lanes(dofs + (first + i) * LANES + next, data, y);
            EACH_LANE (l) LANE(to[first + i], l) = *entry_at(&from, i, l);
        }
    }
}

CELL_FUNCTION void dense_scatter(const cell_arguments *args, const uint32_t *dofs, ptrdiff_t next, int n_dofs,
                                 const simd *from)
{
    static const real zero = 0;
    const real alpha = (real)args->alpha, *y = args->y;
    /* The bit of a first write, if it is kept, puts the index outside y. */
    const uint32_t length = args->y_length, old_bits = args->beta == 0 ? ~0U : ~DOF_FIRST_WRITE;
    real discarded = 0;
    dof_addresses old, to;
    for (int first = 0; first < n_dofs; first += CHUNK_DOFS) {
        const int n = n_dofs - first < CHUNK_DOFS ? n_dofs - first : CHUNK_DOFS;
        for (int g = 0; g < n * LANES / GROUP_LANES; g++) {
            const address_group encoded = widen_group(dofs + first * LANES, g);
            old.groups[g] = addresses_of(encoded & old_bits, length, y, &zero);
            to.groups[g] = addresses_of(encoded & ~DOF_FIRST_WRITE, length, y, &discarded);
        }
        for (int i = 0; i < n; i++) {
            if (next) prefetch_lanes(dofs + (first + i) * LANES + next, y, y);
            EACH_LANE (l) *entry_at(&to, i, l) = *entry_at(&old, i, l) + alpha * LANE(from[first + i], l);
        }
    }
}

/* Whether the components that come from x have the DoFs of those that go to y. */
CELL_INLINE bool reads_what_it_writes(const cell_plan *plan)
{
    return plan->n_active && plan->n_out && plan->in->map_offset == plan->out->map_offset;
}

/* Of all components, one after another. The stored values of fixed unknowns need a branch after all. */
CELL_INLINE void gather_components(const cell_view *cell, simd *to)
{
    const cell_plan *plan = cell->plan;
    for (const plan_component *in = plan->in; in < plan->in + plan->n_in; to += in++->n_dofs) {
        const cell_source *source = &cell->args->sources[in->source];
        const real *y = in->source == SOURCE_X && reads_what_it_writes(plan) ? cell->args->y : source->data;
        if (source->n_fixed)
            gather(source, component_dofs(cell, in), next_dofs(cell), in->n_dofs, to);
        else
            dense_gather(source, y, component_dofs(cell, in), next_dofs(cell), in->n_dofs, to);
    }
}

CELL_INLINE void scatter_sums(const cell_view *cell, const simd *sums)
{
    const cell_plan *plan = cell->plan;
    const bool prefetched = reads_what_it_writes(plan) && !cell->args->sources[SOURCE_X].n_fixed;
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; sums += out++->n_dofs)
        dense_scatter(cell->args, component_dofs(cell, out), prefetched ? 0 : next_dofs(cell), out->n_dofs,
                      sums);
}
