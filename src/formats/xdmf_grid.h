/* One uniform grid of an XDMF file. */
#pragma once

#include "formats/xdmf.h"

typedef struct {
    const xml_node *node;
    const xml_node *topology;
    const xml_node *geometry;
} xdmf_grid;

/** Starts a part with the grid's points. */
sumac_status xdmf_add_points(xdmf_file *file, const xdmf_grid *grid, entity_list *list);

/** Reads the attribute called `wanted` or, with NULL, those that hold tags by convention. */
sumac_status xdmf_read_tags(xdmf_file *file, const xdmf_grid *grid, const char *wanted, tag_arrays *tags);

/** Adds the grid's elements, and the names of its tags. See entity_kind for `repeats`. */
sumac_status xdmf_add_entities(xdmf_file *file, const xdmf_grid *grid, const tag_arrays *tags, bool repeats,
                               entity_list *list);
