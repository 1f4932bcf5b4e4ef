#include "setup/domain.h"

sumac_status domain_of_block(const sumac_space *space, int block, const bool *selected, cell_domain *domain)
{
    const cell_block *cells = &space->mesh->blocks[block];
    const sumac_index *order = space->cell_order + cells->first_cell;
    *domain = (cell_domain){space->mesh, block, WHOLE_CELL, .n_rows = cells->n_cells};
    const sumac_status status = ALLOCATE(domain->active, domain->n_rows);
    for (sumac_index k = 0; k < domain->n_rows && !status; k++)
        if (!selected || selected[order[k]])
            domain->active[domain->n_active++] = order[k] - cells->first_cell;
    return status;
}

sumac_status domains_of_cells(const sumac_space *space, const char *tag, cell_domain **list, int *count)
{
    const sumac_mesh *mesh = space->mesh;
    bool *selected = NULL;
    sumac_status status = ALLOCATE(*list, mesh->n_blocks);
    *count = status ? 0 : mesh->n_blocks;
    if (!status && tag) status = ALLOCATE(selected, mesh->n_cells);
    if (!status && tag) status = mesh_select_cells(mesh, tag, selected);
    for (int b = 0; b < *count && !status; b++) status = domain_of_block(space, b, selected, &(*list)[b]);
    free(selected);
    return status;
}

/* A counting sort of the faces by their cells' places in the space's order. */
static sumac_status order_faces(const sumac_space *space, cell_domain *domain)
{
    sumac_index *next = NULL;
    sumac_status status = ALLOCATE(next, space->mesh->n_cells);
    if (!status) status = ALLOCATE(domain->active, domain->n_rows);
    if (!status && domain->n_rows) {
        for (sumac_index row = 0; row < domain->n_rows; row++) next[domain->faces[row].cell]++;
        for (sumac_index k = 0; k < space->mesh->n_cells; k++) {
            const sumac_index count = next[space->cell_order[k]];
            next[space->cell_order[k]] = domain->n_active;
            domain->n_active += count;
        }
        for (sumac_index row = 0; row < domain->n_rows; row++)
            domain->active[next[domain->faces[row].cell]++] = row;
    }
    free(next);
    return status;
}

/* Gives a domain, which has its block and its side, those of the faces that belong to it. */
static sumac_status take_faces(const sumac_space *space, const face_selection *all, cell_domain *domain)
{
    const cell_block *block = &space->mesh->blocks[domain->block];
    sumac_status status = ALLOCATE(domain->faces, all->count);
    if (!status) status = ALLOCATE(domain->inward, all->count);
    for (int64_t k = 0; k < all->count && !status; k++) {
        const mesh_side face = all->sides[k];
        if (face.cell < block->first_cell || face.cell - block->first_cell >= block->n_cells) continue;
        if (!domain_shape(domain)->tensor && face.side != domain->side) continue;
        domain->faces[domain->n_rows] = face;
        domain->inward[domain->n_rows++] = all->inward[k];
    }
    return status ? status : order_faces(space, domain);
}

sumac_status domains_of_faces(const sumac_space *space, const char *tag, bool needs_side, cell_domain **list,
                              int *count)
{
    const sumac_mesh *mesh = space->mesh;
    face_selection all = {0};
    *count = 0;
    sumac_status status = ALLOCATE(*list, (int64_t)mesh->n_blocks * MAX_SIDES);
    if (!status) status = mesh_select_faces(mesh, tag, needs_side, &all);
    if (!status && !tag) status = space_check_whole_boundary(space);
    if (!status) status = space_screen_sides(space, tag, all.sides, &all.count);
    if (!status) status = index_narrow(all.count, "faces", &(sumac_index){0});
    for (int b = 0; b < mesh->n_blocks; b++) {
        const reference_cell *shape = mesh->blocks[b].geometry->cell;
        for (int side = 0; side < shape_sides(shape) && !status; side++) {
            if (shape->tensor && side != permuted_side(shape->dim)) continue;
            (*list)[*count] = (cell_domain){.mesh = mesh, .block = b, .side = side};
            status = take_faces(space, &all, &(*list)[(*count)++]);
        }
    }
    free(all.sides);
    free(all.inward);
    return status;
}

void domain_free(cell_domain *domain)
{
    free(domain->inward);
    free(domain->faces);
    free(domain->active);
}
