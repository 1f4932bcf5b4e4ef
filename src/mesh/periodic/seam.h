/* What a mesh's topology gains when the faces of periodic pairs are joined: the seam.
 *
 * A cell may hang across the seam by a face, as it does inside the mesh. In 3D it may also hang by an edge
 * alone, on a coarse cell that it reaches through several pairs.
 */
#pragma once

#include "core/disjoint_sets.h"
#include "mesh/periodic/match.h"

/** Starts zeroed. All arrays are owned. */
typedef struct {
    link_list faces;   /* all that periodic_match found, those of the named pairs first */
    int64_t n_named;   /* of them */
    uint16_t *masks;   /* [n_cells], with what hangs inside the mesh; NULL if nothing hangs across the seam */
    link_list hanging; /* for the bits that the mesh's masks lack; each has its `anchor` */
    link_list coarse;  /* between coarse edges that are one, because the same fine edge hangs on both */
    link_list halves;  /* for each fine edge of any link: the coarse edge. The anchor is corners[0] */
    sumac_index *ends; /* [2 edges]: disjoint sets of the ends of edges, see seam_edge_class; may be NULL */
} periodic_seam;

static inline bool mesh_has_seam(const sumac_mesh *mesh, named_pairs named)
{
    return named.count > 0 || mesh->periodic;
}

/** Joins the mesh's own pairs and the named ones. Without `classes`, `ends` is made only if anything hangs.
 *  Refuses a jump of two levels. Free the seam also after a failure. */
sumac_status seam_create(const sumac_mesh *mesh, named_pairs named, bool classes, periodic_seam *seam);
void seam_free(periodic_seam *seam);

/** The same number, below the count of edges, for all edges that are one across the seam. */
static inline sumac_index seam_edge_class(const periodic_seam *seam, sumac_index edge)
{
    return disjoint_sets_find(seam->ends, 2 * edge) / 2;
}

/** The edge of a cell between two corners. */
static inline sumac_index edge_between(const sumac_mesh *mesh, sumac_index cell, const uint8_t *corners)
{
    return edges_of(mesh, cell)[edge_through(mesh->dim, corners[0], __builtin_ctz(corners[0] ^ corners[1]))];
}

/** The side of a cell with these corners. */
static inline int side_between(int dim, const uint8_t *corners)
{
    return span_side(span_between(corners[0], corners[(1 << (dim - 1)) - 1]));
}

/** Where among the corners of a link this corner of its cell is. */
static inline int link_position(const mesh_link *link, int corner)
{
    int k = 0;
    while (link->corners[k] != corner) k++;
    return k;
}
