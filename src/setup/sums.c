#include "setup/sums.h"

#include <string.h>

#include "core/threads.h"

enum {
    /* Targets are sorted by their number of sources, so that a slice has little padding. That is done in
     * windows of this size only, so that they stay close in memory. */
    WINDOW = 8 * SUM_SLICE,
    MOST_SORTED = 15 /* more sources than this are rare */
};

/* `tally` is zero on entry. Lists the unknowns as they are first met, and counts their sources in it. */
static int64_t count_sources(const map_range *range, uint32_t *tally, uint32_t *targets)
{
    int64_t n_targets = 0;
    for (int64_t position = 0; position < range->n_positions; position++)
        for (int i = 0; i < range->per_cell; i++) {
            const uint32_t dof = range->map[position * range->map_size + i];
            if (dof >= range->length) continue;
            targets[n_targets] = dof;
            n_targets += !tally[dof]++;
        }
    return n_targets;
}

static int sort_key(uint32_t sources)
{
    return sources > MOST_SORTED ? 0 : MOST_SORTED - (int)sources;
}

/* Those with most sources first. */
static void sort_window(const uint32_t *tally, uint32_t *targets, int count)
{
    uint32_t given[WINDOW];
    int next[MOST_SORTED + 2] = {0};
    memcpy(given, targets, (size_t)count * sizeof *given);
    for (int k = 0; k < count; k++) next[sort_key(tally[given[k]]) + 1]++;
    for (int key = 1; key <= MOST_SORTED; key++) next[key] += next[key - 1];
    for (int k = 0; k < count; k++) targets[next[sort_key(tally[given[k]])]++] = given[k];
}

/* Replaces each target's tally by the place of its first source. */
static void cut_slices(int64_t n_targets, uint32_t *tally, sum_lists *lists)
{
    uint32_t *targets = lists->targets;
    for (int64_t first = 0; first < n_targets; first += WINDOW)
        sort_window(tally, targets + first, n_targets - first < WINDOW ? (int)(n_targets - first) : WINDOW);
    for (int64_t k = n_targets; k % SUM_SLICE; k++) targets[k] = DOF_PADDING;
    for (int64_t slice = 0; slice < lists->n_slices; slice++, targets += SUM_SLICE) {
        uint32_t width = 0;
        for (uint32_t k = 0; k < SUM_SLICE && targets[k] != DOF_PADDING; k++) {
            if (tally[targets[k]] > width) width = tally[targets[k]];
            tally[targets[k]] = lists->slice_start[slice] * SUM_SLICE + k;
        }
        lists->slice_start[slice + 1] = lists->slice_start[slice] + width;
        lists->n_sources += (int64_t)width * SUM_SLICE;
    }
}

static void list_sources(const map_range *range, uint32_t *next, uint32_t *sources)
{
    for (int64_t position = 0; position < range->n_positions; position++)
        for (int i = 0; i < range->per_cell; i++) {
            const uint32_t dof = range->map[position * range->map_size + i];
            if (dof >= range->length) continue;
            sources[next[dof]] = (uint32_t)(position * range->per_cell + i);
            next[dof] += SUM_SLICE;
        }
}

/* The lists of one color alone. Leaves `tally` zero again. */
static sumac_status list_color(const map_range *range, uint32_t *tally, sum_lists *lists)
{
    sumac_status status = ALLOCATE(lists->targets, range->n_positions * range->per_cell + SUM_SLICE);
    if (status) return status;
    const int64_t n_targets = count_sources(range, tally, lists->targets);
    lists->n_slices = divide_up(n_targets, SUM_SLICE);
    status = ALLOCATE(lists->slice_start, lists->n_slices + 1);
    if (!status) cut_slices(n_targets, tally, lists);
    if (!status) status = ALLOCATE(lists->sources, lists->n_sources);
    if (!status) memset(lists->sources, 0xFF, (size_t)lists->n_sources * sizeof *lists->sources);
    if (!status) list_sources(range, tally, lists->sources);
    for (int64_t k = 0; k < n_targets; k++) tally[lists->targets[k]] = 0;
    return status;
}

/* A thread touches only those pages of its tally that its colors write. */
static sumac_status list_colors(const cell_schedule *schedule, sumac_index n_colors, map_range all,
                                sum_lists *colors)
{
    bool failed = false;
#pragma omp parallel reduction(| : failed) num_threads(threads_if(n_colors > 1))
    {
        uint32_t *tally = NULL;
#pragma omp for schedule(static)
        for (sumac_index color = 0; color < n_colors; color++) {
            map_range range = all;
            if (schedule) {
                const int64_t first = schedule_first_batch(schedule, color) * (int64_t)schedule->batch_cells;
                range.map += first * all.map_size;
                range.n_positions =
                    schedule_first_batch(schedule, color + 1) * (int64_t)schedule->batch_cells - first;
            }
            if (!tally && !failed) failed = ALLOCATE(tally, all.length);
            if (!failed) failed = list_color(&range, tally, &colors[color]);
        }
        free(tally);
    }
    return failed ? FAIL(SUMAC_ERROR_MEMORY, "out of host memory for the lists of sums") : SUMAC_OK;
}

static void append_color(const sum_lists *color, bool *written, sum_lists *out)
{
    for (int64_t k = 0; k < color->n_slices * SUM_SLICE; k++) {
        const uint32_t dof = color->targets[k];
        const bool first = dof != DOF_PADDING && !written[dof];
        if (first) written[dof] = true;
        out->targets[out->n_slices * SUM_SLICE + k] = first ? dof | DOF_FIRST_WRITE : dof;
    }
    const uint32_t before = out->slice_start[out->n_slices];
    memcpy(out->sources + (int64_t)before * SUM_SLICE, color->sources,
           (size_t)color->n_sources * sizeof *out->sources);
    for (int64_t slice = 1; slice <= color->n_slices; slice++)
        out->slice_start[++out->n_slices] = before + color->slice_start[slice];
}

static sumac_status join_colors(const sum_lists *colors, sumac_index n_colors, bool *written, sum_lists *out)
{
    sumac_status status = ALLOCATE(out->color_slices, (int64_t)n_colors + 1);
    for (sumac_index c = 0; c < n_colors && !status; c++) {
        out->color_slices[c + 1] = out->color_slices[c] + colors[c].n_slices;
        out->n_sources += colors[c].n_sources;
    }
    if (!status) status = index_narrow(out->n_sources / SUM_SLICE, "rounds of sums", &(sumac_index){0});
    if (!status) status = ALLOCATE(out->targets, out->color_slices[n_colors] * SUM_SLICE);
    if (!status) status = ALLOCATE(out->slice_start, out->color_slices[n_colors] + 1);
    if (!status) status = ALLOCATE(out->sources, out->n_sources);
    for (sumac_index c = 0; c < n_colors && !status; c++) append_color(&colors[c], written, out);
    return status;
}

sumac_status sum_lists_create(const cell_schedule *schedule, map_range all, bool *written, sum_lists *out)
{
    *out = (sum_lists){0};
    const sumac_index n_colors = schedule ? schedule->n_colors : 1;
    sum_lists *colors = NULL;
    sumac_status status = ALLOCATE(colors, n_colors);
    if (!status) status = list_colors(schedule, n_colors, all, colors);
    if (!status) status = join_colors(colors, n_colors, written, out);
    for (sumac_index c = 0; colors && c < n_colors; c++) sum_lists_free(&colors[c]);
    free(colors);
    return status;
}

void sum_lists_free(sum_lists *lists)
{
    free(lists->targets);
    free(lists->slice_start);
    free(lists->sources);
    free(lists->color_slices);
}
