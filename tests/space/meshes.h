/* Meshes for the tests of spaces and colorings. Those with an `n` fill the box from 0 to `n` on each
 * axis, whose sides are tagged 1 to 6. */
#pragma once

#include <stdbool.h>
#include <sumac/sumac.h>

#include "space/lattices.h"

/** How many ways a cell can be rotated. */
int rotation_count(int dim);

/** Two unit cells side by side along x, each rotated in its own way. */
sumac_mesh *two_rotated_cells(int dim, int first_rotation, int second_rotation);

/** Unit cells, rotated and ordered at random. */
sumac_mesh *shuffled_lattice(int dim, int n, uint64_t seed);

/** Each unit cell is cut into simplices, and each of those into dim + 1 cells, rotated and ordered at random.
 */
sumac_mesh *unstructured_mesh(int dim, int n, uint64_t seed);

/** Three unit cubes: the one at the origin, then its neighbours along x and y. */
sumac_mesh *l_shape(void);

/** These two destroy the mesh that they are given. */
sumac_mesh *adapted(sumac_mesh *mesh, const int8_t *marks);
sumac_mesh *adapted_at_random(sumac_mesh *mesh, int rounds, double share, uint64_t seed);

int64_t cell_count(const sumac_mesh *mesh);
/** The caller frees them. */
int32_t *levels_of(const sumac_mesh *mesh);
