#include "color/color.h"

enum {
    WINDOW = 64,     /* colors that one pass can tell apart: the bits of a word */
    TINY_SHARE = 32, /* a color with less than this fraction of its slab waits until after the last slab */
    UNCOLORED = -1
};

/* Colors one group of units at a time. The arrays without a stated size have room for all units. */
typedef struct {
    const color_request *request;
    uint64_t *taken;     /* [n_unknowns]: the window's colors that write it; all zero between passes */
    sumac_index *colors; /* by unit */
    sumac_index *sizes;  /* by color, one more than units or a window */
    sumac_index *queue;  /* the group's units, in the order in which they choose */
    sumac_index *waiting;
    sumac_index n_waiting;
    coloring result;
} painter;

typedef struct {
    const sumac_index *units; /* rising */
    sumac_index count;
} unit_group;

static uint64_t colors_near(const painter *state, sumac_index unit)
{
    const color_request *request = state->request;
    uint64_t near = 0;
    for (int64_t i = request->offsets[unit]; i < request->offsets[unit + 1]; i++)
        near |= state->taken[request->unknowns[i]];
    return near;
}

static void paint(painter *state, sumac_index unit, sumac_index color)
{
    const color_request *request = state->request;
    const int64_t end = request->offsets[unit + 1];
    for (int64_t i = request->offsets[unit]; i < end; i++)
        state->taken[request->unknowns[i]] |= UINT64_C(1) << color % WINDOW;
    state->colors[unit] = color;
}

static void end_pass(painter *state, unit_group group)
{
    const color_request *request = state->request;
    for (sumac_index k = 0; k < group.count; k++) {
        const int64_t end = request->offsets[group.units[k] + 1];
        for (int64_t i = request->offsets[group.units[k]]; i < end; i++)
            state->taken[request->unknowns[i]] = 0;
    }
}

/* Gives each unit its hint if that is still free. Queues the others, and returns their number. */
static sumac_index follow_hints(painter *state, unit_group group, const uint8_t *hints)
{
    sumac_index n_queued = 0;
    for (sumac_index k = 0; k < group.count; k++) {
        const sumac_index unit = group.units[k];
        if (hints && hints[unit] < WINDOW && !(colors_near(state, unit) >> hints[unit] & 1))
            paint(state, unit, hints[unit]);
        else
            state->queue[n_queued++] = unit;
    }
    return n_queued;
}

/* Gives each queued unit the first color that is free. Those that find a window full try the next. */
static void first_fit(painter *state, unit_group group, sumac_index n_queued)
{
    sumac_index window = 0;
    do {
        sumac_index n_left = 0;
        for (sumac_index k = 0; k < n_queued; k++) {
            const sumac_index unit = state->queue[k];
            const uint64_t free_colors = ~colors_near(state, unit);
            if (free_colors)
                paint(state, unit, window + __builtin_ctzll(free_colors));
            else
                state->queue[n_left++] = unit;
        }
        end_pass(state, group);
        n_queued = n_left;
        window += WINDOW;
    } while (n_queued);
}

/* Fills `sizes`, and returns the number of colors. */
static sumac_index count_colors(painter *state, unit_group group)
{
    sumac_index n_colors = 0;
    for (sumac_index k = 0; k < group.count; k++) {
        const sumac_index color = state->colors[group.units[k]];
        while (n_colors <= color) state->sizes[n_colors++] = 0;
        state->sizes[color]++;
    }
    return n_colors;
}

/* First fit, taking the units color by color, never needs more colors than before, and often fewer. */
static void recolor_in_reverse(painter *state, unit_group group)
{
    sumac_index end = 0, *ends = state->sizes;
    for (sumac_index color = count_colors(state, group) - 1; color >= 0; color--)
        ends[color] = end += state->sizes[color];
    for (sumac_index k = group.count - 1; k >= 0; k--)
        state->queue[--ends[state->colors[group.units[k]]]] = group.units[k];
    first_fit(state, group, group.count);
}

/* Appends the colors of at least `least` units to the result. The units of the others wait. */
static void emit_colors(painter *state, unit_group group, sumac_index least)
{
    coloring *result = &state->result;
    const sumac_index n_colors = count_colors(state, group);
    sumac_index *next = state->sizes;
    for (sumac_index color = 0; color < n_colors; color++) {
        const sumac_index size = state->sizes[color], start = result->start[result->n_colors];
        next[color] = size < least ? UNCOLORED : start;
        if (size >= least) result->start[++result->n_colors] = start + size;
    }
    for (sumac_index k = 0; k < group.count; k++) {
        const sumac_index unit = group.units[k], color = state->colors[unit];
        if (next[color] == UNCOLORED)
            state->waiting[state->n_waiting++] = unit;
        else
            result->units[next[color]++] = unit;
    }
}

static void color_group(painter *state, unit_group group, const uint8_t *hints, sumac_index least)
{
    const sumac_index n_queued = follow_hints(state, group, hints);
    first_fit(state, group, n_queued);
    for (int round = 0; round < 2 && n_queued; round++) recolor_in_reverse(state, group);
    emit_colors(state, group, least);
}

/* `all` is room for a list of every unit. */
static void color_slabs(painter *state, sumac_index *all)
{
    const color_request *request = state->request;
    const int64_t n_units = request->n_units,
                  wanted = request->slab_units > 0 ? request->slab_units : n_units;
    const int64_t n_slabs = n_units > wanted ? (n_units + wanted / 2) / wanted : 1;
    for (sumac_index unit = 0; unit < n_units; unit++) all[unit] = unit;
    for (int64_t slab = 0; slab < n_slabs; slab++) {
        const int64_t first = n_units * slab / n_slabs, end = n_units * (slab + 1) / n_slabs;
        const unit_group group = {all + first, (sumac_index)(end - first)};
        color_group(state, group, request->hints,
                    n_slabs == 1 ? 1 : (sumac_index)divide_up(group.count, TINY_SHARE));
    }
    color_group(state, (unit_group){state->waiting, state->n_waiting}, NULL, 1);
}

sumac_status coloring_create(const color_request *request, coloring *out)
{
    const int64_t n_units = request->n_units;
    painter state = {.request = request};
    sumac_index *all = NULL;
    sumac_status status = ALLOCATE(state.taken, request->n_unknowns);
    if (!status) status = ALLOCATE(state.colors, n_units);
    if (!status) status = ALLOCATE(state.sizes, n_units + WINDOW);
    if (!status) status = ALLOCATE(state.queue, n_units);
    if (!status) status = ALLOCATE(state.waiting, n_units);
    if (!status) status = ALLOCATE(state.result.start, n_units + 1);
    if (!status) status = ALLOCATE(state.result.units, n_units);
    if (!status) status = ALLOCATE(all, n_units);
    if (!status) color_slabs(&state, all);
    if (status) coloring_free(&state.result);
    *out = state.result;
    free(state.taken);
    free(state.colors);
    free(state.sizes);
    free(state.queue);
    free(state.waiting);
    free(all);
    return status;
}

void coloring_free(coloring *colors)
{
    free(colors->start);
    free(colors->units);
    *colors = (coloring){0};
}
