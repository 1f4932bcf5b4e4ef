/* A part, cut out of a mesh that holds more. */
#include "partition/steps.h"

/* Keeps the rank's cells, and those that share a vertex with one. */
static sumac_status trim(const ghosted_mesh *ghosted, int rank, ghosted_mesh *out)
{
    const sumac_mesh *mesh = ghosted->mesh;
    sumac_index *cells = NULL, count = 0;
    bool *touched = NULL;
    sumac_status status = ALLOCATE(cells, mesh->n_cells);
    if (!status) status = ALLOCATE(touched, mesh->n_vertices);
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        for (int k = 0; ghosted->ranks[cell] == rank && k < shape_corners(mesh_shape_of(mesh, cell)); k++)
            touched[vertices_of(mesh, cell)[k]] = true;
    for (sumac_index cell = 0; !status && cell < mesh->n_cells; cell++)
        if (cell_has_flagged_vertex(mesh, cell, touched)) cells[count++] = cell;
    free(touched);
    if (!status && count == mesh->n_cells && mesh->origins) out->mesh = mesh_retain(mesh);
    if (!status && !out->mesh) status = mesh_extract(mesh, count, cells, &out->mesh);
    if (!status) status = ghosted_allocate(out);
    for (sumac_index k = 0; !status && k < count; k++) {
        out->numbers[k] = ghosted->numbers[cells[k]];
        out->ranks[k] = ghosted->ranks[cells[k]];
    }
    free(cells);
    return status;
}

static sumac_status take_own_cells(mesh_part *part, sumac_mesh **made)
{
    const sumac_mesh *ghosted = part->ghosted.mesh;
    sumac_index count = 0;
    sumac_status status = ALLOCATE(part->own, ghosted->n_cells);
    for (sumac_index cell = 0; !status && cell < ghosted->n_cells; cell++)
        if (part->ghosted.ranks[cell] == comm_rank(part->comm)) part->own[count++] = cell;
    if (!status) status = mesh_extract(ghosted, count, part->own, made);
    if (!status && ghosted->masks && !(*made)->masks) status = ALLOCATE((*made)->masks, count);
    for (sumac_index k = 0; !status && k < count; k++) {
        (*made)->boundary_sides[k] = ghosted->boundary_sides[part->own[k]];
        if (ghosted->masks) (*made)->masks[k] = ghosted->masks[part->own[k]];
    }
    return status;
}

static void part_destroy(mesh_part *part)
{
    if (!part) return;
    sumac_comm_destroy(part->comm);
    ghosted_free(&part->ghosted);
    free(part->own);
    free(part);
}

sumac_status part_create(sumac_comm *comm, const ghosted_mesh *ghosted, int64_t n_cells, sumac_mesh **part)
{
    mesh_part *ours = NULL;
    sumac_status status = ALLOCATE(ours, 1);
    if (!status) *ours = (mesh_part){.comm = comm_retain(comm), .n_cells = n_cells, .destroy = part_destroy};
    if (!status) status = trim(ghosted, comm_rank(comm), &ours->ghosted);
    if (!status) status = take_own_cells(ours, part);
    if (!status) (*part)->part = ours;
    if (status) part_destroy(ours);
    return status;
}
