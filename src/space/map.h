/* The map from the cells of one block to their nodes, stored entity by entity.
 *
 * The nodes inside a vertex, an edge, a face or an interior have consecutive numbers. So for each entity of a
 * cell the map holds only the first number, and the orientation in which the cell meets the entity. For
 * hexahedra of degree 4 that is a quarter of the memory of one index for each local index.
 */
#pragma once

#include "mesh/mesh.h"

enum {
    MAX_ENTITIES = MAX_CORNERS + MAX_EDGES + MAX_SIDES + 1,
    MAX_ORIENTATIONS = 2 * MAX_SIDE_CORNERS
};

/** An entity of the reference cell that has DoFs. */
typedef struct {
    int dim, index;
    entity_dofs inner;      /* borrowed from the element */
    const uint8_t *corners; /* of the cell; borrowed from its shape */
    unsigned corner_bits;
    int n_orientations; /* 1 if the orientation cannot matter */
    /* [orientation]: the cell's corners that are the shared entity's first two. No two orientations have the
     * same pair. */
    uint8_t leading[MAX_ORIENTATIONS][2];
    uint8_t starting_at[MAX_SIDE_CORNERS][2]; /* of a face: the two orientations that corners[k] leads */
} map_entity;

/** Where the map finds the node of one local index. */
typedef struct {
    uint16_t entity;
    uint16_t offsets[MAX_ORIENTATIONS]; /* from the entity's first node */
} map_dof;

/** All arrays are owned. */
typedef struct {
    sumac_index first_cell;
    int n_dofs, n_entities;
    map_entity entities[MAX_ENTITIES];    /* in the order of their least local indices */
    uint8_t by_corners[1 << MAX_CORNERS]; /* [corner_bits]: which of them has these corners */
    map_dof *dofs;                        /* [n_dofs] */
    sumac_index *first;                   /* [cells][n_entities] */
    uint8_t *orientations;                /* [cells][n_entities]; NULL if each entity has one DoF */
    /* The entities that have no other one in their boundary: for Lagrange elements, the vertices. */
    int n_keys;
    uint8_t keys[MAX_ENTITIES];
} entity_map;

/** Fills the tables, and allocates `first` and `orientations` as zeros. Free the map also after a failure. */
sumac_status entity_map_create(const element *e, const cell_block *cells, entity_map *map);
void entity_map_free(entity_map *map);

/** Where a cell's row starts in `first` and `orientations`. */
static inline int64_t entity_map_row(const entity_map *map, sumac_index cell)
{
    return (int64_t)(cell - map->first_cell) * map->n_entities;
}

static inline sumac_index entity_map_get(const entity_map *map, sumac_index cell, int local)
{
    const map_dof *dof = &map->dofs[local];
    const int64_t entry = entity_map_row(map, cell) + dof->entity;
    return map->first[entry] + (map->orientations ? dof->offsets[map->orientations[entry]] : 0);
}

/** All of a cell's nodes: `nodes` is [n_dofs]. */
void entity_map_load(const entity_map *map, sumac_index cell, sumac_index *nodes);
