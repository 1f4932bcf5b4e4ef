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
    uint32_t dof;    /* encoded, but without DOF_FIRST_WRITE */
    uint16_t first;  /* whether it had that */
    uint16_t number; /* its index among the patch's `places` */
} map_entry;

/* A stable radix sort by DoF. Returns `entries` or `other`, whichever holds them. */
static const map_entry *sort_entries(int count, map_entry *entries, map_entry *other)
{
    uint32_t varying = 0;
    for (int k = 0; k < count; k++) varying |= entries[k].dof ^ entries[0].dof;
    for (int shift = 0; shift < 32 && varying >> shift; shift += DIGIT_BITS) {
        int next[DIGITS + 1] = {0};
        for (int k = 0; k < count; k++) next[(entries[k].dof >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++) next[digit] += next[digit - 1];
        for (int k = 0; k < count; k++) other[next[(entries[k].dof >> shift) % DIGITS]++] = entries[k];
        map_entry *sorted = other;
        other = entries;
        entries = sorted;
    }
    return entries;
}

/* Gives each DoF its row in the patch's buffer, and each entry its place. Returns the number of rows. */
static int list_rows(int count, const map_entry *sorted, uint64_t *targets, uint16_t *places)
{
    int n_targets = 0;
    for (int row = 0, length = 0; row < count; row += length) {
        const uint32_t dof = sorted[row].dof;
        const int start = row + row / PATCH_GAP, most = dof == DOF_PADDING ? PATCH_MOST_SPARE : count;
        bool first = false;
        for (length = 0; row + length < count && length < most && sorted[row + length].dof == dof; length++) {
            places[sorted[row + length].number] = (uint16_t)(start + length);
            first |= sorted[row + length].first;
        }
        targets[n_targets++] = PATCH_TARGET(first ? dof | DOF_FIRST_WRITE : dof, start, length);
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
            const uint32_t *dofs = map + patch * count;
            for (int cell = 0, k = 0; cell < cells; cell++)
                for (int e = 0; e < map_size; e++, k++)
                    entries[k] = (map_entry){dofs[k] & ~DOF_FIRST_WRITE, (dofs[k] & DOF_FIRST_WRITE) != 0,
                                             (uint16_t)(e * cells + cell)};
            out->first_target[patch + 1] =
                list_rows(count, sort_entries(count, entries, entries + count), out->targets + patch * count,
                          out->places + patch * count);
        }
        for (sumac_index patch = 0; patch < out->n_patches; patch++)
            out->first_target[patch + 1] += out->first_target[patch];
    }
    free(scratch);
    return status;
}

void patch_lists_free(patch_lists *lists)
{
    free(lists->first_target);
    free(lists->targets);
    free(lists->places);
}

void patch_lists_copy_targets(const patch_lists *lists, uint64_t *to)
{
    const int64_t *first = lists->first_target;
#pragma omp parallel for num_threads(threads_available())
    for (int64_t patch = 0; patch < lists->n_patches; patch++)
        memcpy(to + first[patch], lists->targets + patch * lists->n_entries,
               (size_t)(first[patch + 1] - first[patch]) * sizeof *to);
}
