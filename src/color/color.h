/* From "which units write which unknowns" to an order in which none collide. A unit is a cell or a group of
 * cells. */
#pragma once

#include "core/memory.h"

/** Units in an order in which no two of one color write the same unknown.
 *
 *   units:  | 2 7 9 | 0 4 | | 1 5 |      color c is units[start[c] .. start[c + 1]), in rising order
 *   start:  0       3     5 5     7      a color may be empty
 */
typedef struct {
    sumac_index n_colors;
    sumac_index *start; /* n_colors + 1, owned */
    sumac_index *units; /* owned */
} coloring;

/** Units with close numbers should lie close together, as in a space's order of cells. All arrays are
 * borrowed. */
typedef struct {
    sumac_index n_units;
    sumac_index n_unknowns;
    int per_unit; /* the unknowns that each unit lists, but the last may have fewer */
    int64_t n_listed;
    const sumac_index *unknowns; /* [n_listed], unit by unit; they may repeat within one */
    const uint8_t *hints;        /* optional, [n_units]: the color within its tile that a unit tries first */
    sumac_index tile_units;      /* about how many consecutive units form a cache tile */
} color_request;

/** Colors tile by tile, in linear time. Units that would form a small color join one of another tile.
 *  The result depends on the request alone, not on the threads. */
sumac_status coloring_create(const color_request *request, coloring *out);
void coloring_free(coloring *colors);
