#include "mesh/subset.h"

#include <string.h>

#include "mesh/origins.h"
#include "mesh/periodic/table.h"
#include "mesh/tags.h"
#include "mesh/tensor/hanging.h"

sumac_status mesh_descend_from(const sumac_mesh *model, sumac_mesh *made)
{
    made->rounding = model->rounding;
    made->periodic = periodic_table_retain(model->periodic);
    made->bodies = model->bodies;
    made->choices = model->choices;
    made->root_fingerprint = mesh_root_fingerprint(model);
    const sumac_status status = ALLOCATE(made->origins, made->n_cells);
    return status ? status : mesh_tags_inherit(model->tags, &made->tags);
}

sumac_status mesh_start_like(const sumac_mesh *model, const int64_t *counts, sumac_mesh **made)
{
    const sumac_status status = mesh_allocate_like(model, counts, made);
    return status ? status : mesh_descend_from(model, *made);
}

sumac_status mesh_finish_from_links(sumac_mesh *made)
{
    midpoint *table = NULL;
    sumac_status status = hanging_table_create(made, &table);
    free(made->hanging_links);
    made->hanging_links = NULL;
    made->n_hanging_links = 0;
    if (!status) status = mesh_connect_cells(made, table);
    free(table);
    return status ? status : mesh_settle_tags(made);
}

/* `kept` has 1 + the new number of each cell, or 0 if it is left out. */
static sumac_status copy_cells(const sumac_mesh *mesh, const sumac_index *kept, bool same_vertices,
                               sumac_mesh *made)
{
    const int dim = mesh->dim;
    sumac_index *numbers = NULL;
    sumac_status status = ALLOCATE(numbers, mesh->n_vertices);
    for (sumac_index vertex = 0; !status && same_vertices && vertex < mesh->n_vertices; vertex++)
        numbers[vertex] = ++made->n_vertices;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        if (!kept[cell]) continue;
        const int64_t to = kept[cell] - 1;
        made->origins[to] = origin_of(mesh, cell);
        if (curved_nodes_of(made, to)) mesh_cell_nodes(mesh, cell, curved_nodes_of(made, to));
        for (int k = 0, n = shape_corners(mesh_shape_of(mesh, cell)); k < n; k++) {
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

sumac_status mesh_extract(const sumac_mesh *mesh, sumac_index count, const sumac_index *cells,
                          sumac_mesh **made)
{
    sumac_index *kept = NULL;
    sumac_status status = ALLOCATE(kept, mesh->n_cells);
    int64_t counts[MESH_MAX_BLOCKS] = {0};
    for (sumac_index k = 0; !status && k < count; k++) {
        const sumac_index cell = cells ? cells[k] : k;
        kept[cell] = k + 1;
        counts[mesh_block_of(mesh, cell) - mesh->blocks]++;
    }
    if (!status) status = mesh_start_like(mesh, counts, made);
    if (!status) status = copy_cells(mesh, kept, !cells, *made);
    if (!status) status = ALLOCATE((*made)->hanging_links, mesh->n_hanging_links);
    for (int64_t i = 0; !status && i < mesh->n_hanging_links; i++) {
        mesh_link link = mesh->hanging_links[i];
        link.cell = kept[link.cell] - 1;
        link.source = kept[link.source] - 1;
        if (link.cell >= 0 && link.source >= 0) (*made)->hanging_links[(*made)->n_hanging_links++] = link;
    }
    for (int kind = 0; kind < TAG_KINDS; kind++)
        for (int64_t i = 0; !status && i < mesh->tags->lists[kind].n_members; i++) {
            tag_member member = mesh->tags->lists[kind].members[i];
            member.place.cell = kept[member.place.cell] - 1;
            if (member.place.cell >= 0)
                status = tag_list_add(&(*made)->tags->lists[kind], member.tag, member.place);
        }
    free(kept);
    return status ? status : mesh_finish_from_links(*made);
}
