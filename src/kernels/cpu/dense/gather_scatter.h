/* The gather and scatter of the tuned kernel for a dense basis.
 *
 * An unknown lies in many more tetrahedra than hexahedra, and on an unstructured mesh the fixed ones follow
 * no pattern. The branch that skips them in cpu/gather_scatter.h then costs about a third of an apply
 * at degree 2. So here SIMD arithmetic first turns the encoded DoFs into addresses, which lead elsewhere for
 * what is not in the vector. On tensor cells that is about a tenth slower than the branch. */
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

/* A sum is added to `old` and stored at `to`. */
typedef struct {
    address_row old, to;
} sum_addresses;

/* The scratch space for the addresses of a batch. */
typedef struct {
    address_row *entries; /* [plan->largest], for the component that is being gathered */
    sum_addresses *sums;  /* [plan->n_rows] */
    real discarded;       /* takes the sums that belong to no entry of y */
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

CELL_INLINE void dense_gather(const cell_source *source, const uint32_t *dofs, ptrdiff_t n_dofs,
                              address_row *from, simd *to)
{
    const real *data = source->data;
    const uint32_t length = source->n_free;
    for (ptrdiff_t i = 0; i < n_dofs; i++)
        for (int g = 0; g < ROW_GROUPS; g++, dofs += GROUP_LANES) {
            const address_group index = widen_group(dofs) & ~DOF_FIRST_WRITE;
            from[i].groups[g] = address_or(index, length, address_in(data, index), &absent_entry);
        }
    for (ptrdiff_t i = 0; i < n_dofs; i++) {
        simd entries = {0};
        EACH_LANE (l) LANE(entries, l) = *from[i].at[l];
        to[i] = entries;
    }
}

/* Of all components, one after another. The stored values of fixed unknowns need a branch after all, and the
 * lines of other vectors than x and y are not known ahead. */
CELL_INLINE void gather_components(const cell_view *cell, const dof_addresses *addresses, simd *to)
{
    const cell_plan *plan = cell->plan;
    for (const plan_component *in = plan->in; in < plan->in + plan->n_in; to += in++->n_dofs) {
        const cell_source *source = &cell->args->sources[in->source];
        if (in->source == SOURCE_X && has_dofs_of_y(plan, in) && !source->n_fixed)
            dense_gather(source, component_dofs(cell, in), in->n_dofs, addresses->entries, to);
        else
            gather(source, component_dofs(cell, in), next_dofs(cell), in->n_dofs, to);
    }
}

/* This comes before the arithmetic, so that the scatter's loads need not wait to learn where its stores go.
 */
CELL_INLINE void find_sum_addresses(const cell_view *cell, dof_addresses *addresses)
{
    const cell_plan *plan = cell->plan;
    const real *y = cell->args->y;
    /* The bit of a first write, if it is kept, puts the index outside y. */
    const uint32_t length = cell->args->y_length, old_bits = cell->args->beta == 0 ? ~0U : ~DOF_FIRST_WRITE;
    sum_addresses *sum = addresses->sums;
    for (const plan_component *out = plan->out; out < plan->out + plan->n_out; out++) {
        const uint32_t *dofs = component_dofs(cell, out);
        for (const sum_addresses *end = sum + out->n_dofs; sum < end; sum++)
            for (int g = 0; g < ROW_GROUPS; g++, dofs += GROUP_LANES) {
                const address_group encoded = widen_group(dofs), index = encoded & ~DOF_FIRST_WRITE;
                const address_group address = address_in(y, index);
                sum->old.groups[g] = address_or(encoded & old_bits, length, address, &absent_entry);
                sum->to.groups[g] = address_or(index, length, address, &addresses->discarded);
            }
    }
}

CELL_INLINE void scatter_sums(const cell_view *cell, const sum_addresses *addresses, const simd *sums)
{
    const real alpha = (real)cell->args->alpha;
    for (const simd *end = sums + cell->plan->n_rows; sums < end; sums++, addresses++)
        EACH_LANE (l) *addresses->to.at[l] = *addresses->old.at[l] + alpha * LANE(*sums, l);
}
