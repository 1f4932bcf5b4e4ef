/* Interpolation from one cell into another that overlaps it. */
#pragma once

#include "element/element.h"
#include "mesh/split.h"

/** The basis of an old cell at those nodes of a new one that lie in it. Starts zeroed. */
typedef struct {
    element_tables tables; /* at `n_points` nodes, which may be none */
    int nodes[ELEMENT_MAX_DOFS];
} nested_nodes;

/** Whether `placement` puts a node of `to` into a reference cell, up to rounding. */
bool nested_has_nodes(const reference_cell *shape, const element *to, const cell_placement *placement);

/** `placement` maps the reference cell of `to` to that of `from`. What `out` held is freed first. Free its
 *  tables in the end. */
sumac_status nested_nodes_find(const element *from, const element *to, const cell_placement *placement,
                               nested_nodes *out);
