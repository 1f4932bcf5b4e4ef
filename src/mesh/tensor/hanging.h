/* Hanging vertices, and the masks and links that follow from them.
 *
 * Refinement knows which vertices it put in the middle of an edge or face, and in a mesh of leaf cells they
 * are found from the geometry. From there on the two take the same steps, which use no coordinates.
 *
 * The anchor of a fine cell is the corner that it shares with the coarse cells on which it hangs.
 */
#pragma once

#include "mesh/stages.h"
#include "mesh/tensor/corners.h"

/** What a vertex is the middle of. A table of them has an entry for every vertex, and starts zeroed. */
typedef struct {
    int n_parents;          /* 0, or the 2 ends of an edge, or the 4 corners of a face */
    sumac_index parents[4]; /* vertices, in tensor order */
    sumac_index source;     /* a cell that has this edge or face, once hanging_find_sources has run */
} midpoint;

/** For an edge or a face of a cell with these vertices. */
static inline midpoint midpoint_of(const sumac_index *vertices, cell_span span)
{
    midpoint middle = {.n_parents = 1 << span_dim(span)};
    for (int k = 0; k < middle.n_parents; k++) middle.parents[k] = vertices[span_corner(span, k)];
    return middle;
}

/** Where the parents lie in the source. */
static inline cell_span midpoint_span(const sumac_mesh *mesh, const midpoint *middle)
{
    return span_between(corner_of(mesh, middle->source, middle->parents[0]),
                        corner_of(mesh, middle->source, middle->parents[middle->n_parents - 1]));
}

/** Where among the corners of a link this corner of its cell is. */
static inline int link_position(const mesh_link *link, int corner)
{
    int k = 0;
    while (link->corners[k] != corner) k++;
    return k;
}

/** Finds the hanging vertices of a mesh that has its topology from their positions, and enters them in a
 *  zeroed table. Sets `any_hangs` if there are some, and refuses misplaced ones. */
sumac_status hanging_find_midpoints(const sumac_mesh *mesh, const vertex_cells *around, midpoint *table,
                                    bool *any_hangs);

/** Clears the entries whose edge or face no cell has, so that those of the hanging vertices remain. Takes the
 *  hanging faces, and the coarse ones that they lie in, out of the boundary. */
void hanging_find_sources(sumac_mesh *mesh, const vertex_cells *around, midpoint *table);

/** Then makes the masks and links. Refuses hanging vertices that masks cannot express. */
sumac_status hanging_link_cells(sumac_mesh *mesh, const midpoint *table);

/** Numbers the topology of a mesh of any shape, and then takes both steps unless `table` is NULL. */
sumac_status mesh_connect_cells(sumac_mesh *mesh, midpoint *table);

/** The inverse: makes the table, sources included, from a mesh's links. It is NULL if there are none, and the
 *  caller frees it. */
sumac_status hanging_table_create(const sumac_mesh *mesh, midpoint **table);
