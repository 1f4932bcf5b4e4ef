/* Greedy coloring, one cache tile at a time. A tile keeps only its large colors. The units of its small ones,
 * which crowd around the vertices of high valence, are left over and join the colors of other tiles. So a
 * valence of 40 does not cost 40 kernel launches in every tile. */
#include "color/color.h"

enum {
    WINDOW = 64, /* colors that are tried at once: the bits of a word */
    UNCOLORED = -1
};

/* A color is kept if it has this share of the units of its tile's largest. */
static const double kept_share = 2.0 / 3;

/* The arrays without a stated size have room for all units. */
typedef struct {
    int per_unit;
    sumac_index *keys;   /* [unit][per_unit]: the request's unknowns, numbered without gaps */
    uint64_t *taken;     /* by key: a bit for each color of the window that writes it; see clear_taken */
    sumac_index *colors; /* by unit: within its tile while that is colored, then within the result */
    sumac_index *sizes;  /* by color; has room for a window more */
    sumac_index *queue;  /* a group's units, in the order in which they choose */
    sumac_index *leftovers;
    sumac_index n_leftovers;
    coloring result;
} color_state;

typedef struct {
    const sumac_index *units;
    sumac_index count;
} unit_group;

/* Renumbers the listed unknowns from 0. They are often few of the vector's, and a word of `taken` for each of
 * the others would be most of the cost. */
static sumac_status number_keys(const color_request *request, color_state *state)
{
    const int64_t n_entries = request->n_listed, n_padded = (int64_t)request->n_units * request->per_unit;
    const int64_t n_words = divide_up(request->n_unknowns, 32);
    struct {
        uint32_t listed;
        sumac_index before;
    } *words = NULL;
    sumac_status status = ALLOCATE(words, n_words);
    if (!status) status = ALLOCATE(state->keys, n_padded);
    if (!status) {
        const sumac_index *unknowns = request->unknowns;
        sumac_index n_keys = 0;
        for (int64_t i = 0; i < n_entries; i++) words[unknowns[i] / 32].listed |= 1U << unknowns[i] % 32;
        for (int64_t w = 0; w < n_words; n_keys += __builtin_popcount(words[w++].listed))
            words[w].before = n_keys;
        for (int64_t i = 0; i < n_entries; i++) {
            const uint32_t lower = words[unknowns[i] / 32].listed & ((1U << unknowns[i] % 32) - 1);
            state->keys[i] = words[unknowns[i] / 32].before + __builtin_popcount(lower);
        }
        for (int64_t i = n_entries; i < n_padded; i++) state->keys[i] = state->keys[n_entries - 1];
        status = ALLOCATE(state->taken, n_keys);
    }
    free(words);
    return status;
}

static uint64_t colors_near(const color_state *state, int64_t unit)
{
    uint64_t near = 0;
    for (int i = 0; i < state->per_unit; i++) near |= state->taken[state->keys[unit * state->per_unit + i]];
    return near;
}

static void set_color(color_state *state, int64_t unit, sumac_index color)
{
    for (int i = 0; i < state->per_unit; i++)
        state->taken[state->keys[unit * state->per_unit + i]] |= UINT64_C(1) << color % WINDOW;
    state->colors[unit] = color;
}

/* Makes `taken` zero again, before the next window or group. */
static void clear_taken(color_state *state, unit_group group)
{
    for (sumac_index k = 0; k < group.count; k++)
        for (int i = 0; i < state->per_unit; i++)
            state->taken[state->keys[(int64_t)group.units[k] * state->per_unit + i]] = 0;
}

/* Gives each unit its hint if that is still free. Queues the others, and returns their number. */
static sumac_index follow_hints(color_state *state, unit_group group, const uint8_t *hints)
{
    sumac_index n_queued = 0;
    for (sumac_index k = 0; k < group.count; k++) {
        const sumac_index unit = group.units[k];
        if (hints && hints[unit] < WINDOW && !(colors_near(state, unit) >> hints[unit] & 1))
            set_color(state, unit, hints[unit]);
        else
            state->queue[n_queued++] = unit;
    }
    return n_queued;
}

/* Gives each queued unit the first color that is free. Those that find a window full try the next. */
static void first_fit(color_state *state, unit_group group, sumac_index n_queued)
{
    sumac_index window = 0;
    do {
        sumac_index n_left = 0;
        for (sumac_index k = 0; k < n_queued; k++) {
            const sumac_index unit = state->queue[k];
            const uint64_t free_colors = ~colors_near(state, unit);
            if (free_colors)
                set_color(state, unit, window + __builtin_ctzll(free_colors));
            else
                state->queue[n_left++] = unit;
        }
        clear_taken(state, group);
        n_queued = n_left;
        window += WINDOW;
    } while (n_queued);
}

/* Fills `sizes`, and returns the number of colors. */
static sumac_index count_colors(color_state *state, unit_group group)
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
static void recolor_in_reverse(color_state *state, unit_group group)
{
    sumac_index end = 0, *ends = state->sizes;
    for (sumac_index color = count_colors(state, group) - 1; color >= 0; color--)
        ends[color] = end += state->sizes[color];
    for (sumac_index k = group.count - 1; k >= 0; k--)
        state->queue[--ends[state->colors[group.units[k]]]] = group.units[k];
    first_fit(state, group, group.count);
}

