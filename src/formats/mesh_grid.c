/* A mesh as the writers take it. */
#include <string.h>

#include "core/key_table.h"
#include "formats/tag_arrays.h"
#include "formats/writers.h"
#include "mesh/cell.h"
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

/* The least vertex of the edge or face that a node lies in. It tells the two sides of a slit apart. */
static int64_t least_vertex(const sumac_mesh *mesh, int64_t cell, int place)
{
    const int p = mesh->geometry_degree;
    int fixed = 0, upper = 0;
    for (int a = 0; a < mesh->dim; a++, place /= p + 1) {
        fixed |= (place % (p + 1) % p == 0) << a;
        upper |= (place % (p + 1) == p) << a;
    }
    int64_t least = INT64_MAX;
    for (int corner = 0; corner < 1 << mesh->dim; corner++)
        if ((corner & fixed) == upper && vertices_of(mesh, cell)[corner] < least)
            least = vertices_of(mesh, cell)[corner];
    return least;
}

/* The vertices come first, and keep their numbers. Cells share another node where they agree on its bits. */
static sumac_status number_nodes(const sumac_mesh *mesh, mesh_grid *out)
{
    const int dim = mesh->dim, n = nodes_per_cell(mesh);
    int places[MESH_MAX_NODES], corners[8];
    mesh_vtk_order(dim, mesh->geometry_degree, places);
    mesh_vtk_order(dim, 1, corners);
    key_table others = {.width = dim + 1};
    sumac_status status = ALLOCATE(out->cells, (int64_t)mesh->n_cells * n);
    if (!status) status = add_point(out, mesh->vertices, mesh->n_vertices);
    for (int64_t cell = 0; !status && cell < mesh->n_cells; cell++) {
        int64_t *nodes = out->cells + cell * n;
        for (int k = 0; k < 1 << dim; k++) nodes[k] = vertices_of(mesh, cell)[corners[k]];
        for (int k = 1 << dim; !status && k < n; k++) {
            const double *x = mesh->curved_nodes + (cell * n + places[k]) * dim;
            int64_t key[4] = {least_vertex(mesh, cell, places[k])};
            memcpy(key + 1, x, dim * sizeof *x);
            status = key_table_insert(&others, key, &nodes[k]);
            nodes[k] += mesh->n_vertices;
            if (!status && nodes[k] == out->grid.n_points) status = add_point(out, x, 1);
        }
    }
    key_table_free(&others);
    return status;
}

static sumac_status add_layer(mesh_grid *out, const char *base, int layer, int columns)
{
    name_list *names = &out->array_names;
    int32_t *values = NULL;
    sumac_status status = entities_check_tag_count(out->grid.n_arrays + 1);
    if (!status) status = RESERVE(out->arrays, out->array_capacity, out->grid.n_arrays + 1);
    if (!status) status = name_list_add(names, layer ? HDF_PATH("%s_%d", base, layer + 1) : base);
    if (!status) status = ALLOCATE(values, out->grid.n_cells * columns);
    if (status) return status;
    const value_table table = {VALUES_INT32, out->grid.n_cells, columns > 1 ? columns : 0, values};
    out->arrays[out->grid.n_arrays++] = (grid_array){names->names[names->count - 1], true, table};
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
        const sumac_status status =
            array < out->grid.n_arrays ? SUMAC_OK : add_layer(out, in.base, array - in.first, in.columns);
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

sumac_status mesh_grid_create(const sumac_mesh *mesh, mesh_grid *out)
{
    const mesh_tags *tags = mesh->tags;
    *out = (mesh_grid){.grid = {.dim = mesh->dim,
                                .degree = mesh->geometry_degree,
                                .n_cells = mesh->n_cells,
                                .n_names = tags->n_names,
                                .names = tags->names,
                                .mesh = mesh}};
    sumac_status status = number_nodes(mesh, out);
    if (!status) status = add_tags(out, tags, SUMAC_CELL_TAGS, CELL_TAGS_ARRAY, 1);
    if (!status) status = add_tags(out, tags, SUMAC_FACE_TAGS, SIDE_TAGS_ARRAY, 2 * mesh->dim);
    if (!status) status = add_more_tags(out, tags);
    out->grid.points = out->points;
    out->grid.cells = out->cells;
    out->grid.arrays = out->arrays;
    return status;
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
