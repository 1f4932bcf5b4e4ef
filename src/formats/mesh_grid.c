/* A mesh as the writers take it, and the public call that writes one. */
#include <string.h>

#include "core/key_table.h"
#include "formats/periodic.h"
#include "formats/tag_arrays.h"
#include "formats/writers.h"
#include "mesh/tags.h"

static sumac_status add_point(output_grid *out, const double *x, int64_t count)
{
    const int dim = out->dim;
    const sumac_status status = RESERVE(out->points, out->point_capacity, (out->n_points + count) * dim);
    if (status || !count) return status;
    memcpy(out->points + out->n_points * dim, x, count * dim * sizeof *x);
    out->n_points += count;
    return SUMAC_OK;
}

/* Cells share a node where they agree on its bits, and on the least vertex of the entity that it lies inside.
 * That tells the two sides of a slit apart. */
static sumac_status number_cell(const element *geometry, const int *vtk_order,
                                const reference_entity *const *entities, int64_t cell, key_table *others,
                                int64_t *points, output_grid *out)
{
    const sumac_mesh *mesh = out->mesh;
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
        if (!status && points[k] == out->n_points) status = add_point(out, x, 1);
    }
    return status;
}

/* The vertices come first, and keep their numbers. */
static sumac_status number_nodes(const sumac_mesh *mesh, output_grid *out)
{
    key_table others = {.width = mesh->dim + 1};
    int64_t *points = out->cells;
    sumac_status status = add_point(out, mesh->vertices, mesh->n_vertices);
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        const element *geometry = block->geometry;
        const reference_entity *entities[MESH_MAX_NODES]; /* the entity that each node lies inside */
        int vtk_order[MESH_MAX_NODES];
        node_order_list(ORDER_VTK, geometry, geometry->n_dofs, vtk_order);
        for (int d = 0; d <= mesh->dim; d++)
            for (int i = 0; i < geometry->cell->n_entities[d]; i++)
                for (int m = 0; m < geometry->entity_dofs[d][i].count; m++)
                    entities[geometry->entity_dofs[d][i].dofs[m]] = &geometry->cell->entities[d][i];
        for (int64_t i = 0; !status && i < block->n_cells; i++, points += geometry->n_dofs)
            status = number_cell(geometry, vtk_order, entities, block->first_cell + i, &others, points, out);
    }
    key_table_free(&others);
    return status;
}

sumac_status grid_add_array(output_grid *out, const char *name, bool on_cells, value_type type, int columns,
                            void **values)
{
    const int64_t rows = on_cells ? out->n_cells : out->n_points;
    if (RESERVE(out->arrays, out->array_capacity, out->n_arrays + 1)) return SUMAC_ERROR_MEMORY;
    *values = memory_allocate(size_product(rows, columns), value_size(type));
    grid_array *array = &out->arrays[out->n_arrays++];
    *array = (grid_array){"", on_cells, {type, rows, columns > 1 ? columns : 0, *values}};
    (void)snprintf(array->name, sizeof array->name, "%s", name);
    return *values ? SUMAC_OK : SUMAC_ERROR_MEMORY;
}

/** Arrays of one name, with "_2", "_3" and so on after the first. */
typedef struct {
    const char *base;
    int columns;
    int64_t first; /* among the grid's arrays */
} layers;

/* The entry at this cell and column in the first layer that still has 0 there. */
static sumac_status find_free_entry(output_grid *out, layers in, sumac_index cell, int column,
                                    int32_t **entry)
{
    *entry = NULL;
    for (int64_t array = in.first; !*entry || **entry; array++) {
        void *values = NULL;
        sumac_status status = entities_check_tag_count(array + 1);
        if (!status && array == out->n_arrays)
            status = grid_add_array(
                out, array > in.first ? HDF_PATH("%s_%d", in.base, (int)(array - in.first) + 1) : in.base,
                true, VALUES_INT32, in.columns, &values);
        if (status) return status;
        *entry = (int32_t *)out->arrays[array].table.values + (int64_t)cell * in.columns + column;
    }
    return SUMAC_OK;
}

/* With `more`, adds the tags that only MORE_TAGS_ARRAY can hold, and otherwise the others. */
static sumac_status add_tags(output_grid *out, int kind, bool more, layers in)
{
    const tag_list *list = &out->mesh->tags->lists[kind];
    for (int64_t i = 0; i < list->n_members; i++) {
        const tag_member member = list->members[i];
        if (more != (kind == SUMAC_NODE_TAGS || member.tag == 0 || member.place.side & SIDE_INWARD)) continue;
        int32_t *entry = NULL;
        const sumac_status status =
            find_free_entry(out, in, member.place.cell, more ? 0 : member.place.side, &entry);
        if (status) return status;
        if (more) memcpy(entry, (int32_t[]){1 + kind, member.tag, member.place.side}, sizeof(int32_t[3]));
        if (!more) *entry = member.tag;
    }
    return SUMAC_OK;
}

sumac_status grid_create(const sumac_mesh *mesh, int degree, output_grid *out)
{
    *out = (output_grid){.dim = mesh->dim, .n_cells = mesh->n_cells, .mesh = mesh};
    if (ALLOCATE(out->blocks, mesh->n_blocks)) return SUMAC_ERROR_MEMORY;
    int sides = 0;
    for (const cell_block *block = mesh->blocks; block < mesh->blocks + mesh->n_blocks; block++) {
        const reference_cell *shape = block->geometry->cell;
        const int nodes = degree ? lagrange_size(shape, degree) : block->geometry->n_dofs;
        out->blocks[out->n_blocks++] =
            (grid_block){.type = shape->type, .nodes = nodes, .n_cells = block->n_cells};
        out->n_nodes += (int64_t)block->n_cells * nodes;
        if (shape_sides(shape) > sides) sides = shape_sides(shape);
    }
    sumac_status status = ALLOCATE(out->cells, out->n_nodes);
    if (!status) status = add_tags(out, SUMAC_CELL_TAGS, false, (layers){CELL_TAGS_ARRAY, 1, 0});
    if (!status)
        status = add_tags(out, SUMAC_FACE_TAGS, false, (layers){SIDE_TAGS_ARRAY, sides, out->n_arrays});
    const layers more = {MORE_TAGS_ARRAY, MORE_TAGS_COLUMNS, out->n_arrays};
    for (int kind = 0; !status && kind < TAG_KINDS; kind++) status = add_tags(out, kind, true, more);
    return status;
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

void grid_free(output_grid *out)
{
    for (int i = 0; i < out->n_arrays; i++) free((void *)out->arrays[i].table.values);
    free(out->arrays);
    free(out->points);
    free(out->cells);
    free(out->pyramids);
    free(out->blocks);
}

sumac_status sumac_mesh_write(const sumac_mesh *mesh, const char *path, const sumac_write_options *options)
{
    if (REQUIRE(mesh) || REQUIRE(path)) return SUMAC_ERROR_ARGUMENT;
    output_grid flat;
    sumac_status status = grid_create(mesh, 0, &flat);
    if (!status) status = number_nodes(mesh, &flat);
    if (!status) status = grid_write(&flat, path, options);
    grid_free(&flat);
    return status ? name_fail_about(path, status) : SUMAC_OK;
}
