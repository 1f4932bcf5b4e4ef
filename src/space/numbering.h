/* The ways in which a space gets its map. Each sets `n_unknowns`, and `nodes` or `host_map`. */
#pragma once

#include "space/space.h"

/** Numbers the nodes along the curve. Needs `cell_order` and `masks`. */
sumac_status numbering_along_curve(sumac_space *space);

/** Gives the nodes of periodic partners one number, and closes the gaps that this leaves. */
sumac_status numbering_join_periodic(sumac_space *space, const sumac_space_options *options);

/** Validates and copies a host's map. Needs `masks`, as the host gave them, and validates those too. */
sumac_status numbering_from_host(sumac_space *space, const sumac_numbering *numbering);
