/* A mesh as the writers take it, and the public call that writes one. */
#include <string.h>

#include "core/key_table.h"
#include "formats/hdf_tags.h"
#include "formats/periodic.h"
#include "formats/writers.h"
#include "mesh/tags.h"

static sumac_status add_point(mesh_grid *out, const double *x, int64_t count)
{
    const int dim = out->grid.dim;
    const sumac_status status = RESERVE(out->points, out->point_capacity, (out->grid.n_points + count) * dim);
    if (status || !count) return status;
    memcpy(out->points + out->grid.n_points * dim, x, count * dim * sizeof *x);
    out->grid.n_points += count;
    return SUMAC_OK;
}

/* Cells share a node where they agree on its bits, and on the least vertex of the entity that it lies inside.
 * That tells the two sides of a slit apart. */
static sumac_status number_cell(const element *geometry, const int *vtk_order,
                                const reference_entity *const *entities, int64_t cell, key_table *others,
                                int64_t *points, mesh_grid *out)
{
    const sumac_mesh *mesh = out->grid.mesh;
    const sumac_index *vertices = vertices_of(mesh, cell);
    sumac_status status = SUMAC_OK;
    for (int k = 0; !status && k < geometry->n_dofs; k++) {
        const reference_entity *entity = entities[vtk_order[k]];
        int64_t key[4] = {INT64_MAX};
        for (int corner = 0; corner < shape_corners(entity->shape); corner++)
            if (vertices[entity->corners[corner]] < key[0]) key[0] = vertices[entity->corners[corner]];
        points[k] = key[0];
        if (!entity->shape->dim) continue;
        const double *x = curved_nodes_of(mesh, cell) + (int64_t)vtk_order[k] * mesh->dim;
        memcpy(key + 1, x, mesh->dim * sizeof *x);
        status = key_table_insert(others, key, &points[k]);
        points[k] += mesh->n_vertices;
        if (!status && points[k] == out->grid.n_points) status = add_point(out, x, 1);
    }
    return status;
}

/* The vertices come first, and keep their numbers. */
static sumac_status number_nodes(const sumac_mesh *mesh, mesh_grid *out)
{
    key_table others = {.width = mesh->dim + 1};
    int64_t *points = out->cells;
    sumac_status status = add_point(out, mesh->vertices, mesh->n_vertices);
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        const element *geometry = block->geometry;
        const reference_entity *entities[MESH_MAX_NODES]; /* the entity that each node lies inside */
        int vtk_order[MESH_MAX_NODES];
        node_order_vtk(geometry, vtk_order);
        for (int d = 0; d <= mesh->dim; d++)
            for (int i = 0; i < geometry->cell->n_entities[d]; i++)
                for (int m = 0; m < geometry->entity_dofs[d][i].count; m++)
                    entities[geometry->entity_dofs[d][i].dofs[m]] = &geometry->cell->entities[d][i];
        for (int64_t i = 0; !status && i < block->n_cells; i++, points += geometry->n_dofs)
            status = number_cell(geometry, vtk_order, entities, block->first_cell + i, &others, points, out);
    }
    out->grid.points = out->points;
    key_table_free(&others);
    return status;
}

sumac_status mesh_grid_add_array(mesh_grid *out, const char *name, bool on_cells, value_type type,
                                 int columns, void **values)
{
    name_list *names = &out->array_names;
    const int64_t rows = on_cells ? out->grid.n_cells : out->grid.n_points;
    sumac_status status = RESERVE(out->arrays, out->array_capacity, out->grid.n_arrays + 1);
    out->grid.arrays = out->arrays;
    if (!status) status = name_list_add(names, name);
    if (!status && !(*values = memory_allocate(size_product(rows, columns), value_size(type))))
        status = SUMAC_ERROR_MEMORY;
    if (status) return status;
    const value_table table = {type, rows, columns > 1 ? columns : 0, *values};
    out->arrays[out->grid.n_arrays++] = (grid_array){names->names[names->count - 1], on_cells, table};
    return SUMAC_OK;
}

/** Arrays of one name, with "_2", "_3" and so on after the first. */
typedef struct {
    const char *base;
    int columns;
    int first; /* among the grid's arrays */
} layers;

/* The entry at this cell and column in the first layer that still has 0 there. */
static sumac_status find_free_entry(mesh_grid *out, layers in, sumac_index cell, int column, int32_t **entry)
{
    *entry = NULL;
    for (int array = in.first; !*entry || **entry; array++) {
        void *values = NULL;
        sumac_status status = entities_check_tag_count(array + 1);
        if (!status && array == out->grid.n_arrays)
            status = mesh_grid_add_array(
                out, array > in.first ? HDF_PATH("%s_%d", in.base, array - in.first + 1) : in.base, true,
                VALUES_INT32, in.columns, &values);
        if (status) return status;
        *entry = (int32_t *)out->arrays[array].table.values + (int64_t)cell * in.columns + column;
    }
    return SUMAC_OK;
}

