#include "setup/corners.h"

#include "core/threads.h"

/* By the mesh's numbers. Padding gets the corners of its batch's first cell, and a spare entry the origin. */
static void find_corners(const cell_domain *domain, const cell_schedule *schedule, uint32_t *corners)
{
    const reference_cell *shape = domain_shape(domain);
    const sumac_index *rows = schedule->rows;
#pragma omp parallel for num_threads(threads_available())
    for (int64_t position = 0; position < schedule_positions(schedule); position++) {
        const sumac_index row =
            rows[rows[position] < 0 ? position - position % schedule->batch_cells : position];
        const sumac_index *vertices = vertices_of(domain->mesh, domain_cell(domain, row));
        for (int k = 0; k < CORNER_RECORD; k++)
            corners[position * CORNER_RECORD + k] =
                (uint32_t)vertices[k > 0 && k <= shape->dim ? shape->axis_corners[k - 1] : 0];
    }
}

/* Appends a vertex as the n-th, and returns the index of its first coordinate. */
static uint32_t append_vertex(const sumac_mesh *mesh, int64_t vertex, int64_t n, corner_lists *out)
{
    const int64_t group = n / VERTEX_GROUP * VERTEX_GROUP * mesh->dim, index = group + n % VERTEX_GROUP;
    for (int64_t i = 0; i < mesh->dim; i++)
        out->vertices[index + i * VERTEX_GROUP] = mesh->vertices[vertex * mesh->dim + i];
    out->n_numbers = group + (int64_t)VERTEX_GROUP * mesh->dim;
    return (uint32_t)index;
}

sumac_status corner_lists_create(const cell_domain *domain, const cell_schedule *schedule, corner_lists *out)
{
    *out = (corner_lists){0};
    const sumac_mesh *mesh = domain->mesh;
    const int64_t count = schedule_positions(schedule) * CORNER_RECORD;
    const int64_t most = ((int64_t)mesh->n_vertices + VERTEX_GROUP) * mesh->dim;
    uint32_t *indices = NULL; /* [the mesh's vertex]: its index + 1, or 0 */
    sumac_status status = index_narrow(most, "coordinates of vertices", &(sumac_index){0});
    if (!status) status = ALLOCATE(indices, mesh->n_vertices);
    if (!status) status = ALLOCATE(out->corners, count);
    if (!status) status = ALLOCATE(out->vertices, most);
    if (!status) find_corners(domain, schedule, out->corners);
    for (int64_t k = 0, n_vertices = 0; k < count && !status; k++) {
        const uint32_t vertex = out->corners[k];
        if (!indices[vertex]) indices[vertex] = append_vertex(mesh, vertex, n_vertices++, out) + 1;
        out->corners[k] = indices[vertex] - 1;
    }
    free(indices);
    return status;
}

void corner_lists_free(corner_lists *lists)
{
    free(lists->corners);
    free(lists->vertices);
}
