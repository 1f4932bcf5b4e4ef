/* The seam of a mesh: the links that join the faces of its periodic pairs. */
#pragma once

#include "core/disjoint_sets.h"
#include "mesh/periodic/match.h"
#include "mesh/tensor/hanging.h"

/** Starts zeroed. All arrays are owned. */
typedef struct {
    link_list faces; /* all that periodic_match found, those of the named pairs first */
    int64_t n_named; /* of them */

    /* The rest serves hanging nodes; see tensor/hanging_seam.h. */
    uint16_t *masks;   /* [n_cells], with what hangs inside the mesh; NULL if nothing hangs across the seam */
    link_list hanging; /* for the bits that the mesh's masks lack; each has its `anchor` */
    link_list coarse;  /* between coarse edges that are one, because the same fine edge hangs on both */
    sumac_index *ends; /* [2 edges]: disjoint sets of the ends of edges, see seam_edge_class; may be NULL */
} periodic_seam;

static inline bool mesh_has_seam(const sumac_mesh *mesh, named_pairs named)
{
    return named.count > 0 || mesh->periodic;
}

/** Joins the mesh's own pairs and the named ones. `ends` is made if anything hangs, or with `classes`, which
 * only a mesh that can be refined may ask for. Refuses a jump of two levels. Free the seam also after a
 * failure. */
sumac_status seam_create(const sumac_mesh *mesh, named_pairs named, bool classes, periodic_seam *seam);
void seam_free(periodic_seam *seam);

/** The side of either cell of a link between faces, given its corners there. Any `dim` of them tell it. */
static inline int link_side(const sumac_mesh *mesh, sumac_index cell, const uint8_t *corners)
{
    unsigned bits = 0;
    for (int k = 0; k < mesh->dim; k++) bits |= 1U << corners[k];
    int side = 0;
    while (bits & ~entity_corner_bits(shape_side(mesh_shape_of(mesh, cell), side))) side++;
    return side;
}
