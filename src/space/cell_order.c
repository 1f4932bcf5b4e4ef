#include "space/cell_order.h"

#include "core/threads.h"
#include "mesh/point_tree.h"

static cell_box box_of_cell(const sumac_mesh *mesh, sumac_index cell)
{
    const double *curved = curved_nodes_of(mesh, cell);
    const sumac_index *vertices = vertices_of(mesh, cell);
    bounds around = bounds_empty();
    for (int64_t i = 0, n = mesh_block_of(mesh, cell)->geometry->n_dofs; i < n; i++)
        bounds_include(&around, curved ? vec3_load(mesh->dim, curved + i * mesh->dim)
                                       : vertex_position(mesh, vertices[i]));
    cell_box box = {.cell = cell};
    for (int a = 0; a < 3; a++) {
        box.centre[a] = (around.lower.x[a] + around.upper.x[a]) / 2;
        box.width[a] = (float)(around.upper.x[a] - around.lower.x[a]);
    }
    return box;
}

sumac_status cell_order_find(const sumac_mesh *mesh, sumac_index *order)
{
    cell_box *boxes = NULL;
    const sumac_status status = ALLOCATE(boxes, mesh->n_cells);
    if (status) return status;
#pragma omp parallel num_threads(threads_if(mesh->n_cells > ORDER_TASK_CELLS))
    {
#pragma omp for
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++) boxes[cell] = box_of_cell(mesh, cell);
#pragma omp single
        for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++)
            (block->geometry->cell->tensor ? curve_order : bisection_order)(
                boxes + block->first_cell, block->n_cells, order + block->first_cell);
    }
    free(boxes);
    return SUMAC_OK;
}
