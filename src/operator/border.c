#include "operator/border.h"

static bool touches_ghosts(const loop_layouts *layouts, sumac_index cell)
{
    bool any = false;
    for (int l = 0; l < layouts->count; l++)
        for (int f = 0; f < layouts->list[l]->n_fields; f++)
            any |= space_cell_has_ghosts(layouts->list[l]->spaces[f], cell);
    return any;
}

/* A third of all cells are early, so that ranks with and without a border reach the wait together. */
static sumac_status split_domain(const cell_domain *whole, const loop_layouts *layouts, bool *in_border,
                                 cell_domain domains[STAGE_COUNT])
{
    sumac_index n_interior = 0;
    for (sumac_index k = 0; k < whole->n_active; k++) {
        const sumac_index cell = domain_cell(whole, whole->active[k]);
        in_border[cell] = touches_ghosts(layouts, cell);
        n_interior += !in_border[cell];
    }
    const sumac_index n_early = whole->n_active / 3 < n_interior / 2 ? whole->n_active / 3 : n_interior / 2;
    const sumac_index counts[STAGE_COUNT] = {n_early, whole->n_active - n_interior, n_interior - n_early};
    sumac_status status = SUMAC_OK;
    for (loop_stage stage = 0; stage < STAGE_COUNT && !status; stage++) {
        domains[stage] = *whole;
        domains[stage].n_active = 0;
        status = ALLOCATE(domains[stage].active, counts[stage]);
    }
    for (sumac_index k = 0; k < whole->n_active && !status; k++) {
        const loop_stage interior = domains[STAGE_EARLY].n_active < n_early ? STAGE_EARLY : STAGE_LATE;
        cell_domain *domain =
            &domains[in_border[domain_cell(whole, whole->active[k])] ? STAGE_BORDER : interior];
        domain->active[domain->n_active++] = whole->active[k];
    }
    return status;
}

/* Collective. Appends a field's excerpt to the compact layout. `fixed` has a flag for each own unknown. */
static sumac_status add_field(const sumac_space *space, sumac_status status, const bool *fixed,
                              space_excerpt *excerpt, vector_layout *compact)
{
    const sumac_index count = excerpt->space.n_unknowns;
    int64_t capacity = compact->n_fixed;
    bool *ghosts = NULL;
    if (!status) status = ALLOCATE(ghosts, space->ghosts.n_ghosts);
    if (!status) status = ghost_plan_fetch(&space->ghosts, status, sizeof *fixed, fixed, ghosts);
    if (!status)
        status = index_narrow(2 * ((int64_t)compact->length + count),
                              "unknowns beside other ranks, counted twice,", &(sumac_index){0});
    if (!status) status = RESERVE(compact->fixed, capacity, capacity + count);
    for (sumac_index k = 0; !status && k < count; k++)
        if (k < excerpt->n_copies ? fixed[excerpt->copies[k]] : ghosts[k - excerpt->n_copies])
            compact->fixed[compact->n_fixed++] = compact->length + k;
    compact->spaces[compact->n_fields] = &excerpt->space;
    compact->offsets[compact->n_fields++] = compact->length;
    if (!status) compact->length += count;
    free(ghosts);
    return status;
}

/* Collective. Cuts a layout down to the entries that the border's cells touch, and lists those. */
static sumac_status compact_layout(const vector_layout *layout, const bool *in_border,
                                   space_excerpt *excerpts, vector_layout *compact, sumac_index **entries)
{
    bool *fixed = NULL;
    sumac_status status = ALLOCATE(fixed, layout->length);
    for (sumac_index k = 0; !status && k < layout->n_fixed; k++) fixed[layout->fixed[k]] = true;
    for (int f = 0; !status && f < layout->n_fields; f++) {
        status = space_excerpt_create(layout->spaces[f], in_border, &excerpts[f]);
        status = add_field(layout->spaces[f], status, fixed + layout->offsets[f], &excerpts[f], compact);
    }
    free(fixed);
    if (!status) status = ALLOCATE(*entries, compact->length);
    sumac_index *next = *entries, ghost = layout->length;
    for (int f = 0; !status && f < layout->n_fields; f++)
        for (sumac_index k = 0; k < excerpts[f].space.n_unknowns; k++)
            *next++ = k < excerpts[f].n_copies ? layout->offsets[f] + excerpts[f].copies[k] : ghost++;
    return status;
}

static sumac_status create_halo(const operator_form *form, const vector_layout *layout,
                                const space_excerpt *excerpts, bool adds, vector_halo *halo)
{
    *halo = (vector_halo){
        .device = form->device, .precision = form->precision, .adds = adds, .n_fields = layout->n_fields};
    for (int f = 0; f < layout->n_fields; f++)
        halo->fields[f] = (halo_field){&layout->spaces[f]->ghosts, layout->offsets[f], excerpts[f].n_copies,
                                       excerpts[f].copies};
    return halo_create(halo);
}

sumac_status border_create(const operator_form *form, const loop_layouts *layouts, term_border **out)
{
    bool *in_border = NULL;
    sumac_status status = ALLOCATE(*out, 1);
    if (status) return status;
    term_border *border = *out;
    status = ALLOCATE(in_border, form->space->mesh->n_cells);
    if (!status) status = ALLOCATE(border->domains, form->n_regions);
    for (int r = 0; r < form->n_regions && !status; r++)
        status =
            split_domain(&form->regions[r].domain, layouts, in_border, border->domains[border->n_regions++]);

    if (!status) status = ALLOCATE(border->excerpts, layouts->count);
    border->layouts = *layouts;
    for (int l = 0; !status && l < layouts->count; l++) {
        border->layouts.list[l] = &border->compact[l];
        status = compact_layout(layouts->list[l], in_border, border->excerpts[l], &border->compact[l],
                                &border->entries[l]);
    }
    free(in_border);

    if (!status) status = create_halo(form, layouts->list[0], border->excerpts[0], true, &border->sums);
    for (int source = 0; !status && source < SOURCE_COUNT; source++) {
        const int l = layouts->of_source[source];
        if (l >= 0)
            status = create_halo(form, layouts->list[l], border->excerpts[l], false, &border->reads[source]);
    }
    return status;
}

void border_drop_excerpts(term_border *border)
{
    for (int l = 0; border->excerpts && l < border->layouts.count; l++)
        for (int f = 0; f < LAYOUT_MAX_FIELDS; f++) {
            space_excerpt_free(&border->excerpts[l][f]);
            border->compact[l].spaces[f] = NULL;
        }
    free(border->excerpts);
    border->excerpts = NULL;
}

void border_free(term_border *border)
{
    if (!border) return;
    border_drop_excerpts(border);
    for (int r = 0; r < border->n_regions; r++)
        for (loop_stage stage = 0; stage < STAGE_COUNT; stage++) free(border->domains[r][stage].active);
    free(border->domains);
    for (int l = 0; l < SETUP_MAX_LAYOUTS; l++) {
        free(border->compact[l].fixed);
        free(border->entries[l]);
    }
    for (int source = 0; source < SOURCE_COUNT; source++) halo_free(&border->reads[source]);
    halo_free(&border->sums);
    free(border);
}
