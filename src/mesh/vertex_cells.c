/* The cells around each vertex, and the search among them for an edge or a face. */
#include "mesh/stages.h"

sumac_status vertex_cells_create(const sumac_mesh *mesh, vertex_cells *around)
{
    const cell_block *const end = mesh->blocks + mesh->n_blocks;
    sumac_status status = ALLOCATE(around->start, (int64_t)mesh->n_vertices + 2);
    if (status) return status;
    int64_t *next = around->start + 1;
    for (const cell_block *block = mesh->blocks; block < end; block++)
        for (int64_t i = (int64_t)block->n_cells * shape_corners(block->geometry->cell) - 1; i >= 0; i--)
            next[block->entities[0][i] + 1]++;
    for (sumac_index v = 0; v < mesh->n_vertices; v++) next[v + 1] += next[v];
    status = ALLOCATE(around->cells, next[mesh->n_vertices]);
    for (const cell_block *block = mesh->blocks; !status && block < end; block++) {
        const int n = shape_corners(block->geometry->cell);
        const sumac_index *vertex = block->entities[0], *last = vertex + (int64_t)block->n_cells * n;
        for (sumac_index cell = block->first_cell; vertex < last; cell++)
            for (int k = 0; k < n; k++, vertex++) {
                if (last - vertex > 32) {
                    __builtin_prefetch(&next[vertex[32]]);
                    __builtin_prefetch(&around->cells[next[vertex[16]]]);
                }
                around->cells[next[*vertex]++] = cell;
            }
    }
    return status;
}

void vertex_cells_free(vertex_cells *around)
{
    free(around->start);
    free(around->cells);
    *around = (vertex_cells){0};
}

/** The edge or face that has just these n vertices, or -1. */
static inline int find_entity(const sumac_mesh *mesh, int64_t cell, int n, const sumac_index *vertices)
{
    unsigned corners = 0;
    for (int k = 0; k < n; k++) {
        const int corner = corner_of(mesh, cell, vertices[k]);
        if (corner < 0) return -1;
        corners |= 1U << corner;
    }
    return shape_find_entity(mesh_shape_of(mesh, cell), n == 2 ? 1 : 2, corners);
}

bool cell_has_edge(const sumac_mesh *mesh, int64_t cell, sumac_index a, sumac_index b)
{
    return find_entity(mesh, cell, 2, (sumac_index[]){a, b}) >= 0;
}

mesh_side vertex_cells_find(const vertex_cells *around, const sumac_mesh *mesh, int n,
                            const sumac_index *vertices)
{
    sumac_index pivot = vertices[0];
    for (int k = 1; k < n; k++)
        if (valence(around, vertices[k]) < valence(around, pivot)) pivot = vertices[k];
    for (int64_t i = around->start[pivot]; i < around->start[pivot + 1]; i++) {
        const int side = find_entity(mesh, around->cells[i], n, vertices);
        if (side >= 0) return (mesh_side){around->cells[i], side};
    }
    return (mesh_side){-1, 0};
}
