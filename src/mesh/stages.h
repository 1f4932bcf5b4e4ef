/* The steps that fill a mesh, shared by building and adapting. */
#pragma once

#include "mesh/cell.h"
#include "mesh/raw.h"

/** A mesh with room for its cells' vertices and curved nodes, and nothing else. It ignores blocks->cells. */
sumac_status mesh_allocate(int n_blocks, const raw_block *blocks, sumac_mesh **mesh);

/** The same with the shapes and degrees of `model`, and with counts[b] cells in block b. */
sumac_status mesh_allocate_like(const sumac_mesh *model, const int64_t *counts, sumac_mesh **mesh);

/** Refuses a count of cells, or the least count of faces that it implies, past 32-bit indices. */
sumac_status mesh_check_cell_count(const reference_cell *shape, int64_t n_cells);

/** Fails unless a caller's array of `n_cells` entries fits the mesh. */
sumac_status mesh_check_cell_array(const sumac_mesh *mesh, int64_t n_cells, const void *array,
                                   const char *what);

/** Refuses tangled and flat cells. Mirrors and counts those that are inside out; see mesh->mirrored. */
sumac_status mesh_orient_cells(sumac_mesh *mesh, int64_t *n_mirrored);

/** The corners of all cells together. */
static inline int64_t mesh_corner_count(const sumac_mesh *mesh)
{
    int64_t count = 0;
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++)
        count += (int64_t)block->n_cells * shape_corners(block->geometry->cell);
    return count;
}

/** The cells around vertex v are cells[start[v] .. start[v + 1]), in rising order. */
typedef struct {
    int64_t *start;
    sumac_index *cells;
} vertex_cells;

sumac_status vertex_cells_create(const sumac_mesh *mesh, vertex_cells *around);
void vertex_cells_free(vertex_cells *around);

static inline int64_t valence(const vertex_cells *around, int64_t vertex)
{
    return around->start[vertex + 1] - around->start[vertex];
}

/** The first cell that has an edge or a face with these n vertices, in any order, or else -1. In place of a
 * side, an edge in 3D gives its index in the cell. */
mesh_side vertex_cells_find(const vertex_cells *around, const sumac_mesh *mesh, int n,
                            const sumac_index *vertices);

/** Numbers edges and faces, and refuses cells that do not fit together. Every face that has one cell is left
 *  in `boundary_sides`, whether it hangs or not. */
sumac_status mesh_number_topology(sumac_mesh *mesh, const vertex_cells *around);

/** Frees all that mesh_number_topology made, which may then run again. */
void mesh_drop_topology(sumac_mesh *mesh);

/** For each vertex, whether it is on one of the `boundary_sides`. The caller frees `flags`. */
sumac_status mesh_flag_boundary_vertices(const sumac_mesh *mesh, bool **flags);
