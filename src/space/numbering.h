/* The ways in which a space gets its map. Each sets `n_unknowns`, and `nodes` or `host_map`. */
#pragma once

#include "mesh/periodic/seam.h"
#include "space/space.h"

enum {
    THREADED_CELLS = 4096 /* fewer are not worth a team of threads */
};

/** Our own numbering of a mesh that is no part: the next two steps. Needs `cell_order`, and sets `masks`. */
sumac_status numbering_of_whole(sumac_space *space, const sumac_space_options *options);

/** Collective. That of a rank's part, which also sets `masks` and `ghosts`. Needs `cell_order`. */
sumac_status numbering_of_part(sumac_space *space, const sumac_space_options *options);

/** Numbers the nodes along the curve. Needs `cell_order` and `masks`. */
sumac_status numbering_along_curve(sumac_space *space);

/** Puts the nodes of a link's source into the hanging face or edge. */
void numbering_take_coarse_nodes(node_map *map, const mesh_link *link);

/** Gives the nodes of periodic partners one number, and closes the gaps that this leaves. */
sumac_status numbering_join_periodic(sumac_space *space, const periodic_seam *seam);

/** Sets `periodic_sides` and `named_sides`. */
sumac_status periodic_note_sides(sumac_space *space, const periodic_seam *seam);

/** Collective. Sets `lost_boundary`, after the sides are noted. */
sumac_status periodic_note_boundary(sumac_space *space);

/** Refuses several components on a mesh with a pair that is no translation. */
sumac_status periodic_check_components(const sumac_mesh *mesh, int components);

/** Refuses a host's map that does not join the mesh's own pairs, and notes their sides. */
sumac_status periodic_check_host(sumac_space *space);

static inline named_pairs named_pairs_of(const sumac_space_options *options)
{
    return (named_pairs){options->n_periodic, options->periodic};
}

/** Validates and copies a host's map. Needs `masks`, as the host gave them, and validates those too. */
sumac_status numbering_from_host(sumac_space *space, const sumac_numbering *numbering);
