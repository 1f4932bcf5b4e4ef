/* What only simplices need in a mesh. */
#pragma once

#include "mesh/tags.h"
#include "mesh/tensor/bernstein.h"

/** See node_order_vtk. */
void triangle_vtk_order(const element *geometry, int *local);

/** Tabulates an element at a grid of n equally spaced points along each axis of the unit cube, which is
 *  collapsed onto the simplex by x = u (1 - v) (1 - w), y = v (1 - w), z = w. */
sumac_status simplex_tables_on_grid(const element *geometry, int n, element_tables *tables);

/** As bernstein_differentiate, for the columns of J as functions of u, v and w. Those have degree p - 1 along
 * each axis, so both the tables and `grid` must have p points on each. */
jacobian simplex_differentiate(const element_tables *tables, const bernstein_grid *grid, const vec3 *nodes,
                               bernstein slopes[3][3]);

/** Of the simplex onto which J maps the reference cell: the least determinant of the unit edges at a corner,
 * over that of a regular simplex. In 2D that is the least sine of the angles, over that of 60 degrees. */
double simplex_scaled_jacobian(int dim, const jacobian *j);

/** Among simplices, the vertices of a boundary also span edges and cells that cut a corner or cross a neck.
 * So of the members of a sorted list that hold only corners, the sides in the boundary get HOLDS_ALL, and
 * those whose corners all lie on such sides of the same tag get HOLDS_CHORD. The others stay ambiguous. */
sumac_status node_list_find_chords(const sumac_mesh *mesh, tag_list *list);
