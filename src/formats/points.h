/* What the points of an element list need before they are those of a mesh. */
#pragma once

#include "formats/entities.h"

/** Makes elements use, for a point that an earlier part has at the very same place, that earlier one. */
sumac_status points_merge_parts(entity_list *list, const entity_block *cells, int64_t *merged);

/** Whether the points that `nodes` name, or with NULL the first `count`, share one z up to rounding. */
bool points_are_flat(const entity_list *list, int64_t count, const int64_t *nodes);

/** Leaves as many coordinates as the cells have dimensions. Quadrilaterals must share one z. */
sumac_status points_fit_dimension(entity_list *list, const entity_block *cells);

/** Adds a point for each node that a serendipity cell lacks, where the cell's own map puts it. */
sumac_status points_complete_cells(entity_list *list, entity_block *cells, int64_t *completed);
