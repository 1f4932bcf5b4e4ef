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

static void order_blocks(const sumac_mesh *mesh, const sumac_index *layers, cell_box *boxes,
                         sumac_index *order)
{
#pragma omp parallel num_threads(threads_if(mesh->n_cells > ORDER_TASK_CELLS))
    {
#pragma omp for
        for (sumac_index cell = 0; cell < mesh->n_cells; cell++) boxes[cell] = box_of_cell(mesh, cell);
#pragma omp single
        for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
            const sumac_index first = block->first_cell;
            if (block->geometry->cell->tensor)
                curve_order(boxes + first, block->n_cells, order + first);
            else
                bisection_order(boxes + first, block->n_cells, layers, order + first);
        }
    }
}

sumac_status cell_order_find(const sumac_mesh *mesh, sumac_index *order)
{
    cell_box *boxes = NULL;
    sumac_index *layers = NULL;
    sumac_status status = mesh_is_tensor(mesh) ? SUMAC_OK : wall_layers_find(mesh, &layers);
    if (!status) status = ALLOCATE(boxes, mesh->n_cells);
    if (!status) order_blocks(mesh, layers, boxes, order);
    free(boxes);
    free(layers);
    return status;
}
