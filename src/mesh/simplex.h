/* What only simplices need in a mesh. */
#pragma once

#include "mesh/tags.h"

/** See node_order_vtk. */
void triangle_vtk_order(const element *geometry, int *local);

/** Among simplices, the vertices of a boundary also span edges and cells that cut a corner or cross a neck.
 * So of the members of a sorted list that hold only corners, the sides in the boundary get HOLDS_ALL, and
 * those whose corners all lie on such sides of the same tag get HOLDS_CHORD. The others stay ambiguous. */
sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list);