static bool needs_more_tags(int kind, tag_member member)
{
    return kind == SUMAC_NODE_TAGS || member.tag == 0 || member.place.side & SIDE_INWARD;
}

static sumac_status add_tags(mesh_grid *out, const mesh_tags *tags, int kind, const char *base, int columns)
{
    const layers in = {base, columns, out->grid.n_arrays};
    const tag_list *list = &tags->lists[kind];
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < list->n_members; i++) {
        const tag_member member = list->members[i];
        int32_t *entry = NULL;
        if (needs_more_tags(kind, member)) continue;
        status = find_free_entry(out, in, member.place.cell, member.place.side, &entry);
        if (!status) *entry = member.tag;
    }
    return status;
}

static sumac_status add_more_tags(mesh_grid *out, const mesh_tags *tags)
{
    const layers in = {MORE_TAGS_ARRAY, MORE_TAGS_COLUMNS, out->grid.n_arrays};
    sumac_status status = SUMAC_OK;
    for (int kind = 0; kind < TAG_KINDS; kind++)
        for (int64_t i = 0; !status && i < tags->lists[kind].n_members; i++) {
            const tag_member member = tags->lists[kind].members[i];
            int32_t *row = NULL;
            if (!needs_more_tags(kind, member)) continue;
            status = find_free_entry(out, in, member.place.cell, 0, &row);
            if (!status)
                memcpy(row, (int32_t[]){1 + kind, member.tag, member.place.side}, sizeof(int32_t[3]));
        }
    return status;
}

sumac_status mesh_grid_create(const sumac_mesh *mesh, int degree, mesh_grid *out)
{
    *out = (mesh_grid){
        .grid = {.dim = mesh->dim, .blocks = out->blocks, .n_cells = mesh->n_cells, .mesh = mesh}};
    int sides = 0;
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        const reference_cell *shape = block->geometry->cell;
        const int nodes = degree ? lagrange_size(shape, degree) : block->geometry->n_dofs;
        out->blocks[out->grid.n_blocks++] =
            (grid_block){.type = shape->type, .nodes = nodes, .n_cells = block->n_cells};
        out->grid.n_nodes += (int64_t)block->n_cells * nodes;
        if (shape_sides(shape) > sides) sides = shape_sides(shape);
    }
    sumac_status status = ALLOCATE(out->cells, out->grid.n_nodes);
    out->grid.cells = out->cells;
    if (!status) status = add_tags(out, mesh->tags, SUMAC_CELL_TAGS, CELL_TAGS_ARRAY, 1);
    if (!status) status = add_tags(out, mesh->tags, SUMAC_FACE_TAGS, SIDE_TAGS_ARRAY, sides);
    return status ? status : add_more_tags(out, mesh->tags);
}

void grid_write_extras(const output_grid *grid, hdf_output *out)
{
    const mesh_tags *tags = grid->mesh->tags;
    const int64_t n = tags->n_names;
    const char **names = NULL;
    int32_t *numbers = NULL; /* and after them the dimensions */
    if (!out->status && n) out->status = ALLOCATE(names, n);
    if (!out->status && n) out->status = ALLOCATE(numbers, 2 * n);
    for (int64_t i = 0; numbers && i < n; i++) {
        names[i] = tags->names[i].name;
        numbers[i] = tags->names[i].tag;
        numbers[n + i] = tag_name_dimension(&tags->names[i], grid->dim);
    }
    if (numbers) {
        hdf_write_texts(out, TAG_NAMES_GROUP "/names", n, names);
        hdf_write(out, TAG_NAMES_GROUP "/numbers", (value_table){VALUES_INT32, n, 0, numbers});
        hdf_write(out, TAG_NAMES_GROUP "/dimensions", (value_table){VALUES_INT32, n, 0, numbers + n});
    }
    free((void *)names);
    free(numbers);
    periodic_write(grid->mesh, out);
}

void mesh_grid_free(mesh_grid *out)
{
    for (int i = 0; i < out->grid.n_arrays; i++) free((void *)out->arrays[i].table.values);
    free(out->arrays);
    free(out->points);
    free(out->cells);
    name_list_free(&out->array_names);
    *out = (mesh_grid){0};
}

sumac_status sumac_mesh_write(const sumac_mesh *mesh, const char *path, const sumac_write_options *options)
{
    if (REQUIRE(mesh) || REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    mesh_grid flat;
    sumac_status status = mesh_grid_create(mesh, 0, &flat);
    if (!status) status = number_nodes(mesh, &flat);
    if (!status) status = grid_write(&flat.grid, path, options);
    mesh_grid_free(&flat);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}
