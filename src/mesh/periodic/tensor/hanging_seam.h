/* The edges that a periodic seam joins, and the nodes that hang across it.
 *
 * A cell may hang across the seam by a face, as it does inside the mesh. In 3D it may also hang by an edge
 * alone, on a coarse cell that it reaches through several pairs.
 */
#pragma once

#include "mesh/periodic/seam.h"

/** Fills the rest of a seam that has its `faces`. */
sumac_status seam_join_edges(const sumac_mesh *mesh, periodic_seam *seam);

/** The same number, below the count of edges, for all edges that are one across the seam. */
static inline sumac_index seam_edge_class(const periodic_seam *seam, sumac_index edge)
{
    return seam->ends ? disjoint_sets_find(seam->ends, 2 * edge) / 2 : edge;
}

/** The edge of a cell between two corners. */
static inline sumac_index edge_between(const sumac_mesh *mesh, sumac_index cell, const uint8_t *corners)
{
    const int edge = edge_through(mesh->dim, corners[0], __builtin_ctz(corners[0] ^ corners[1]));
    return entities_of(mesh, 1, cell)[edge];
}

/** The edge of a link that runs from its corner k along one of its axes. */
static inline mesh_link edge_of_link(const mesh_link *link, int k, int axis)
{
    mesh_link edge = {link->cell, link->source, .dim = 1, .anchor = link->anchor};
    for (int end = 0; end < 2; end++) {
        edge.corners[end] = link->corners[k ^ end << axis];
        edge.source_corners[end] = link->source_corners[k ^ end << axis];
    }
    return edge;
}
