/* Meshes that take their cells from another one, and keep its root, tags and periodic pairs. The caller
 * destroys `made` also after a failure. */
#pragma once

#include "mesh/mesh.h"

/** A mesh like `model`, with its kinds of tags, and room for the cells' vertices, nodes and origins. */
sumac_status mesh_start_like(const sumac_mesh *model, int64_t n_cells, sumac_mesh **made);

/** Finishes such a mesh, given the masks of the whole one and those links whose two cells it has. */
sumac_status mesh_finish_from_links(sumac_mesh *made);

/** A mesh of `count` of the cells, whose numbers rise. Vertices are numbered as the cells reach them. With
 * NULL for `cells` it is a copy of all cells, whose vertices keep their numbers. */
sumac_status mesh_extract(const sumac_mesh *mesh, sumac_index count, const sumac_index *cells,
                          sumac_mesh **made);
