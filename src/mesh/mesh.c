/* A mesh's lifetime, and the questions that callers ask of it. */
#include <inttypes.h>
#include <string.h>

#include "core/options.h"
#include "core/threads.h"
#include "mesh/origins.h"
#include "mesh/part.h"
#include "mesh/periodic/table.h"
#include "mesh/side.h"
#include "mesh/tags.h"

sumac_status mesh_check_cell_count(const reference_cell *shape, int64_t n_cells)
{
    sumac_index narrow = 0;
    const sumac_status status = index_narrow(n_cells, "cells", &narrow);
    if (status || n_cells * shape_sides(shape) / 2 < SUMAC_INDEX_MAX) return status;
    return FAIL(SUMAC_ERROR_LIMIT, "the faces of %" PRId64 " cells do not fit 32-bit local indices", n_cells);
}

static sumac_status append_block(sumac_mesh *mesh, const raw_block *given)
{
    cell_block *block = &mesh->blocks[mesh->n_blocks++];
    const int64_t n_cells = given->n_cells;
    block->first_cell = mesh->n_cells;
    mesh->dim = given->shape->dim;
    sumac_status status = mesh_check_cell_count(given->shape, n_cells);
    if (!status) status = index_narrow(block->first_cell + n_cells, "cells", &mesh->n_cells);
    block->n_cells = mesh->n_cells - block->first_cell;
    if (!status) status = element_create_geometry(given->shape, given->geometry_degree, &block->geometry);
    if (!status) status = ALLOCATE(block->entities[0], n_cells * shape_corners(given->shape));
    if (!status && given->geometry_degree > 1)
        status = ALLOCATE(block->nodes, n_cells * block->geometry->n_dofs * mesh->dim);
    return status;
}

sumac_status mesh_allocate(int n_blocks, const raw_block *blocks, sumac_mesh **mesh)
{
    sumac_mesh *made = NULL;
    sumac_status status = ALLOCATE(made, 1);
    for (int b = 0; !status && b < n_blocks; b++) status = append_block(made, &blocks[b]);
    if (status) sumac_mesh_destroy(made);
    *mesh = status ? NULL : made;
    return status;
}

sumac_status mesh_allocate_like(const sumac_mesh *model, const int64_t *counts, sumac_mesh **mesh)
{
    raw_block blocks[MESH_MAX_BLOCKS] = {0};
    for (int b = 0; b < model->n_blocks; b++)
        blocks[b] =
            (raw_block){model->blocks[b].geometry->cell, model->blocks[b].geometry->degree, counts[b], NULL};
    return mesh_allocate(model->n_blocks, blocks, mesh);
}

sumac_status mesh_require_tensor(const sumac_mesh *mesh, const char *what)
{
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++)
        if (!block->geometry->cell->tensor)
            return FAIL(SUMAC_ERROR_UNSUPPORTED,
                        "a mesh with %s does not support %s: that needs quadrilaterals or hexahedra",
                        block->geometry->cell->plural, what);
    return SUMAC_OK;
}

sumac_mesh *mesh_retain(const sumac_mesh *mesh)
{
    owners_add(&mesh->owners);
    return (sumac_mesh *)mesh;
}

void sumac_mesh_destroy(sumac_mesh *mesh)
{
    if (!mesh || !owners_remove(&mesh->owners)) return;
    mesh_drop_topology(mesh);
    for (cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        element_destroy(block->geometry);
        free(block->entities[0]);
        free(block->nodes);
    }
    free(mesh->masks);
    free(mesh->hanging_links);
    free(mesh->vertices);
    free(mesh->mirrored);
    mesh_tags_free(mesh->tags);
    periodic_table_release(mesh->periodic);
    free(mesh->origins);
    if (mesh->part) mesh->part->destroy(mesh->part);
    free(mesh);
}

static void bound_points(int dim, int64_t n, const double *points, sumac_mesh_info *info)
{
    for (int64_t i = 0; i < n; i++)
        for (int a = 0; a < dim; a++) {
            const double x = points[i * dim + a];
            if (x < info->lower[a]) info->lower[a] = x;
            if (x > info->upper[a]) info->upper[a] = x;
        }
}

