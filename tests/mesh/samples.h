/* Meshes for the tests, and a check of hanging nodes that uses nothing but positions. */
#pragma once

#include "mesh/tensor/corners.h"
#include "support/support.h"

/** A cell with edges along the axes. Blocks share the corners that they have at one place, except that two
 *  of different `sheet` share none with x below the sample's `tip`. */
typedef struct {
    double lower[3];
    double upper[3];
    int sheet;
} brick;

typedef vec3 point_map(vec3 point);

typedef struct {
    int dim;
    int degree;     /* default 1 */
    point_map *map; /* of the nodes; default: none */
    double tip;
    int n_blocks;
    brick blocks[600];
} sample;

/** Adds the box from `lower` to `upper`, cut into n[0] by n[1] by n[2] blocks. */
void sample_add(sample *blocks, brick box, int nx, int ny, int nz);

/** Sides in the planes x = 0 and x = 1 get the tags 1 and 2, and each cell the tag of its sheet. */
sumac_status sample_build(const sample *blocks, sumac_mesh **mesh);

/** The unit box, n cells wide, as a sample. */
sumac_mesh *mapped_box(int dim, int n, int degree, point_map *map);

/** A smooth map of the unit box onto itself that is quadratic along each axis. */
vec3 bend(vec3 point);

/** The same cells as a file of leaves would hold them: in another order, each rotated or mirrored at random,
 *  and with the nodes moved by `map`, if there is one. */
sumac_status copy_as_leaves(const sumac_mesh *mesh, point_map *map, uint64_t seed, sumac_mesh **copy);

/** Marks each cell for refining or coarsening with these chances. The caller frees the marks. */
int8_t *random_marks(const sumac_mesh *mesh, double refine, double coarsen, uint64_t *seed);

/** These replace the mesh. */
void adapt_at_random(sumac_mesh **mesh, double refine, double coarsen, uint64_t *seed);
void refine_cell(sumac_mesh **mesh, int64_t cell);

sumac_mesh_info info_of(const sumac_mesh *mesh);
double volume_of(const sumac_mesh *mesh);
vec3 mapped(const sumac_mesh *mesh, int64_t cell, vec3 reference);

/** For a mesh that fills the box around its nodes: the masks cover just the vertices that lie in the middle
 *  of an edge or face, links join the same places, levels differ by one at most, and the boundary is the
 *  box's. */
void assert_hanging_fits_geometry(const sumac_mesh *mesh);
