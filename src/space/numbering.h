/* The ways in which a space gets its map. Each sets `n_unknowns`, and `nodes` or `host_map`. */
#pragma once

#include "space/space.h"

enum {
    THREADED_CELLS = 4096 /* fewer are not worth a team of threads */
};

/** Our own numbering of a mesh that is no part: the next two steps. Needs `cell_order`, and sets `masks`. */
sumac_status numbering_of_whole(sumac_space *space, const sumac_space_options *options);

/** Collective. That of a rank's part, which also sets `ghosts`. Needs `cell_order`. */
sumac_status numbering_of_part(sumac_space *space, const sumac_space_options *options);

/** Numbers the nodes along the curve. Needs `cell_order` and `masks`. */
sumac_status numbering_along_curve(sumac_space *space);

/** Gives the nodes of periodic partners one number, and closes the gaps that this leaves. */
sumac_status numbering_join_periodic(sumac_space *space, const sumac_space_options *options);

/** Validates and copies a host's map. Needs `masks`, as the host gave them, and validates those too. */
sumac_status numbering_from_host(sumac_space *space, const sumac_numbering *numbering);