sumac_status sumac_mesh_get_info(const sumac_mesh *mesh, sumac_mesh_info *info)
{
    if (!mesh) return info_refuse(info, REQUIRE(mesh));
    sumac_mesh_info ours = {.dim = mesh->dim,
                            .cell_type =
                                mesh->n_blocks > 1 ? SUMAC_MIXED : mesh->blocks[0].geometry->cell->type,
                            .cells = mesh->n_cells,
                            .vertices = mesh->n_vertices,
                            .cell_tags = mesh->tags->lists[SUMAC_CELL_TAGS].n_tags,
                            .face_tags = mesh->tags->lists[SUMAC_FACE_TAGS].n_tags,
                            .global_cells = mesh_global_cells(mesh),
                            .periodic_pairs = mesh->periodic ? mesh->periodic->n_pairs : 0,
                            .node_tags = mesh->tags->lists[SUMAC_NODE_TAGS].n_tags,
                            .blocks = mesh->n_blocks};
    for (sumac_index cell = 0; cell < mesh->n_cells; cell++) {
        ours.boundary_faces += __builtin_popcount(mesh->boundary_sides[cell]);
        ours.hanging_cells += mesh->masks && mesh->masks[cell];
    }
    for (int a = 0; mesh->n_vertices && a < mesh->dim; a++) ours.lower[a] = ours.upper[a] = mesh->vertices[a];
    bound_points(mesh->dim, mesh->n_vertices, mesh->vertices, &ours);
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        if (block->geometry->degree > ours.geometry_degree) ours.geometry_degree = block->geometry->degree;
        if (block->nodes)
            bound_points(mesh->dim, (int64_t)block->n_cells * block->geometry->n_dofs, block->nodes, &ours);
    }
    return INFO_WRITE(info, ours);
}

sumac_status sumac_mesh_get_block(const sumac_mesh *mesh, int position, sumac_block_info *info)
{
    if (!mesh) return info_refuse(info, REQUIRE(mesh));
    if (position < 0 || position >= mesh->n_blocks)
        return info_refuse(info,
                           FAIL(SUMAC_ERROR_ARGUMENT, "position %d is out of range: the mesh has %d blocks",
                                position, mesh->n_blocks));
    const cell_block *block = &mesh->blocks[position];
    const sumac_block_info ours = {.cell_type = block->geometry->cell->type,
                                   .geometry_degree = block->geometry->degree,
                                   .name = block->geometry->cell->name,
                                   .first_cell = block->first_cell,
                                   .cells = block->n_cells};
    return INFO_WRITE(info, ours);
}

sumac_status mesh_check_cell(const sumac_mesh *mesh, int64_t cell)
{
    if (cell >= 0 && cell < mesh->n_cells) return SUMAC_OK;
    return FAIL(SUMAC_ERROR_ARGUMENT, "cell %" PRId64 " is out of range: the mesh has %d cells", cell,
                mesh->n_cells);
}

static void map_point(const cell_map *map, vec3 reference, double *position)
{
    const vec3 image = vec3_add(map->origin, 1, cell_map_evaluate(map, reference, NULL));
    memcpy(position, image.x, map->geometry->cell->dim * sizeof *position);
}

sumac_status sumac_mesh_map_points(const sumac_mesh *mesh, int64_t cell, int64_t n, const double *reference,
                                   double *positions)
{
    sumac_status status = REQUIRE(mesh);
    if (!status && n > 0) status = REQUIRE(reference);
    if (!status && n > 0) status = REQUIRE(positions);
    if (!status) status = mesh_check_cell(mesh, cell);
    if (status) return status;
    if (n < 0) return FAIL(SUMAC_ERROR_ARGUMENT, "the number of points is negative: %" PRId64, n);
    cell_map map;
    cell_map_load(mesh, cell, &map);
    for (int64_t i = 0; i < n; i++)
        map_point(&map, vec3_load(mesh->dim, reference + i * mesh->dim), positions + i * mesh->dim);
    return SUMAC_OK;
}

sumac_status mesh_check_cell_array(const sumac_mesh *mesh, int64_t n_cells, const void *array,
                                   const char *what)
{
    if (n_cells != mesh->n_cells)
        return FAIL(SUMAC_ERROR_ARGUMENT, "the array of %s is for %" PRId64 " cells, but the mesh has %d",
                    what, n_cells, mesh->n_cells);
    if (n_cells > 0 && !array) return FAIL(SUMAC_ERROR_ARGUMENT, "the array of %s is NULL", what);
    return SUMAC_OK;
}

sumac_status sumac_mesh_get_centres(const sumac_mesh *mesh, int64_t n_cells, double *centres)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = mesh_check_cell_array(mesh, n_cells, centres, "centres");
    if (status) return status;
#pragma omp parallel for num_threads(threads_if(n_cells > MESH_PARALLEL_MINIMUM))
    for (int64_t cell = 0; cell < n_cells; cell++) {
        cell_map map;
        cell_map_load(mesh, cell, &map);
        map_point(&map, shape_centre(map.geometry->cell), centres + cell * mesh->dim);
    }
    return SUMAC_OK;
}

sumac_status sumac_mesh_get_levels(const sumac_mesh *mesh, int64_t n_cells, int32_t *levels)
{
    sumac_status status = REQUIRE(mesh);
    if (!status) status = mesh_check_cell_array(mesh, n_cells, levels, "levels");
    for (int64_t cell = 0; !status && cell < n_cells; cell++)
        levels[cell] = mesh->origins ? mesh->origins[cell].level : 0;
    return status;
}
