#include "mesh/subset.h"

#include <string.h>

#include "mesh/origins.h"
#include "mesh/periodic/table.h"
#include "mesh/tags.h"
#include "mesh/tensor/hanging.h"

sumac_status mesh_start_like(const sumac_mesh *model, int64_t n_cells, sumac_mesh **made)
{
    sumac_status status = mesh_allocate(model->dim, model->geometry_degree, n_cells, made);
    if (status) return status;
    (*made)->rounding = model->rounding;
    (*made)->periodic = periodic_table_retain(model->periodic);
    (*made)->bodies = model->bodies;
    (*made)->choices = model->choices;
    (*made)->root_fingerprint = mesh_root_fingerprint(model);
    status = ALLOCATE((*made)->origins, n_cells);
    if (!status) status = ALLOCATE((*made)->masks, n_cells);
    return status ? status : mesh_tags_inherit(model->tags, &(*made)->tags);
}

sumac_status mesh_finish_from_links(sumac_mesh *made)
{
    midpoint *table = NULL;
    sumac_status status = made->n_hanging_links ? ALLOCATE(table, made->n_vertices) : SUMAC_OK;
    if (table) hanging_list_vertices(made, table);
    free(made->masks);
    free(made->hanging_links);
    made->masks = NULL;
    made->hanging_links = NULL;
    made->n_hanging_links = 0;
    if (!status) status = hanging_connect_cells(made, table);
    free(table);
    return status ? status : mesh_settle_tags(made);
}

/* `places` has 1 + the new number of each cell that is kept, and 0 for the others. */
static sumac_status copy_cells(const sumac_mesh *mesh, const sumac_index *places, bool same_vertices,
                               sumac_mesh *made)
{
    const int dim = mesh->dim, n_corners = 1 << dim;
    sumac_index *numbers = NULL;
    sumac_status status = ALLOCATE(numbers, mesh->n_vertices);
    for (sumac_index vertex = 0; !status && same_vertices && vertex < mesh->n_vertices; vertex++)
        numbers[vertex] = ++made->n_vertices;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        if (!places[cell]) continue;
        const int64_t to = places[cell] - 1;
        made->origins[to] = origin_of(mesh, cell);
        made->masks[to] = mesh->masks ? mesh->masks[cell] : 0;
        if (mesh->curved_nodes)
            mesh_cell_nodes(mesh, cell, made->curved_nodes + to * nodes_per_cell(mesh) * dim);
        for (int k = 0; k < n_corners; k++) {
            sumac_index *number = &numbers[vertices_of(mesh, cell)[k]];
            if (!*number) *number = ++made->n_vertices;
            vertices_of(made, to)[k] = *number - 1;
        }
    }
    if (!status) status = ALLOCATE(made->vertices, (int64_t)made->n_vertices * dim);
    for (int64_t vertex = 0; !status && vertex < mesh->n_vertices; vertex++)
        if (numbers[vertex])
            memcpy(made->vertices + (int64_t)(numbers[vertex] - 1) * dim, mesh->vertices + vertex * dim,
                   dim * sizeof(double));
    free(numbers);
    return status;
}

static sumac_status copy_links(const sumac_mesh *mesh, const sumac_index *places, sumac_mesh *made)
{
    const sumac_status status = ALLOCATE(made->hanging_links, mesh->n_hanging_links);
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++) {
        mesh_link link = mesh->hanging_links[i];
        link.cell = places[link.cell] - 1;
        link.source = places[link.source] - 1;
        if (link.cell >= 0 && link.source >= 0) made->hanging_links[made->n_hanging_links++] = link;
    }
    return status;
}

static sumac_status copy_tags(const tag_list *list, const sumac_index *places, tag_list *made)
{
    sumac_status status = SUMAC_OK;
    for (int64_t i = 0; !status && i < list->n_members; i++) {
        const tag_member member = list->members[i];
        if (places[member.place.cell])
            status =
                tag_list_add(made, member.tag, (mesh_side){places[member.place.cell] - 1, member.place.side});
    }
    return status;
}

sumac_status mesh_extract(const sumac_mesh *mesh, sumac_index count, const sumac_index *cells,
                          sumac_mesh **made)
{
    sumac_index *places = NULL;
    sumac_status status = ALLOCATE(places, mesh->n_cells);
    for (sumac_index k = 0; !status && k < count; k++) places[cells ? cells[k] : k] = k + 1;
    if (!status) status = mesh_start_like(mesh, count, made);
    if (!status) status = copy_cells(mesh, places, !cells, *made);
    if (!status) status = copy_links(mesh, places, *made);
    for (int kind = 0; !status && kind < TAG_KINDS; kind++)
        status = copy_tags(&mesh->tags->lists[kind], places, &(*made)->tags->lists[kind]);
    free(places);
    return status ? status : mesh_finish_from_links(*made);
}
