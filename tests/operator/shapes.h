/* Meshes of the unit square or cube in cells of any shape. They reach the library as a caller's arrays. */
#pragma once

#include <sumac/mesh.h>

typedef enum {
    TRIANGLES,
    MIXED_2D, /* triangles and quadrilaterals */
    TETRAHEDRA,
    PRISMS,
    PYRAMIDS,
    MIXED_3D, /* those three, and hexahedra; it takes 2 cubes a side to have all */
    SHAPE_SETS
} shape_set;

typedef enum {
    CELLS_AFFINE,        /* of unequal sizes */
    CELLS_STRAIGHT,      /* the inner vertices are moved, so only simplices stay affine */
    CELLS_CURVED,        /* of geometry degree 2 */
    CELLS_PARTLY_CURVED, /* affine up to x = 1/2, and curved beyond; it takes 2 cubes a side to have both */
    CELL_FORMS
} cell_form;

extern const char *const shape_set_names[SHAPE_SETS];

static inline int shape_set_dim(shape_set shapes)
{
    return shapes < TETRAHEDRA ? 2 : 3;
}

/** A grid of n^dim squares or cubes, each cut into 2 triangles, 6 tetrahedra, 2 prisms, 3 pyramids, or in a
 * mixed mesh in one of several ways. The cells start at random corners, and half are mirrored.
 *
 * The sides x-, x+, ... are tagged 1 to 2 dim. The layers along the last axis have the cell tags 6 and 7 in
 * turn, and the faces between the first two layers have the tag 9, with normals along that axis. */
sumac_mesh *shape_mesh(shape_set shapes, int n, cell_form form);
