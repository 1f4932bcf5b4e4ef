#include "setup/patches.h"

#include <omp.h>
#include <string.h>

#include "core/threads.h"
#include "setup/banks.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    LONG_ROW = 64 /* longer ones are rare, and are not sorted by their length */
};

/* One thread's arrays, each with room for the entries of a patch. */
typedef struct {
    map_entry *entries, *other;
    uint64_t *rows;
    bank_use *uses;
    uint16_t *accesses; /* shared by all threads */
} patch_scratch;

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

/* Lists the DoFs of the sorted entries, each with the range of its entries for a row. Returns their number.
 */
static int find_rows(int count, const map_entry *sorted, uint64_t *rows)
{
    int n_rows = 0;
    for (int row = 0, length = 0; row < count; row += length) {
        const uint32_t dof = sorted[row].dof;
        const int most = dof == DOF_PADDING ? PATCH_MOST_SPARE : count;
        bool first = false;
        for (length = 0; row + length < count && length < most && sorted[row + length].dof == dof; length++)
            first |= sorted[row + length].first;
        rows[n_rows++] = PATCH_TARGET(first ? dof | DOF_FIRST_WRITE : dof, row, length);
    }
    return n_rows;
}

static int length_key(uint64_t row)
{
    return PATCH_COUNT(row) < LONG_ROW ? (LONG_ROW - PATCH_COUNT(row)) / PATCH_ROW_STEP : 0;
}

/* Those that take most steps come first, so that the threads of a warp have equal work. Rows of as many steps
 * keep their order, which keeps a warp's accesses to the vectors close together. */
static void sort_rows(int n_rows, const uint64_t *rows, uint64_t *sorted)
{
    int next[LONG_ROW + 1] = {0};
    for (int k = 0; k < n_rows; k++) next[length_key(rows[k]) + 1]++;
    for (int key = 1; key < LONG_ROW; key++) next[key] += next[key - 1];
    for (int k = 0; k < n_rows; k++) sorted[next[length_key(rows[k])]++] = rows[k];
}

/* For colored patches the rows keep their order, and each starts one place later for PATCH_GAP entries before
 * it. That puts the rows of a lattice's vertices into different banks. */
static void place_in_order(int n_rows, const map_entry *sorted, uint64_t *targets, uint16_t *places)
{
    for (int k = 0; k < n_rows; k++) {
        const int before = PATCH_START(targets[k]), start = before + before / PATCH_GAP,
                  length = PATCH_COUNT(targets[k]);
        for (int j = 0; j < length; j++) places[sorted[before + j].number] = (uint16_t)(start + j);
        targets[k] = PATCH_TARGET(PATCH_DOF(targets[k]), start, length);
    }
}

/* For paired sums. The entries of short rows have the least choice of banks, so they choose first. */
static void place_by_length(int n_rows, int count, const map_entry *sorted, const patch_scratch *scratch,
                            uint64_t *targets, uint16_t *places)
{
    uint64_t *rows = scratch->rows;
    sort_rows(n_rows, targets, rows);
    bank_use access = {0};
    for (int k = 0, before = 0, end = 0; k < n_rows; k++) {
        if (k % BANKS == 0) access = (bank_use){0};
        const int length = PATCH_COUNT(rows[k]),
                  start = choose_row_start(end, before + (before + length) / PATCH_GAP, &access);
        targets[k] = PATCH_TARGET(PATCH_DOF(rows[k]), start, length);
        before += length;
        end = start + length;
    }
    memset(scratch->uses, 0, (size_t)count / 4 * sizeof *scratch->uses);
    for (int k = n_rows - 1; k >= 0; k--)
        choose_places(sorted + PATCH_START(rows[k]), PATCH_START(targets[k]), PATCH_COUNT(rows[k]),
                      scratch->accesses, scratch->uses, places);
}

/* Returns the number of the patch's targets. */
static int list_patch(const cell_schedule *schedule, const map_range *all, sumac_index patch,
                      const patch_scratch *scratch, const patch_lists *out)
{
    const int cells = schedule->batch_cells;
    const int64_t first = (int64_t)schedule->task_start[patch] * cells;
    const int n_positions = (int)((int64_t)schedule->task_start[patch + 1] * cells - first);
    int count = 0;
    for (int position = 0; position < n_positions; position++) {
        const uint32_t *dofs = all->map + (first + position) * all->map_size;
        const int number = (int)record_start(position, cells, all->per_cell);
        for (int e = 0; e < all->per_cell; e++)
            scratch->entries[count++] = (map_entry){
                dofs[e] & ~DOF_FIRST_WRITE, (dofs[e] & DOF_FIRST_WRITE) != 0, (uint16_t)(number + e * cells)};
    }
    const map_entry *sorted = sort_entries(count, scratch->entries, scratch->other);
    uint64_t *targets = out->targets + (int64_t)patch * out->n_entries;
    uint16_t *places = out->places + first * all->per_cell;
    const int n_rows = find_rows(count, sorted, targets);
    if (schedule->sums == SUM_PAIRED)
        place_by_length(n_rows, count, sorted, scratch, targets, places);
    else
        place_in_order(n_rows, sorted, targets, places);
    return n_rows;
}

static void list_patches(const cell_schedule *schedule, const map_range *all, const patch_scratch *scratch,
                         patch_lists *out)
{
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index patch = 0; patch < out->n_patches; patch++) {
        const int64_t first = (int64_t)out->n_entries * omp_get_thread_num();
        const patch_scratch own = {scratch->entries + first, scratch->other + first, scratch->rows + first,
                                   scratch->uses + first, scratch->accesses};
        out->first_target[patch + 1] = list_patch(schedule, all, patch, &own, out);
    }
    for (sumac_index patch = 0; patch < out->n_patches; patch++)
        out->first_target[patch + 1] += out->first_target[patch];
}

sumac_status patch_lists_create(const setup_request *request, const cell_schedule *schedule, map_range all,
                                patch_lists *out)
{
    const int count = schedule->n_tasks ? schedule->task_start[1] * schedule->batch_cells * all.per_cell : 0;
    const int64_t for_threads = (int64_t)count * omp_get_max_threads();
    *out = (patch_lists){.n_patches = schedule->n_tasks, .n_entries = count};
    patch_scratch scratch = {0};
    sumac_status status = ALLOCATE(scratch.entries, for_threads);
    if (!status) status = ALLOCATE(scratch.other, for_threads);
    if (!status) status = ALLOCATE(scratch.rows, for_threads);
    if (!status) status = ALLOCATE(scratch.uses, for_threads);
    if (!status) status = ALLOCATE(scratch.accesses, count);
    if (!status) status = ALLOCATE(out->first_target, (int64_t)out->n_patches + 1);
    if (!status) status = ALLOCATE(out->targets, (int64_t)out->n_patches * count);
    if (!status) status = ALLOCATE(out->places, all.n_positions * all.per_cell);
    if (!status && schedule->sums == SUM_PAIRED) number_accesses(request, count, scratch.accesses);
    if (!status) list_patches(schedule, &all, &scratch, out);
    free(scratch.entries);
    free(scratch.other);
    free(scratch.rows);
    free(scratch.uses);
    free(scratch.accesses);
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
               (size_t)patch_target_count(lists, patch) * sizeof *to);
}
