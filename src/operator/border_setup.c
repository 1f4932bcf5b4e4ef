#include "operator/border.h"

static bool touches_ghosts(const operator_term *term, sumac_index cell)
{
    bool any = false;
    for (int l = 0; l < term->n_layouts; l++)
        for (int b = 0; b < term->layouts[l]->n_blocks; b++)
            any |= space_cell_has_ghosts(term->layouts[l]->spaces[b], cell);
    return any;
}

/* A third of all cells are early, so that ranks with and without a border reach the wait together. */
static sumac_status split_domain(const operator_term *term, bool *in_border, cell_domain *domains)
{
    const cell_domain *whole = &term->form->domain;
    sumac_index n_interior = 0;
    for (sumac_index k = 0; k < whole->n_active; k++) {
        const sumac_index cell = domain_cell(whole, whole->active[k]);
        in_border[cell] = touches_ghosts(term, cell);
        n_interior += !in_border[cell];
    }
    const sumac_index n_early = whole->n_active / 3 < n_interior / 2 ? whole->n_active / 3 : n_interior / 2;
    const sumac_index counts[CELLS_KINDS] = {n_early, whole->n_active - n_interior, n_interior - n_early};
    sumac_status status = SUMAC_OK;
    for (int kind = 0; kind < CELLS_KINDS && !status; kind++) {
        domains[kind] = *whole;
        domains[kind].n_active = 0;
        status = ALLOCATE(domains[kind].active, counts[kind]);
    }
    for (sumac_index k = 0; k < whole->n_active && !status; k++) {
        const int interior = domains[CELLS_EARLY].n_active < n_early ? CELLS_EARLY : CELLS_LATE;
        cell_domain *domain =
            &domains[in_border[domain_cell(whole, whole->active[k])] ? CELLS_BORDER : interior];
        domain->active[domain->n_active++] = whole->active[k];
    }
    return status;
}

static sumac_status add_fixed(vector_layout *compact, int64_t *capacity, sumac_index entry)
{
    const sumac_status status = RESERVE(compact->fixed, *capacity, compact->n_fixed + 1);
    if (!status) compact->fixed[compact->n_fixed++] = entry;
    return status;
}

/* Collective. `fixed` has a flag for each of the block's owned unknowns. */
static sumac_status add_block(const sumac_space *space, sumac_status status, const bool *fixed,
                              space_excerpt *excerpt, vector_layout *compact, int64_t *capacity)
{
    bool *ghosts = NULL;
    if (!status) status = ALLOCATE(ghosts, space->ghosts.n_ghosts);
    if (!status) status = ghost_plan_fetch(&space->ghosts, status, sizeof *fixed, fixed, ghosts);
    if (!status)
        status = index_narrow(2 * ((int64_t)compact->length + excerpt->space.n_unknowns),
                              "unknowns beside other ranks, counted twice,", &(sumac_index){0});
    for (sumac_index k = 0; !status && k < excerpt->space.n_unknowns; k++)
        if (k < excerpt->n_copies ? fixed[excerpt->copies[k]] : ghosts[k - excerpt->n_copies])
            status = add_fixed(compact, capacity, compact->length + k);
    compact->spaces[compact->n_blocks] = &excerpt->space;
    compact->offsets[compact->n_blocks++] = compact->length;
    if (!status) compact->length += excerpt->space.n_unknowns;
    free(ghosts);
    return status;
}

static sumac_status compact_layout(const vector_layout *layout, const bool *in_border,
                                   space_excerpt *excerpts, vector_layout *compact)
{
    bool *fixed = NULL;
    int64_t capacity = 0;
    sumac_status status = ALLOCATE(fixed, layout->length);
    for (sumac_index k = 0; !status && k < layout->n_fixed; k++) fixed[layout->fixed[k]] = true;
    compact->dofs_per_cell = layout->dofs_per_cell;
    for (int b = 0; !status && b < layout->n_blocks; b++) {
        status = space_excerpt_create(layout->spaces[b], in_border, &excerpts[b]);
        status = add_block(layout->spaces[b], status, fixed + layout->offsets[b], &excerpts[b], compact,
                           &capacity);
    }
    free(fixed);
    return status;
}

static sumac_status list_entries(const vector_layout *layout, const space_excerpt *excerpts,
                                 sumac_index length, sumac_index **entries)
{
    const sumac_status status = ALLOCATE(*entries, length);
    sumac_index *next = *entries, ghost = layout->length;
    for (int b = 0; !status && b < layout->n_blocks; b++)
        for (sumac_index k = 0; k < excerpts[b].space.n_unknowns; k++)
            *next++ = k < excerpts[b].n_copies ? layout->offsets[b] + excerpts[b].copies[k] : ghost++;
    return status;
}

