/* A part, cut out of a mesh that holds more. */
#include <string.h>

#include "mesh/periodic/table.h"
#include "mesh/tags.h"
#include "partition/steps.h"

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
static sumac_status copy_cells(const sumac_mesh *mesh, const sumac_index *places, sumac_mesh *made)
{
    const int dim = mesh->dim, n_corners = 1 << dim;
    sumac_index *numbers = NULL;
    sumac_status status = ALLOCATE(numbers, mesh->n_vertices);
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

/* `cells` rise. */
static sumac_status extract(const sumac_mesh *mesh, sumac_index count, const sumac_index *cells,
                            sumac_mesh **made)
{
    sumac_index *places = NULL;
    sumac_status status = ALLOCATE(places, mesh->n_cells);
    for (sumac_index k = 0; !status && k < count; k++) places[cells[k]] = k + 1;
    if (!status) status = mesh_start_like(mesh, count, made);
    if (!status) status = copy_cells(mesh, places, *made);
    if (!status) status = copy_links(mesh, places, *made);
    for (int kind = 0; !status && kind < TAG_KINDS; kind++)
        status = copy_tags(&mesh->tags->lists[kind], places, &(*made)->tags->lists[kind]);
    free(places);
    return status ? status : mesh_finish_from_links(*made);
}

static sumac_status list_neighbourhood(const ghosted_mesh *wide, int rank, sumac_index *cells,
                                       sumac_index *count)
{
    const sumac_mesh *mesh = wide->mesh;
    bool *touched = NULL;
    const sumac_status status = ALLOCATE(touched, mesh->n_vertices);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int k = 0; wide->ranks[cell] == rank && k < 1 << mesh->dim; k++)
            touched[vertices_of(mesh, cell)[k]] = true;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++) {
        bool near = false;
        for (int k = 0; k < 1 << mesh->dim; k++) near |= touched[vertices_of(mesh, cell)[k]];
        if (near) cells[(*count)++] = cell;
    }
    free(touched);
    return status;
}

static sumac_status trim(const ghosted_mesh *wide, int rank, ghosted_mesh *out)
{
    sumac_index *cells = NULL, count = 0;
    sumac_status status = ALLOCATE(cells, wide->mesh->n_cells);
    if (!status) status = list_neighbourhood(wide, rank, cells, &count);
    if (!status && count == wide->mesh->n_cells && wide->mesh->origins) out->mesh = mesh_retain(wide->mesh);
    if (!status && !out->mesh) status = extract(wide->mesh, count, cells, &out->mesh);
    if (!status) status = wide_allocate(out);
    for (sumac_index k = 0; !status && k < count; k++) {
        out->numbers[k] = wide->numbers[cells[k]];
        out->ranks[k] = wide->ranks[cells[k]];
    }
    free(cells);
    return status;
}

static sumac_status take_own_cells(mesh_part *part, sumac_mesh **made)
{
    const sumac_mesh *wide = part->wide.mesh;
    sumac_index count = 0;
    sumac_status status = ALLOCATE(part->own, wide->n_cells);
    for (sumac_index cell = 0; !status && cell < wide->n_cells; cell++)
        if (part->wide.ranks[cell] == comm_rank(part->comm)) part->own[count++] = cell;
    if (!status) status = extract(wide, count, part->own, made);
    if (!status && wide->masks && !(*made)->masks) status = ALLOCATE((*made)->masks, count);
    for (sumac_index k = 0; !status && k < count; k++) {
        (*made)->boundary_sides[k] = wide->boundary_sides[part->own[k]];
        if (wide->masks) (*made)->masks[k] = wide->masks[part->own[k]];
    }
    return status;
}

sumac_status part_create(sumac_comm *comm, const ghosted_mesh *wide, int64_t n_cells, sumac_mesh **part)
{
    mesh_part *ours = NULL;
    sumac_mesh *made = NULL;
    sumac_status status = ALLOCATE(ours, 1);
    if (!status) *ours = (mesh_part){.comm = comm_retain(comm), .n_cells = n_cells};
    if (!status) status = trim(wide, comm_rank(comm), &ours->wide);
    if (!status) status = take_own_cells(ours, &made);
    if (status) {
        mesh_part_free(ours);
        sumac_mesh_destroy(made);
    } else {
        made->part = ours;
        *part = made;
    }
    return status;
}

void mesh_part_free(mesh_part *part)
{
    if (!part) return;
    sumac_comm_destroy(part->comm);
    ghosted_free(&part->wide);
    free(part->own);
    free(part);
}
