/* Union-find. Each member starts as its own parent, and the root of a set is its least member. */
#pragma once

#include "core/memory.h"

/** `parents` is the caller's to free. */
static inline sumac_status disjoint_sets_create(sumac_index count, sumac_index **parents)
{
    const sumac_status status = ALLOCATE(*parents, count);
    for (sumac_index member = 0; !status && member < count; member++) (*parents)[member] = member;
    return status;
}

static inline sumac_index disjoint_sets_find(sumac_index *parents, sumac_index member)
{
    for (; parents[member] != member; member = parents[member]) parents[member] = parents[parents[member]];
    return member;
}

static inline void disjoint_sets_join(sumac_index *parents, sumac_index a, sumac_index b)
{
    a = disjoint_sets_find(parents, a);
    b = disjoint_sets_find(parents, b);
    parents[a > b ? a : b] = a > b ? b : a;
}

/** Replaces each parent by the number of the member's set, in the order of the roots. Returns how many. */
static inline sumac_index disjoint_sets_number(sumac_index *parents, sumac_index count)
{
    sumac_index n_sets = 0;
    for (sumac_index member = 0; member < count; member++)
        parents[member] = parents[member] == member ? n_sets++ : parents[parents[member]];
    return n_sets;
}