/* Gives the large colors their numbers in the result. The units of the others are left over. */
static void keep_colors(color_state *state, unit_group group, double share)
{
    const sumac_index n_colors = count_colors(state, group);
    sumac_index largest = 0, *numbers = state->sizes;
    for (sumac_index color = 0; color < n_colors; color++)
        if (state->sizes[color] > largest) largest = state->sizes[color];
    for (sumac_index color = 0; color < n_colors; color++) {
        const sumac_index size = state->sizes[color];
        numbers[color] = size && size >= share * largest ? state->result.n_colors++ : UNCOLORED;
    }
    for (sumac_index k = 0; k < group.count; k++) {
        const sumac_index unit = group.units[k];
        state->colors[unit] = numbers[state->colors[unit]];
        if (state->colors[unit] == UNCOLORED) state->leftovers[state->n_leftovers++] = unit;
    }
}

static void color_group(color_state *state, unit_group group, const uint8_t *hints, double share)
{
    const sumac_index n_queued = follow_hints(state, group, hints);
    first_fit(state, group, n_queued);
    for (int round = 0; round < 2 && n_queued; round++) recolor_in_reverse(state, group);
    keep_colors(state, group, share);
}

/* Fills the result with the units that have a color. */
static void sort_units(color_state *state, sumac_index n_units)
{
    coloring *result = &state->result;
    sumac_index *next = state->sizes;
    for (sumac_index color = 0; color < result->n_colors; color++) next[color] = 0;
    for (sumac_index unit = 0; unit < n_units; unit++)
        if (state->colors[unit] != UNCOLORED) next[state->colors[unit]]++;
    for (sumac_index color = 0; color < result->n_colors; color++) {
        result->start[color + 1] = result->start[color] + next[color];
        next[color] = result->start[color];
    }
    for (sumac_index unit = 0; unit < n_units; unit++)
        if (state->colors[unit] != UNCOLORED) result->units[next[state->colors[unit]]++] = unit;
}

/* Moves leftover units into the window of the result's colors from `first` on. Each starts its search one
 * color further than the last, so that all colors grow alike. */
static void place_leftovers(color_state *state, sumac_index first)
{
    const coloring *result = &state->result;
    const int width = result->n_colors - first < WINDOW ? result->n_colors - first : WINDOW;
    const unit_group members = {result->units + result->start[first],
                                result->start[first + width] - result->start[first]};
    for (sumac_index k = 0; k < members.count; k++)
        set_color(state, members.units[k], state->colors[members.units[k]]);
    sumac_index n_placed = 0, n_left = 0;
    for (sumac_index k = 0; k < state->n_leftovers; k++) {
        const sumac_index unit = state->leftovers[k];
        const uint64_t free_colors = ~colors_near(state, unit) & UINT64_MAX >> (WINDOW - width);
        const uint64_t from_next = free_colors & UINT64_MAX << n_placed % width;
        if (free_colors) {
            set_color(state, unit, first + __builtin_ctzll(from_next ? from_next : free_colors));
            state->queue[n_placed++] = unit;
        } else {
            state->leftovers[n_left++] = unit;
        }
    }
    state->n_leftovers = n_left;
    clear_taken(state, members);
    clear_taken(state, (unit_group){state->queue, n_placed});
}

static void color_all(const color_request *request, color_state *state)
{
    const int64_t n_units = request->n_units;
    const int64_t wanted = request->tile_units > 0 ? request->tile_units : n_units;
    const int64_t n_tiles = n_units > wanted ? (n_units + wanted / 2) / wanted : 1;
    sumac_index *all = state->result.units;
    for (sumac_index unit = 0; unit < n_units; unit++) all[unit] = unit;
    for (int64_t tile = 0; tile < n_tiles; tile++) {
        const int64_t first = n_units * tile / n_tiles, end = n_units * (tile + 1) / n_tiles;
        color_group(state, (unit_group){all + first, (sumac_index)(end - first)}, request->hints, kept_share);
    }
    sort_units(state, request->n_units);
    if (!state->n_leftovers) return;
    for (int64_t first = 0; first < state->result.n_colors && state->n_leftovers; first += WINDOW)
        place_leftovers(state, (sumac_index)first);
    color_group(state, (unit_group){state->leftovers, state->n_leftovers}, NULL, 0);
    sort_units(state, request->n_units);
}

sumac_status coloring_create(const color_request *request, coloring *out)
{
    const int64_t n_units = request->n_units;
    color_state state = {.per_unit = request->per_unit};
    sumac_status status = number_keys(request, &state);
    if (!status) status = ALLOCATE(state.colors, n_units);
    if (!status) status = ALLOCATE(state.sizes, n_units + WINDOW);
    if (!status) status = ALLOCATE(state.queue, n_units);
    if (!status) status = ALLOCATE(state.leftovers, n_units);
    if (!status) status = ALLOCATE(state.result.start, n_units + 1);
    if (!status) status = ALLOCATE(state.result.units, n_units);
    if (status)
        coloring_free(&state.result);
    else
        color_all(request, &state);
    *out = state.result;
    free(state.keys);
    free(state.taken);
    free(state.colors);
    free(state.sizes);
    free(state.queue);
    free(state.leftovers);
    return status;
}

void coloring_free(coloring *colors)
{
    free(colors->start);
    free(colors->units);
    *colors = (coloring){0};
}
