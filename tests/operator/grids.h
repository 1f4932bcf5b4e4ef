/* Meshes for tests, made from a grid of cells about 1 wide. They reach the library as a caller's arrays. */
#pragma once

#include <stdbool.h>
#include <sumac/base.h>

typedef enum {
    GRID_MULTILINEAR, /* vertices moved at random */
    GRID_AFFINE,      /* sheared */
    GRID_CURVED,      /* of geometry degree 2 */
    GRID_MIXED,       /* of degree 2, with layers along x: one affine, one multilinear, the others curved */
    GRID_RECTANGULAR, /* with unequal sides, along none of the axes */
    GRID_NEARLY_RECTANGULAR /* sheared by 1e-8 */
} grid_shape;

typedef struct {
    int dim;
    int cells[3]; /* the last is not used in 2D */
    grid_shape shape;
    uint64_t seed;

    /* The cells that are replaced by their children: bit k for cell k, x fastest, and a random share. */
    uint64_t split;
    double split_share;

    /* Cell k of the mesh has the symmetry numbered orientation(k, dim) modulo grid_orientations(dim); by
     * default at random, but never mirrored. */
    int (*orientation)(int64_t cell, int dim);
    int copies; /* of the whole grid, which do not touch; default 1 */
} grid;

/** The symmetries of a cell: 8 or 48. The first half are rotations, and 0 changes nothing. */
int grid_orientations(int dim);

sumac_mesh *grid_mesh(const grid *plan);
/** The fields of a grid, starting with its dimension. */
#define GRID_MESH(...) grid_mesh(&(grid){.dim = __VA_ARGS__})

/** The unit box, with its sides tagged 1 to 6. */
sumac_mesh *box_mesh(int dim, int cells_a_side, double perturb);

/** The unit box, cut into simplices and each of those into dim + 1 cells, so that the number of cells round
 * an edge varies. Its sides are tagged 1 to 6. A cell has the tag 7 if it lies where x > y, and 8 otherwise.
 * Each of `rounds` then refines a random `share` of the cells. */
sumac_mesh *unstructured_mesh(int dim, int rounds, double share, uint64_t seed);
