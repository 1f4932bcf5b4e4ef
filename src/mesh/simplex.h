/* What only simplices need in a mesh. */
#pragma once

#include "mesh/tensor/bernstein.h"

/** See node_order_vtk. */
void triangle_vtk_order(const element *geometry, int *local);

/** Cuts the unit square into positive triangles. Points `corners` at [count][MAX_CORNERS] of the square's
 *  corners, and returns the count. */
int square_triangles(const uint8_t **corners);

/** Tabulates an element at a grid of n equally spaced points along each axis of the unit cube, which is
 *  collapsed onto the simplex by x = u (1 - v) (1 - w), y = v (1 - w), z = w. */
sumac_status simplex_tables_on_grid(const element *geometry, int n, element_tables *tables);

/** As bernstein_differentiate, for the columns of J as functions of u, v and w. Those have degree p - 1 along
 * each axis, so both the tables and `grid` must have p points on each. */
jacobian simplex_differentiate(const element_tables *tables, const bernstein_grid *grid, const vec3 *nodes,
                               bernstein slopes[3][3]);

/** The least sine of the angles of the triangle onto which J maps the reference cell, over that of 60
 * degrees. */
double triangle_scaled_jacobian(const jacobian *j);
