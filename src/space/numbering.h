/* The steps by which a space gets its unknowns. */
#pragma once

#include "mesh/periodic/seam.h"
#include "space/space.h"

/** A space with its elements, room for `cell_order` and `cell_parity`, and no unknowns. The options must be
 *  complete and valid. Destroy it also after a failure. */
sumac_status space_start(const sumac_mesh *mesh, const sumac_space_options *options, sumac_space **space);

/** Gives each block an empty map, without freeing the one it had. Free them also after a failure. */
sumac_status space_create_maps(sumac_space *space);
void space_free_maps(sumac_space *space);

/** Sets `masks` unless all would be 0. Cell k gets masks[cells[k]], or without `cells` masks[k]. */
sumac_status space_copy_masks(sumac_space *space, const uint16_t *masks, const sumac_index *cells);

/** Gives each cell of a tensor block one bit for each direction of the lattice around it. Where the mesh
 *  is a lattice, cells of one parity never touch, which makes it a good guess at a color. Each region of
 *  cells that share faces starts from its first cell in `order`, which lists the block's cells. `parity` is
 * for the whole mesh, and must come zeroed. */
sumac_status parity_find(const sumac_mesh *mesh, const cell_block *block, const sumac_index *order,
                         uint8_t *parity);

/* ---- Each numbering needs `cell_order`, and sets `n_unknowns` and the maps. ---- */

/** Without periodic pairs. Needs `masks`. */
sumac_status numbering_in_order(sumac_space *space);

/** Of a whole mesh: in order, and then the periodic nodes are joined. Also sets `masks`. */
sumac_status numbering_of_whole(sumac_space *space, named_pairs named);

/** Collective. Of a rank's part. Also sets `masks` and `ghosts`. */
sumac_status numbering_of_part(sumac_space *space);

/** Validates and copies an application's map and masks. */
sumac_status numbering_from_application(sumac_space *space, const sumac_numbering *numbering, bool plain);

/** An application's map for `coarse`, of a lower degree, that joins its nodes wherever `fine` does. */
sumac_status numbering_from_finer_application(sumac_space *coarse, const sumac_space *fine);

/** For a link of the mesh or the seam. With `sets`, joins each node in it with the source's there. Without,
 *  the cell takes the source's nodes in place of its own. */
void numbering_follow_link(sumac_space *space, const mesh_link *link, sumac_index *sets);

/** Stores a cell of one space as a cell of another, or of the same, with numbers[node] for each node. The new
 *  numbers inside an entity must again be consecutive in one of its orientations. */
void numbering_translate(const sumac_space *space, sumac_index cell, const sumac_index *numbers,
                         sumac_space *to_space, sumac_index to_cell);

/** Gives the nodes of periodic partners one number, and closes the gaps that this leaves. */
sumac_status numbering_join_periodic(sumac_space *space, const periodic_seam *seam);

/** Sets `periodic_sides`. */
sumac_status periodic_note_sides(sumac_space *space, const periodic_seam *seam);

/** Collective. Sets `lost_boundary`, after the sides are noted. */
sumac_status periodic_note_boundary(sumac_space *space);

/** Refuses several components on a mesh with a pair that is no translation. */
sumac_status periodic_check_components(const sumac_mesh *mesh, int components);
