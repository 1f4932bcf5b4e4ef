#include "io/sampling.h"

#include <omp.h>

#include "core/threads.h"

/** The written cells of one block. */
typedef struct {
    const element *geometry;
    int vtk_order[ELEMENT_MAX_DOFS];
    int corners[ELEMENT_MAX_DOFS]; /* for each local index, its corner plus 1, or 0 */
    int64_t *cells;                /* [cells][nodes], in the grid */
} sampled_block;

/* Cells share a point where they share a vertex, or where `nodes`, a space of their degree, shares a node.
 * Other hanging nodes are points of their own. Without `nodes` nothing is shared. `numbers` count from 1, and
 * has the vertices and then that space's unknowns. */
static void number_cell(const sampled_block *block, const sumac_space *nodes, sumac_index cell,
                        int64_t *numbers, int64_t *points, int64_t *n_points)
{
    for (int k = 0; k < block->geometry->n_dofs; k++) {
        const int local = block->vtk_order[k], corner = block->corners[local] - 1;
        int64_t own = 0, *number = &own;
        if (nodes && corner >= 0)
            number = &numbers[vertices_of(nodes->mesh, cell)[corner]];
        else if (nodes && !space_node_hangs(nodes, cell, local))
            number = &numbers[(int64_t)nodes->mesh->n_vertices + space_unknown(nodes, cell, 0, local)];
        if (!*number) *number = ++*n_points;
        points[k] = *number - 1;
    }
}

/* The points from first_points[cell] on are those that no earlier cell has. */
static sumac_status number_points(sampled_block *blocks, bool shared, int64_t *first_points, output_grid *out)
{
    const sumac_mesh *mesh = out->mesh;
    sumac_space *nodes = NULL;
    int64_t *numbers = NULL, *points = out->cells;
    sumac_status status = shared ? space_create_unjoined(mesh, blocks->geometry->degree, &nodes) : SUMAC_OK;
    if (nodes) status = ALLOCATE(numbers, (int64_t)mesh->n_vertices + space_local_unknowns(nodes));
    for (int b = 0; !status && b < mesh->n_blocks; b++) {
        blocks[b].cells = points;
        for (sumac_index i = 0, cell = mesh->blocks[b].first_cell; i < mesh->blocks[b].n_cells; i++, cell++) {
            first_points[cell] = out->n_points;
            number_cell(&blocks[b], nodes, cell, numbers, points, &out->n_points);
            points += blocks[b].geometry->n_dofs;
        }
    }
    free(numbers);
    sumac_space_destroy(nodes);
    return status;
}

/* Sets rows of `values`, [points][columns], from `field` or, with NULL, from the cells' maps. */
static sumac_status sample_block(const sumac_mesh *mesh, int b, const sampled_block *block,
                                 const int64_t *first_points, const result *field, int columns,
                                 double *values)
{
    const cell_block *cells = &mesh->blocks[b];
    const int width = field ? 1 : mesh->dim, components = field ? field->space->components : 1;
    const int64_t n = block->geometry->n_dofs;
    element_tables tables = {0};
    double *memory = NULL;
    sumac_status status = element_tables_at_nodes(field ? field->space->blocks[b].element : cells->geometry,
                                                  block->geometry, &tables);
    const int64_t share = status ? 0 : 2 * n * width + element_scratch_size(&tables, width);
    if (!status) status = ALLOCATE(memory, omp_get_max_threads() * share);
#pragma omp parallel for num_threads(threads_available())
    for (sumac_index i = 0; i < (status ? 0 : cells->n_cells); i++) {
        double *data = memory + omp_get_thread_num() * share, *sampled = data + n * width;
        const sumac_index cell = cells->first_cell + i;
        for (int component = 0; component < components; component++) {
            if (field) space_gather_cell(field->space, field->values, cell, component, data);
            if (!field) mesh_cell_nodes(mesh, cell, data);
            element_evaluate(&tables, ELEMENT_VALUES, width, data, sampled, sampled + n * width);
            for (int k = 0; k < n; k++) {
                const int64_t point = block->cells[i * n + k];
                for (int a = 0; point >= first_points[cell] && a < width; a++)
                    values[point * columns + component + a] = sampled[block->vtk_order[k] * width + a];
            }
        }
    }
    free(memory);
    element_tables_free(&tables);
    return status;
}

static sumac_status prepare_block(const reference_cell *shape, int degree, sampled_block *block)
{
    const sumac_status status = element_create_geometry(shape, degree, &block->geometry);
    if (status) return status;
    for (int k = 0; k < shape_corners(shape); k++)
        block->corners[element_corner_node(block->geometry, k)] = k + 1;
    node_order_list(ORDER_VTK, block->geometry, block->geometry->n_dofs, block->vtk_order);
    return SUMAC_OK;
}

sumac_status sample_fields(int degree, int64_t count, const result *results, output_grid *out)
{
    const sumac_mesh *mesh = out->mesh;
    sampled_block *blocks = NULL;
    int64_t *first_points = NULL;
    bool shared = true; /* in an application's numbering a function may jump anywhere */
    for (int64_t f = 0; f < count; f++) shared &= !results[f].space || !results[f].space->application_map;
    sumac_status status = ALLOCATE(first_points, mesh->n_cells);
    if (!status) status = ALLOCATE(blocks, mesh->n_blocks);
    for (int b = 0; !status && b < mesh->n_blocks; b++)
        status = prepare_block(mesh->blocks[b].geometry->cell, degree, &blocks[b]);
    if (!status) status = number_points(blocks, shared, first_points, out);
    if (!status) status = ALLOCATE(out->points, out->n_points * mesh->dim);
    for (int b = 0; !status && b < mesh->n_blocks; b++)
        status = sample_block(mesh, b, &blocks[b], first_points, NULL, mesh->dim, out->points);
    for (const result *field = results; !status && field < results + count; field++) {
        if (!field->space) continue;
        const int columns = mesh->dim == 2 && field->space->components == 2 ? 3 : field->space->components;
        void *values = NULL;
        status = grid_add_array(out, field->name, false, VALUES_FLOAT64, columns, &values);
        for (int b = 0; !status && b < mesh->n_blocks; b++)
            status = sample_block(mesh, b, &blocks[b], first_points, field, columns, values);
    }
    for (int b = 0; blocks && b < mesh->n_blocks; b++) element_destroy(blocks[b].geometry);
    free(blocks);
    free(first_points);
    return status;
}
