/* Meshes for the tests of spaces and colorings. All fill the box from 0 to `n` on each axis. */
#pragma once

#include <sumac/sumac.h>

/** How many ways a cell can be turned. */
int turn_count(int dim);

/** Two unit cells side by side along x, each turned in its own way. */
sumac_mesh *two_turned_cells(int dim, int first_turn, int second_turn);

/** Unit cells, turned and ordered at random. */
sumac_mesh *shuffled_lattice(int dim, int n, uint64_t seed);

/** Each unit cell is cut into simplices, and each of those into dim + 1 cells, turned and ordered at random.
 */
sumac_mesh *unstructured_mesh(int dim, int n, uint64_t seed);

int64_t cell_count(const sumac_mesh *mesh);
