/* The cells around each vertex, and the search among them for an edge or a face. */
#include "core/threads.h"
#include "mesh/stages.h"

/** Goes through one of `n_slices` runs of the cells, and advances next[vertex] for each corner. Unless
 * `cells` is NULL, it puts the cell there first. */
static inline void sweep_slice(const sumac_mesh *mesh, int64_t slice, int64_t n_slices, int64_t *next,
                               sumac_index *cells)
{
    const int64_t end = mesh->n_cells * (slice + 1) / n_slices;
    for (int64_t cell = mesh->n_cells * slice / n_slices; cell < end;) {
        const cell_block *block = mesh_block_of(mesh, cell);
        const int n = shape_corners(block->geometry->cell);
        const int64_t block_end = block->first_cell + block->n_cells,
                      stop = end < block_end ? end : block_end;
        for (const sumac_index *vertex = vertices_of(mesh, cell); cell < stop; cell++)
            for (int k = 0; k < n; k++, vertex++) {
                if (stop - cell > 16) __builtin_prefetch(&next[vertex[32]]);
                if (stop - cell > 16 && cells) __builtin_prefetch(&cells[next[vertex[16]]]);
                if (cells) cells[next[*vertex]] = (sumac_index)cell;
                next[*vertex]++;
            }
    }
}

/** Each slice has a counter for every vertex, and all of those may take as much memory as the lists. */
static int count_slices(const sumac_mesh *mesh)
{
    const int64_t most = mesh_corner_count(mesh) / (2 * (int64_t)mesh->n_vertices + 1) + 1;
    const int threads = threads_if(mesh->n_cells > MESH_PARALLEL_MINIMUM);
    return most < threads ? (int)most : threads;
}

/* A counting sort, in which each thread takes a slice of the cells. */
sumac_status vertex_cells_create(const sumac_mesh *mesh, vertex_cells *around)
{
    const int n_slices = count_slices(mesh);
    const int64_t n = mesh->n_vertices;
    int64_t *next = NULL; /* [n_slices][n_vertices] */
    sumac_status status = ALLOCATE(around->start, n + 1);
    if (!status) status = ALLOCATE(around->cells, mesh_corner_count(mesh));
    if (!status) status = ALLOCATE(next, n_slices * n);
    if (status) return status;
#pragma omp parallel for num_threads(n_slices)
    for (int slice = 0; slice < n_slices; slice++) sweep_slice(mesh, slice, n_slices, next + slice * n, NULL);
    for (int64_t vertex = 0, total = 0; vertex < n; around->start[++vertex] = total)
        for (int slice = 0; slice < n_slices; slice++) {
            const int64_t count = next[slice * n + vertex];
            next[slice * n + vertex] = total;
            total += count;
        }
#pragma omp parallel for num_threads(n_slices)
    for (int slice = 0; slice < n_slices; slice++)
        sweep_slice(mesh, slice, n_slices, next + slice * n, around->cells);
    free(next);
    return SUMAC_OK;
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
