/* What the points of an entity list need before they are those of a mesh. */
#pragma once

#include "formats/entities.h"

/** Makes entities use, for a point that an earlier piece has at the very same place, that earlier one. */
sumac_status points_merge_pieces(entity_list *list);

/** Whether the points share one z up to rounding: all of them, or only those of the cells. */
bool points_are_flat(const entity_list *list, bool only_of_cells);

/** Leaves as many coordinates as the cells have dimensions. Cells in 2D must share one z. */
sumac_status points_fit_dimension(entity_list *list, int dim);

/** Adds a point for each node that a serendipity cell lacks, where the cell's own map puts it. */
sumac_status points_complete_cells(entity_list *list, entity_block *cells);
