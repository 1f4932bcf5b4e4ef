#include "space/map.h"

#include <string.h>

static void add_entity(entity_map *map, const element *e, int dim, int index)
{
    const reference_entity *own = &e->cell->entities[dim][index];
    map_entity *entity = &map->entities[map->n_entities];
    *entity = (map_entity){
        dim, index, e->entity_dofs[dim][index], own->corners, entity_corner_bits(own), .n_orientations = 1};
    const int count = entity->inner.count;
    if (count > 1 && dim < e->cell->dim) entity->n_orientations = own->shape->n_orientations;
    for (int o = 0, led[MAX_SIDE_CORNERS] = {0}; o < entity->n_orientations; o++) {
        for (int k = 0; k < shape_corners(own->shape); k++) {
            const int shared = own->shape->orientations[o][k];
            if (shared < 2) entity->leading[o][shared] = own->corners[k];
            if (shared == 0) entity->starting_at[k][led[k]++] = (uint8_t)o;
        }
        for (int m = 0; m < count; m++) {
            map_dof *dof = &map->dofs[entity->inner.dofs[o * count + m]];
            dof->entity = (uint16_t)map->n_entities;
            dof->offsets[o] = (uint16_t)m;
        }
    }
    map->by_corners[entity->corner_bits] = (uint8_t)map->n_entities++;
}

sumac_status entity_map_create(const element *e, const cell_block *cells, entity_map *map)
{
    *map = (entity_map){.first_cell = cells->first_cell, .n_dofs = e->n_dofs};
    sumac_status status = ALLOCATE(map->dofs, e->n_dofs);
    for (int local = 0; local < e->n_dofs && !status; local++)
        for (int d = 0; d <= e->cell->dim; d++)
            for (int i = 0; i < e->cell->n_entities[d]; i++)
                if (e->entity_dofs[d][i].count && e->entity_dofs[d][i].dofs[0] == local)
                    add_entity(map, e, d, i);
    for (int k = 0; k < map->n_entities; k++) {
        int n_within = 0;
        for (int j = 0; j < map->n_entities; j++)
            n_within += !(map->entities[j].corner_bits & ~map->entities[k].corner_bits);
        if (n_within == 1) map->keys[map->n_keys++] = (uint8_t)k;
    }
    const int64_t n_entries = (int64_t)cells->n_cells * map->n_entities;
    if (!status) status = ALLOCATE(map->first, n_entries);
    if (!status && map->n_entities < e->n_dofs) status = ALLOCATE(map->orientations, n_entries);
    return status;
}

void entity_map_free(entity_map *map)
{
    free(map->dofs);
    free(map->first);
    free(map->orientations);
}

void entity_map_load(const entity_map *map, sumac_index cell, sumac_index *nodes)
{
    const sumac_index *first = map->first + entity_map_row(map, cell);
    if (!map->orientations) {
        memcpy(nodes, first, (size_t)map->n_dofs * sizeof *nodes);
        return;
    }
    const uint8_t *orientations = map->orientations + entity_map_row(map, cell);
    for (const map_dof *dof = map->dofs, *end = dof + map->n_dofs; dof < end; dof++)
        *nodes++ = first[dof->entity] + dof->offsets[orientations[dof->entity]];
}
