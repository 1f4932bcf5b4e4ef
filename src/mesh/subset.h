/* Meshes that take their cells from another one, and keep its root, tags and periodic pairs. The caller
 * destroys `made` also after a failure. */
#pragma once

#include "mesh/mesh.h"

/** A mesh with the blocks and the kinds of tags of `model`, and with counts[b] cells in block b. It has room
 * for the cells' vertices, nodes and origins. */
sumac_status mesh_start_like(const sumac_mesh *model, const int64_t *counts, sumac_mesh **made);

/** The same for a mesh that was just allocated, with any blocks. */
sumac_status mesh_descend_from(const sumac_mesh *model, sumac_mesh *made);

/** Finds the topology and the masks of such a mesh once it is filled, and settles its tags. It must have been
 *  given those of the model's hanging links whose two cells it has. */
sumac_status mesh_finish_from_links(sumac_mesh *made);

/** A mesh of `count` of the cells, whose numbers rise. Vertices are numbered as the cells reach them. With
 * NULL for `cells` it is a copy of all cells, whose vertices keep their numbers. */
sumac_status mesh_extract(const sumac_mesh *mesh, sumac_index count, const sumac_index *cells,
                          sumac_mesh **made);
