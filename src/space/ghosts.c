/* A part's ghosts, as callers and other stages see them. */
#include "space/numbering.h"

sumac_status sumac_space_get_global_unknowns(const sumac_space *space, int64_t *numbers, int64_t length)
{
    sumac_status status = REQUIRE(space);
    if (!status)
        status = space_check_array(numbers, "the array of numbers", length, space_local_unknowns(space));
    for (sumac_index u = 0; !status && u < length; u++) numbers[u] = ghost_plan_global(&space->ghosts, u);
    return status;
}

sumac_status sumac_space_fetch_ghosts(const sumac_space *space, double *values, int64_t length)
{
    if (!space) return REQUIRE(space);
    comm_enter(space_comm(space));
    sumac_status status =
        space_check_array(values, "the array of values", length, space_local_unknowns(space));
    double *ghosts = status || !values ? NULL : values + space->n_unknowns;
    status = ghost_plan_fetch(&space->ghosts, status, sizeof *values, values, ghosts);
    return comm_agree(space_comm(space), status);
}

bool space_cell_has_ghosts(const sumac_space *space, sumac_index cell)
{
    if (!space->ghosts.n_ghosts) return false;
    const entity_map *map = &space_block_of(space, cell)->map;
    const sumac_index *first = map->first + entity_map_row(map, cell);
    bool any = false;
    for (int k = 0; k < map->n_entities; k++) any |= first[k] * space->components >= space->n_unknowns;
    return any;
}

/* `numbers` comes with 1 for each node that the cells have, and leaves with the new numbers of those. */
static sumac_status list_copies(const sumac_space *space, sumac_index *numbers, space_excerpt *out)
{
    const int components = space->components;
    const sumac_index n_owned = space->n_unknowns / components;
    sumac_index count = 0;
    for (sumac_index node = 0; node < n_owned; node++) count += numbers[node];
    const sumac_status status = ALLOCATE(out->copies, (int64_t)count * components);
    for (sumac_index node = 0; !status && node < n_owned; node++) {
        if (!numbers[node]) continue;
        numbers[node] = out->n_copies / components;
        for (int c = 0; c < components; c++) out->copies[out->n_copies++] = node * components + c;
    }
    for (sumac_index k = 0; k < space->ghosts.n_ghosts / components; k++) numbers[n_owned + k] = count + k;
    return status;
}

sumac_status space_excerpt_create(const sumac_space *space, const bool *cells, space_excerpt *out)
{
    const sumac_index n_cells = space->mesh->n_cells;
    sumac_index *numbers = NULL;
    *out = (space_excerpt){.space = *space};
    sumac_status status = space_create_maps(&out->space);
    if (!status) status = ALLOCATE(numbers, space_local_unknowns(space) / space->components);
    for (sumac_index cell = 0; !status && cell < n_cells; cell++)
        for (int local = 0; cells[cell] && local < space_element(space, cell)->n_dofs; local++)
            numbers[entity_map_get(&space_block_of(space, cell)->map, cell, local)] = 1;
    if (!status) status = list_copies(space, numbers, out);
    for (sumac_index cell = 0; !status && cell < n_cells; cell++)
        if (cells[cell]) numbering_translate(space, cell, numbers, &out->space, cell);
    out->space.n_unknowns = out->n_copies + space->ghosts.n_ghosts;
    out->space.ghosts = (ghost_plan){0};
    free(numbers);
    return status;
}

void space_excerpt_free(space_excerpt *excerpt)
{
    space_free_maps(&excerpt->space);
    free(excerpt->copies);
}
