/* The geometry of one cell, of any shape. */
#pragma once

#include "mesh/mesh.h"
#include "mesh/vec3.h"

static inline vec3 vertex_position(const sumac_mesh *mesh, int64_t vertex)
{
    return vec3_load(mesh->dim, mesh->vertices + vertex * mesh->dim);
}

/** The mean of a reference cell's corners. */
static inline vec3 shape_centre(const reference_cell *shape)
{
    vec3 centre;
    shape_entity_centre(shape, shape->entities[shape->dim], centre.x);
    return centre;
}

/** A point of the reference cell near x, and x itself if that lies inside. */
vec3 shape_clamp(const reference_cell *shape, vec3 x);

/** A cell's map from its reference cell. The nodes are relative to the first corner, so that a mesh far from
 *  the origin loses no digits. */
typedef struct {
    const element *geometry;
    vec3 origin;
    vec3 nodes[MESH_MAX_NODES];
} cell_map;

void cell_map_load(const sumac_mesh *mesh, int64_t cell, cell_map *map);

/** The image of a reference point, relative to the map's origin. `derivatives` may be NULL. */
vec3 cell_map_evaluate(const cell_map *map, vec3 reference, jacobian *derivatives);

/** Newton's method for the reference point whose image is `target`, from the guess in `reference`. Returns
 * whether it found one in the cell, to within 1e-7. */
bool cell_map_locate(const cell_map *map, vec3 target, vec3 *reference);

/** Tabulates an element at a grid of n >= 2 equally spaced points along each axis of the unit cube, collapsed
 * onto its shape. */
sumac_status cell_tables_on_cube(const element *geometry, int n, element_tables *tables);

/** The image of an entity's centre in the reference cell. */
vec3 cell_entity_middle(const sumac_mesh *mesh, int64_t cell, cell_entity entity);

/** The mean of a cell's corners, which names its place in messages. */
vec3 cell_centre(const sumac_mesh *mesh, int64_t cell);

/** The least height of the parallelepipeds that the edges at each corner span. */
double cell_thickness(const sumac_mesh *mesh, int64_t cell);

/** Points closer than this count as one, among cells of this size whose coordinates are off by `noise`. */
static inline double same_place_tolerance(double size, double noise)
{
    return 1e-4 * size + (noise < 1e-2 * size ? noise : 1e-2 * size);
}

/** Prefetches the corners of a cell that a loop will soon reach, if there is such a cell.
 *  Unless it is inlined first, GCC drops the call as having no effect. */
static inline __attribute__((always_inline)) void cell_prefetch(const sumac_mesh *mesh, int64_t cell)
{
    if (cell >= mesh->n_cells) return;
    const sumac_index *vertices = vertices_of(mesh, cell);
    for (int corner = 0, n = shape_corners(mesh_shape_of(mesh, cell)); corner < n; corner++) {
        const double *x = mesh->vertices + (int64_t)vertices[corner] * mesh->dim;
        __builtin_prefetch(x);
        __builtin_prefetch(x + mesh->dim - 1);
    }
}

/** Words for a message, such as "(0.31, 1.2)" and "cell 412 near (0.31, 1.2)". */
typedef struct {
    char text[128];
} phrase;

phrase point_phrase(int dim, vec3 point);
phrase cell_phrase(const sumac_mesh *mesh, int64_t cell);
