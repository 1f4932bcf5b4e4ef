/* How cells meet where they share no face: they hang, touch, coincide or overlap. */
#pragma once

#include "mesh/tensor/hanging.h"

/** Refuses values that are out of range. */
sumac_status mesh_choose(sumac_coincident coincident, sumac_overlap overlap, mesh_choices *choices);

/** For oriented cells without topology: makes one vertex of those that coincident faces have at one place.
 *  Vertices keep their order. `numbers` gives each old vertex's new number, and is the caller's to free. */
sumac_status mesh_merge_coincident(sumac_mesh *mesh, sumac_index **numbers);

/** For cells with topology: links those that hang, refuses those that touch without fitting or that overlap,
 * and fills mesh->bodies. Cells that are `conforming` by construction are one body, and are not searched. */
sumac_status mesh_fit_cells(sumac_mesh *mesh, const vertex_cells *around, bool conforming);

/** Refuses a mesh with coincident faces whose meaning the caller has not chosen. All ranks agree. */
sumac_status mesh_check_coincident(const sumac_mesh *mesh);

/** A step of mesh_fit_cells. Refuses a quadrilateral face that meets triangles, and two pairs of triangles
 * that meet with their diagonals crossed. */
sumac_status mesh_check_diagonals(const sumac_mesh *mesh, const vertex_cells *around);

/** A step of mesh_fit_cells. Refuses a vertex that lies in a boundary face of its own body, unless it is at a
 * corner, hangs on an edge, or belongs to the other side of a crack. `bodies` has the body of each vertex.
 * `table` has the hanging vertices, and is NULL if the mesh has shapes on which none can hang. */
sumac_status mesh_check_contacts(const sumac_mesh *mesh, const vertex_cells *around, const midpoint *table,
                                 const sumac_index *bodies);
