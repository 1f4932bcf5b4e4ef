/* In a boundary layer on a curved or slanted wall the cells are thin along no axis, so no plane separates
 * their layers. Counting the layers gives them a coordinate that does. */
#include "space/cell_order.h"

#include "core/threads.h"
#include "mesh/cell.h"
#include "mesh/stages.h"

enum {
    WALL_ASPECT = 4, /* a wall's faces are at least so many times as wide as their cells are thick */
    LEAST_WALLS = 32 /* one in so many faces of the boundary; any mesh has a few slivers there */
};

static bool is_wall(const sumac_mesh *mesh, mesh_side side)
{
    sumac_index vertices[MAX_SIDE_CORNERS] = {0};
    const double least = WALL_ASPECT * cell_thickness(mesh, side.cell);
    bool wide = true;
    for (int k = side_vertices(mesh, side, vertices) - 1; k > 0; k--)
        for (int j = 0; j < k; j++)
            wide &=
                vec3_distance(vertex_position(mesh, vertices[j]), vertex_position(mesh, vertices[k])) > least;
    return wide;
}

/* Gives the vertices of walls the level 1. Returns whether there are enough walls to matter. */
static bool mark_walls(const sumac_mesh *mesh, sumac_index *levels)
{
    int64_t n_faces = 0, n_walls = 0;
#pragma omp parallel for schedule(static, 1024) reduction(+ : n_faces, n_walls) num_threads(threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM))
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++)
        for (mesh_side side = {cell, 0}; mesh->boundary_sides[cell] >> side.side; side.side++) {
            n_faces += side_is_boundary(mesh, side);
            if (!side_is_boundary(mesh, side) || !is_wall(mesh, side)) continue;
            sumac_index vertices[MAX_SIDE_CORNERS];
            for (int k = side_vertices(mesh, side, vertices) - 1; k >= 0; k--) {
#pragma omp atomic write
                levels[vertices[k]] = 1;
            }
            n_walls++;
        }
    return n_walls * LEAST_WALLS > n_faces;
}

/* A breadth-first search. A cell lies in the layer of the first vertex from which it is reached. */
static sumac_status count_layers(const sumac_mesh *mesh, sumac_index *levels, sumac_index *layers)
{
    vertex_cells around = {0};
    sumac_index *queue = NULL, tail = 0;
    sumac_status status = ALLOCATE(queue, mesh->n_vertices);
    if (!status) status = vertex_cells_create(mesh, &around);
    for (sumac_index vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        if (levels[vertex]) queue[tail++] = vertex;
    for (sumac_index head = 0; head < tail; head++)
        for (int64_t i = around.start[queue[head]]; i < around.start[queue[head] + 1]; i++) {
            const sumac_index cell = around.cells[i];
            if (layers[cell]) continue;
            layers[cell] = levels[queue[head]];
            const sumac_index *vertices = vertices_of(mesh, cell);
            for (int k = 0; k < shape_corners(mesh_shape_of(mesh, cell)); k++) {
                if (levels[vertices[k]]) continue;
                levels[vertices[k]] = layers[cell] + 1;
                queue[tail++] = vertices[k];
            }
        }
    vertex_cells_free(&around);
    free(queue);
    return status;
}

sumac_status wall_layers_find(const sumac_mesh *mesh, sumac_index **layers)
{
    sumac_index *levels = NULL; /* [n_vertices]: 1 + the steps from a wall, or 0 until it is reached */
    *layers = NULL;
    sumac_status status = ALLOCATE(levels, mesh->n_vertices);
    if (!status && mark_walls(mesh, levels)) status = ALLOCATE(*layers, mesh->n_cells);
    if (*layers) status = count_layers(mesh, levels, *layers);
    free(levels);
    return status;
}
