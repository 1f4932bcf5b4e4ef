/* Meshes of every shape, and of mixed ones, that fill the box from 0 to n on each axis. */
#pragma once

#include <sumac/sumac.h>

/** How the unit squares or cubes are cut. */
typedef enum {
    LATTICE_TRIANGLES,  /* in two, along random diagonals */
    LATTICE_MIXED_2D,   /* every other square is left whole */
    LATTICE_TETRAHEDRA, /* in twelve around the centre, with random diagonals on the faces */
    LATTICE_PRISMS,     /* in two, along a random diagonal for each column */
    LATTICE_PYRAMIDS,   /* in six around the centre */
    LATTICE_MIXED_3D,   /* all four shapes, if n is at least 2 */
    LATTICE_KINDS
} lattice_kind;

/** Those that are not straight have the degree 2. All fill the same box. */
typedef enum {
    LATTICE_STRAIGHT,
    LATTICE_CURVED,
    LATTICE_CURVED_AT_WALL /* only below y = 1 */
} lattice_bend;

static inline int lattice_dim(lattice_kind kind)
{
    return kind < LATTICE_TETRAHEDRA ? 2 : 3;
}

/** Each cell is rotated or mirrored at random, and the points are in no order. The sides of the box are
 *  tagged 1 to 6, and opposite ones are cut alike. The nodes on y = 1 have the tag 9. */
sumac_mesh *lattice_create(lattice_kind kind, int n, lattice_bend bend, uint64_t seed);
