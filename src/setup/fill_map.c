#include "core/threads.h"
#include "setup/fill.h"

int map_record_size(const setup_request *request)
{
    int size = 0;
    for (int l = 0; l < request->n_layouts; l++) size += request->layouts[l]->dofs_per_cell;
    return size;
}

/* Which of 32 consecutive unknowns are fixed. An index for each unknown would be half as large as the map. */
typedef struct {
    uint32_t fixed;
    uint32_t first_code; /* of the least that is */
} fixed_word;

static sumac_status find_fixed_words(const vector_layout *layout, fixed_word **words)
{
    const sumac_status status = ALLOCATE(*words, divide_up(layout->length, 32));
    for (sumac_index k = 0; k < layout->n_fixed && !status; k++) {
        fixed_word *word = &(*words)[layout->fixed[k] / 32];
        if (!word->fixed) word->first_code = (uint32_t)layout->length + (uint32_t)k;
        word->fixed |= 1U << layout->fixed[k] % 32;
    }
    return status;
}

static uint32_t code_of(const fixed_word *words, uint32_t unknown)
{
    const fixed_word *word = &words[unknown / 32];
    const uint32_t bit = 1U << unknown % 32;
    return word->fixed & bit ? word->first_code + (uint32_t)__builtin_popcount(word->fixed & (bit - 1))
                             : unknown;
}

static void fill_section(const setup_request *request, const vector_layout *layout, const fixed_word *words,
                         sumac_index row, uint32_t *entry)
{
    const cell_domain *domain = request->domain;
    const int lanes = request->packing.lanes;
    if (row < 0) {
        for (int i = 0; i < layout->dofs_per_cell; i++, entry += lanes) *entry = DOF_PADDING;
        return;
    }
    sumac_index slots[MAX_CELL_NODES];
    for (int b = 0; b < layout->n_blocks; b++) {
        const sumac_space *space = layout->spaces[b];
        for (int c = 0; c < space->components; c++) {
            space_cell_unknowns(space, domain_cell(domain, row), c, slots);
            for (int i = 0; i < space->nodes_per_cell; i++, entry += lanes) {
                const int node = domain->faces ? domain_turn_node(domain, row, space->degree + 1, i) : i;
                *entry = code_of(words, (uint32_t)(layout->offsets[b] + slots[node]));
            }
        }
    }
}

static sumac_status fill_layout(const setup_request *request, const vector_layout *layout,
                                const cell_schedule *schedule, uint32_t *first_section)
{
    const int size = map_record_size(request);
    fixed_word *words = NULL;
    const sumac_status status = find_fixed_words(layout, &words);
    if (status) return status;
#pragma omp parallel for num_threads(threads_available())
    for (int64_t slot = 0; slot < schedule_positions(schedule); slot++)
        fill_section(request, layout, words, schedule->rows[slot],
                     first_section + record_start(slot, request->packing.lanes, size));
    free(words);
    return SUMAC_OK;
}

/* Kernels scatter a task's codes in the order in which they stand in memory. */
static void mark_task(const setup_request *request, const cell_schedule *schedule, sumac_index task,
                      uint32_t *map, bool *written)
{
    const vector_layout *layout = request->layouts[0];
    const int lanes = request->packing.lanes, size = map_record_size(request);
    const int64_t end = (int64_t)schedule->task_start[task + 1] * schedule->batch_cells;
    for (int64_t slot = (int64_t)schedule->task_start[task] * schedule->batch_cells; slot < end;
         slot += lanes) {
        uint32_t *codes = map + slot * size;
        for (int64_t i = 0; i < (int64_t)layout->dofs_per_cell * lanes; i++) {
            const uint32_t code = codes[i];
            if (code >= (uint32_t)layout->length) continue;
            codes[i] = written[code] ? code : code | DOF_FIRST_WRITE;
            written[code] = true;
        }
    }
}

sumac_status fill_map(const setup_request *request, const cell_schedule *schedule, uint32_t *map,
                      bool *written)
{
    if (!map) return SUMAC_OK;
    sumac_status status = SUMAC_OK;
    uint32_t *section = map;
    for (int l = 0; l < request->n_layouts && !status; l++) {
        status = fill_layout(request, request->layouts[l], schedule, section);
        section += (int64_t)request->layouts[l]->dofs_per_cell * request->packing.lanes;
    }
    if (status || schedule->sums == SUM_DEFERRED) return status;
#pragma omp parallel num_threads(threads_available())
    for (sumac_index color = 0; color < schedule->n_colors; color++) {
#pragma omp for
        for (sumac_index task = schedule->color_start[color]; task < schedule->color_start[color + 1]; task++)
            mark_task(request, schedule, task, map, written);
    }
    return SUMAC_OK;
}
