/* The map from a cell's slots to nodes, stored part by part.
 *
 * A cell has 3^dim parts: vertices, edges, faces and its interior. The nodes inside a part are numbered in a
 * row, so the map holds only the least of them, and how the row is turned against the cell's axes. At degree
 * 4 that is a quarter of the memory of one index a slot.
 */
#pragma once

#include "mesh/mesh.h"

enum {
    PARTS_MAX = 27,
    /* The bits of a turn. */
    TURN_FIRST_FALLS = 1, /* the numbers fall along the lower of the part's axes */
    TURN_SECOND_FALLS = 2,
    TURN_SWAPPED = 4, /* they run fastest along the second axis */
    TURN_COUNT = 8
};

/** The same in every cell. */
typedef struct {
    int place[3]; /* on each axis: 0 at the lower end, 1 between the ends, 2 at the upper end */
    int dim;
    int axes[3]; /* the first `dim` count: those along which it extends, rising */
    int corner;  /* its lowest */
    int slot;    /* its lowest */
    int n_nodes;
} cell_part;

/** All arrays are owned. */
typedef struct {
    int degree;
    int n_slots;
    int n_parts; /* those that have nodes, in tensor order; up to degree 2 they are the slots */
    cell_part parts[PARTS_MAX];
    uint8_t *slot_parts; /* [n_slots] */
    int16_t *offsets;    /* [n_slots][TURN_COUNT]: from the part's least node to the slot's */
    sumac_index *least;  /* [n_cells][n_parts] */
    uint8_t *turns;      /* [n_cells][n_parts]; NULL up to degree 2 */
} node_map;

/** Fills the tables and allocates the rest. After a failure the map must still be freed. */
sumac_status node_map_create(const sumac_mesh *mesh, int degree, node_map *map);
void node_map_free(node_map *map);

static inline sumac_index node_map_get(const node_map *map, sumac_index cell, int slot)
{
    const int64_t entry = (int64_t)cell * map->n_parts + map->slot_parts[slot];
    return map->least[entry] + (map->turns ? map->offsets[slot * TURN_COUNT + map->turns[entry]] : 0);
}

/** All of a cell's nodes: `nodes` is [n_slots]. */
void node_map_load(const node_map *map, sumac_index cell, sumac_index *nodes);

/** Stores a cell of `from` as one of `to`, with numbers[node] for each node. */
void node_map_translate(const node_map *from, sumac_index cell, const sumac_index *numbers, node_map *to,
                        sumac_index to_cell);

/** The reverse of loading. The nodes of each part must be a row that some turn describes. */
void node_map_store(node_map *map, sumac_index cell, const sumac_index *nodes);
