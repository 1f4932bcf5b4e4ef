#include "core/threads.h"
#include "setup/fill.h"

int map_record_size(const setup_request *request)
{
    int size = 0;
    for (int l = 0; l < request->n_layouts; l++)
        size += layout_cell_dofs(request->layouts[l], request->domain->block);
    return size;
}

/* Which of 32 consecutive unknowns are fixed. An index for each unknown would be half as large as the map. */
typedef struct {
    uint32_t fixed;
    uint32_t first_dof; /* the encoded DoF of the first of them that is fixed */
} fixed_word;

static sumac_status find_fixed_words(const vector_layout *layout, fixed_word **words)
{
    const sumac_status status = ALLOCATE(*words, divide_up(layout->length, 32));
    for (sumac_index k = 0; k < layout->n_fixed && !status; k++) {
        fixed_word *word = &(*words)[layout->fixed[k] / 32];
        if (!word->fixed) word->first_dof = (uint32_t)layout->length + (uint32_t)k;
        word->fixed |= 1U << layout->fixed[k] % 32;
    }
    return status;
}

static uint32_t encode(const fixed_word *words, uint32_t unknown)
{
    const fixed_word *word = &words[unknown / 32];
    const uint32_t bit = 1U << unknown % 32;
    return word->fixed & bit ? word->first_dof + (uint32_t)__builtin_popcount(word->fixed & (bit - 1))
                             : unknown;
}

/* The entries of one layout in the record of a row, or of padding. */
static void fill_section(const setup_request *request, const vector_layout *layout, const fixed_word *words,
                         sumac_index row, uint32_t *entry)
{
    const cell_domain *domain = request->domain;
    const int lanes = request->packing.lanes;
    if (row < 0) {
        for (int i = layout_cell_dofs(layout, domain->block); i > 0; i--, entry += lanes)
            *entry = DOF_PADDING;
        return;
    }
    sumac_index unknowns[ELEMENT_MAX_DOFS];
    for (int f = 0; f < layout->n_fields; f++) {
        const sumac_space *space = layout->spaces[f];
        const element *e = space->blocks[domain->block].element;
        for (int c = 0; c < space->components; c++) {
            space_cell_unknowns(space, domain_cell(domain, row), c, unknowns);
            for (int i = 0, n = e->n_dofs; i < n; i++, entry += lanes)
                *entry = encode(
                    words, (uint32_t)(layout->offsets[f] + unknowns[domain_local_index(domain, row, e, i)]));
        }
    }
}

/* Kernels scatter a task's entries in the order in which they stand in memory. */
static void mark_first_writes(const setup_request *request, const cell_schedule *schedule, sumac_index task,
                              uint32_t *map, bool *written)
{
    const vector_layout *layout = request->layouts[0];
    const int lanes = request->packing.lanes, size = map_record_size(request);
    const int64_t n_written = (int64_t)layout_cell_dofs(layout, request->domain->block) * lanes;
    const int64_t end = (int64_t)schedule->task_start[task + 1] * schedule->batch_cells;
    for (int64_t position = (int64_t)schedule->task_start[task] * schedule->batch_cells; position < end;
         position += lanes) {
        uint32_t *dofs = map + position * size;
        for (int64_t i = 0; i < n_written; i++) {
            const uint32_t dof = dofs[i];
            if (dof >= (uint32_t)layout->length) continue;
            dofs[i] = written[dof] ? dof : dof | DOF_FIRST_WRITE;
            written[dof] = true;
        }
    }
}

sumac_status fill_map(const setup_request *request, const cell_schedule *schedule, uint32_t *map,
                      bool *written)
{
    if (!map) return SUMAC_OK;
    const int size = map_record_size(request), lanes = request->packing.lanes;
    uint32_t *section = map;
    for (int l = 0; l < request->n_layouts; l++) {
        const vector_layout *layout = request->layouts[l];
        fixed_word *words = NULL;
        const sumac_status status = find_fixed_words(layout, &words);
        if (status) return status;
#pragma omp parallel for num_threads(threads_available())
        for (int64_t position = 0; position < schedule_positions(schedule); position++)
            fill_section(request, layout, words, schedule->rows[position],
                         section + record_start(position, lanes, size));
        free(words);
        section += (int64_t)layout_cell_dofs(layout, request->domain->block) * lanes;
    }
    if (!schedule_is_colored(schedule)) return SUMAC_OK;
#pragma omp parallel num_threads(threads_available())
    for (sumac_index color = 0; color < schedule->n_colors; color++) {
#pragma omp for
        for (sumac_index task = schedule->color_start[color]; task < schedule->color_start[color + 1]; task++)
            mark_first_writes(request, schedule, task, map, written);
    }
    return SUMAC_OK;
}
