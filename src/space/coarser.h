/* Spaces that lie within a given one, with its components and its periodic pairs. */
#pragma once

#include "space/space.h"

/** The degree, which must be above 1, is halved and rounded down. */
sumac_status space_create_of_half_degree(const sumac_space *fine, sumac_space **coarse);

/** Collective. mesh_coarsen_across for the space's mesh and its pairs. */
sumac_status space_coarsen_mesh(const sumac_space *space, sumac_mesh **coarse);

/** At degree 1, on a mesh that the space's own refines. `coarse` is NULL, with success, if the space has an
 * application's numbering, or if its periodic faces do not match on that mesh. */
sumac_status space_create_on_coarser_mesh(const sumac_space *fine, const sumac_mesh *mesh,
                                          sumac_space **coarse);
