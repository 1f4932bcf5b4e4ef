/* 2:1 balance across periodic pairs, in a whole mesh and on ranks. */
#pragma once

#include "mesh/periodic/seam.h"
#include "mesh/tensor/hanging.h"
#include "partition/part.h"

/** marks_balance, also across the mesh's own pairs and the named ones. */
sumac_status marks_balance_across(const sumac_mesh *mesh, named_pairs named, const midpoint *hanging,
                                  int8_t *marks);

/** The next mesh of a multigrid hierarchy: every family is coarsened once, where balance allows, also across
 *  the named pairs. `coarse` is NULL, with success, if none can be. Collective; a part keeps its region. */
sumac_status mesh_coarsen_across(const sumac_mesh *mesh, named_pairs named, sumac_mesh **coarse);

/** Collective. Partners may lie anywhere, so this adds to a wide mesh, from all ranks, the cells that touch a
 *  periodic face. */
sumac_status ghosted_add_seam(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide,
                              named_pairs named, ghosted_mesh *out);

/** What a rank needs to balance its marks across pairs. Starts zeroed, and stays so where there are none. */
typedef struct {
    ghosted_mesh wide; /* from ghosted_add_seam */
    periodic_seam seam;
} part_seam;

/** Collective. Free it also after a failure. */
sumac_status part_seam_create(sumac_comm *comm, sumac_status status, const ghosted_mesh *wide,
                              named_pairs named, part_seam *out);
void part_seam_free(part_seam *part);

/** Collective. Passes the marks once across the pairs. Sets `raised` if that of an own cell of `wide` rises.
 */
sumac_status part_seam_raise(sumac_comm *comm, sumac_status status, const part_seam *part,
                             const ghosted_mesh *wide, bool *raised);