static sumac_status create_halo(operator_term *term, int layout, const space_excerpt *excerpts, bool adds,
                                vector_halo *halo)
{
    const vector_layout *blocks = term->layouts[layout];
    *halo = (vector_halo){.device = term->form->device,
                          .precision = term->form->precision,
                          .adds = adds,
                          .n_blocks = blocks->n_blocks};
    for (int b = 0; b < blocks->n_blocks; b++)
        halo->blocks[b] = (halo_block){&blocks->spaces[b]->ghosts, blocks->offsets[b], excerpts[b].n_copies,
                                       excerpts[b].copies};
    const sumac_status status = halo_create(halo);
    term->border->cells.setup.copies += halo->lists.bytes > 0;
    term->border->cells.setup.bytes += halo->lists.bytes;
    return status;
}

static bool reads_source(const operator_term *term, int source)
{
    if (source == SOURCE_STATE) return term->mode.state != NULL;
    return source < SOURCE_FIELDS + form_count(term->form, ROLE_FIELD);
}

typedef space_excerpt layout_excerpts[LAYOUT_MAX_BLOCKS];

static sumac_status set_up_cells(operator_term *term, const bool *in_border, layout_excerpts *excerpts)
{
    term_border *border = term->border;
    operator_term *cells = &border->cells;
    sumac_status status = term_plan(cells);
    for (int l = 0; !status && l < term->n_layouts; l++) {
        status = compact_layout(term->layouts[l], in_border, excerpts[l], &border->layouts[l]);
        if (!status)
            status =
                list_entries(term->layouts[l], excerpts[l], border->layouts[l].length, &border->entries[l]);
        cells->layouts[l] = &border->layouts[l];
    }
    if (!status && border->domains[CELLS_BORDER].n_active)
        status = term_set_up(cells, &border->domains[CELLS_BORDER], (setup_sequence){0});
    if (!status) status = create_halo(term, 0, excerpts[0], true, &border->sums);
    for (int source = 0; !status && source < SOURCE_COUNT; source++) {
        const int layout = term->source_layouts[source];
        if (reads_source(term, source))
            status = create_halo(term, layout, excerpts[layout], false, &border->reads[source]);
    }
    return status;
}

static sumac_status set_up_interior(operator_term *term)
{
    term_border *border = term->border;
    bool *written = NULL;
    sumac_status status = ALLOCATE(written, term->layouts[0]->length);
    if (!status) status = term_plan(&border->early);
    if (!status && border->domains[CELLS_EARLY].n_active)
        status = term_set_up(&border->early, &border->domains[CELLS_EARLY], (setup_sequence){written, true});
    if (!status) status = term_set_up(term, &border->domains[CELLS_LATE], (setup_sequence){written, false});
    free(written);
    return status;
}

sumac_status border_create(operator_term *term)
{
    bool *in_border = NULL;
    layout_excerpts *excerpts = NULL;
    sumac_status status = ALLOCATE(term->border, 1);
    if (status) return status;
    term_border *border = term->border;
    border->early = border->cells = (operator_term){.form = term->form, .mode = term->mode};
    status = ALLOCATE(in_border, term->form->domain.mesh->n_cells);
    if (!status) status = ALLOCATE(excerpts, term->n_layouts);
    if (!status) status = split_domain(term, in_border, border->domains);
    if (!status) status = set_up_cells(term, in_border, excerpts);
    for (int l = 0; excerpts && l < term->n_layouts; l++)
        for (int b = 0; b < term->layouts[l]->n_blocks; b++) {
            space_excerpt_free(&excerpts[l][b]);
            border->layouts[l].spaces[b] = term->layouts[l]->spaces[b];
        }
    free(excerpts);
    free(in_border);
    return status ? status : set_up_interior(term);
}

void border_free(term_border *border)
{
    if (!border) return;
    kernels_free(&border->cells.kernels);
    setup_free(border->cells.form->device, &border->cells.setup);
    kernels_free(&border->early.kernels);
    setup_free(border->early.form->device, &border->early.setup);
    for (int kind = 0; kind < CELLS_KINDS; kind++) free(border->domains[kind].active);
    for (int l = 0; l < SETUP_MAX_LAYOUTS; l++) {
        free(border->layouts[l].fixed);
        free(border->entries[l]);
    }
    for (int source = 0; source < SOURCE_COUNT; source++) halo_free(&border->reads[source]);
    halo_free(&border->sums);
    free(border);
}
