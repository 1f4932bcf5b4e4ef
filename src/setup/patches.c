#include "setup/patches.h"

#include <omp.h>
#include <string.h>

#include "core/threads.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

/* An entry of a patch's map. */
typedef struct {
    uint32_t code; /* without DOF_FIRST_WRITE */
    uint16_t first;
    uint16_t number; /* in the patch's part of `places` */
} map_entry;

/* By code; entries with one code keep their order. Returns `entries` or `other`, whichever holds them. */
static const map_entry *sort_entries(int count, map_entry *entries, map_entry *other)
{
    uint32_t varying = 0;
    for (int k = 0; k < count; k++) varying |= entries[k].code ^ entries[0].code;
    for (int shift = 0; shift < 32 && varying >> shift; shift += DIGIT_BITS) {
        int next[DIGITS + 1] = {0};
        for (int k = 0; k < count; k++) next[(entries[k].code >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
        for (int k = 0; k < count; k++) other[next[(entries[k].code >> shift) % DIGITS]++] = entries[k];
        map_entry *sorted = other;
        other = entries;
        entries = sorted;
    }
    return entries;
}

/* Returns the number of targets. */
static int list_rows(int count, const map_entry *sorted, uint64_t *targets, uint16_t *places)
{
    int n_targets = 0;
    for (int row = 0, length = 0; row < count; row += length) {
        const uint32_t code = sorted[row].code;
        const int start = row + row / PATCH_GAP, most = code == DOF_PADDING ? PATCH_MOST_SPARE : count;
        bool first = false;
        for (length = 0; row + length < count && length < most && sorted[row + length].code == code;
             length++) {
            places[sorted[row + length].number] = (uint16_t)(start + length);
            first |= sorted[row + length].first;
        }
        targets[n_targets++] = PATCH_TARGET(first ? code | DOF_FIRST_WRITE : code, start, length);
    }
    return n_targets;
}

sumac_status patch_lists_create(const cell_schedule *schedule, const uint32_t *map, int map_size,
                                patch_lists *out)
{
    const int cells = schedule->batch_cells, count = cells * map_size;
    *out = (patch_lists){.n_patches = schedule->n_batches, .n_entries = count};
    map_entry *scratch = NULL;
    sumac_status status = ALLOCATE(scratch, (int64_t)2 * count * omp_get_max_threads());
    if (!status) status = ALLOCATE(out->first_target, (int64_t)out->n_patches + 1);
    if (!status) status = ALLOCATE(out->targets, (int64_t)out->n_patches * count);
    if (!status) status = ALLOCATE(out->places, (int64_t)out->n_patches * count);
    if (!status) {
#pragma omp parallel for num_threads(threads_available())
        for (int64_t patch = 0; patch < out->n_patches; patch++) {
            map_entry *entries = scratch + (int64_t)2 * count * omp_get_thread_num();
            const uint32_t *codes = map + patch * count;
            for (int slot = 0, k = 0; slot < cells; slot++)
                for (int e = 0; e < map_size; e++, k++)
                    entries[k] = (map_entry){codes[k] & ~DOF_FIRST_WRITE, (codes[k] & DOF_FIRST_WRITE) != 0,
                                             (uint16_t)(e * cells + slot)};
            out->first_target[patch + 1] =
                list_rows(count, sort_entries(count, entries, entries + count), out->targets + patch * count,
                          out->places + patch * count);
        }
        for (sumac_index patch = 0; patch < out->n_patches; patch++)
            out->first_target[patch + 1] += out->first_target[patch];
    }
    free(scratch);
    if (status) patch_lists_free(out);
    return status;
}

void patch_lists_free(patch_lists *lists)
{
    free(lists->first_target);
    free(lists->targets);
    free(lists->places);
    *lists = (patch_lists){0};
}

int64_t patch_lists_bytes(const patch_lists *lists)
{
    if (!lists->n_patches) return 0;
    const int64_t place_bytes = (int64_t)lists->n_patches * lists->n_entries * (int64_t)sizeof *lists->places;
    return 8 * (divide_up(place_bytes, 8) + lists->n_patches + 1 + lists->first_target[lists->n_patches]);
}

patch_arrays patch_lists_locate(const patch_lists *lists, const void *packed)
{
    if (!lists->n_patches) return (patch_arrays){0};
    const int64_t *first_target =
        (const int64_t *)packed + divide_up((int64_t)lists->n_patches * lists->n_entries, 4);
    return (patch_arrays){first_target, (const uint64_t *)(first_target + lists->n_patches + 1), packed};
}

void patch_lists_pack(const patch_lists *lists, void *packed)
{
    if (!lists->n_patches) return;
    const patch_arrays to = patch_lists_locate(lists, packed);
    const int64_t *first = lists->first_target, count = lists->n_entries;
    memcpy((void *)to.first_target, first, ((size_t)lists->n_patches + 1) * sizeof *first);
#pragma omp parallel for num_threads(threads_available())
    for (int64_t patch = 0; patch < lists->n_patches; patch++) {
        memcpy((void *)(to.places + patch * count), lists->places + patch * count,
               (size_t)count * sizeof *to.places);
        memcpy((void *)(to.targets + first[patch]), lists->targets + patch * count,
               (size_t)(first[patch + 1] - first[patch]) * sizeof *to.targets);
    }
}
