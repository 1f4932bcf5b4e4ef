/* Meshes of the unit square with triangles. They reach the library as Gmsh files. */
#pragma once

#include <sumac/sumac.h>

/** A grid of n x n distorted squares, of which the first `split_columns` are each cut into two triangles. The
 * cells start at random corners, and some are mirrored. With a geometry of degree 2 the inner edges are
 * curved. The sides x-, x+, y-, y+ are tagged 1 to 4, and the cells of the odd rows 7. */
sumac_mesh *triangle_mesh(int n, int split_columns, int geometry_degree);
