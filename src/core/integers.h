/* Sorting, searching and scrambling integers. */
#pragma once

#include <sumac/base.h>

/** Of two sumac_index, for qsort and bsearch. */
int compare_indices(const void *a, const void *b);

/** The place of the first of `count` rising numbers that is not below `number`. */
int64_t rising_find(const int64_t *numbers, int64_t count, int64_t number);
void rising_sort(int64_t *numbers, int64_t count);
/** Sorts numbers, drops the repeated ones, and returns how many are left. */
int64_t rising_make(int64_t *numbers, int64_t count);

/** Scrambles the bits of a counter (the finalizer of SplitMix64). */
static inline uint64_t bits_mix(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}
