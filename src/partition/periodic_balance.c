#include "partition/periodic_balance.h"

#include "partition/steps.h"

static void touch_face(const sumac_mesh *mesh, mesh_side face, bool *touched)
{
    sumac_index vertices[MAX_SIDE_CORNERS];
    for (int k = 0, n = side_vertices(mesh, face, vertices); k < n; k++) touched[vertices[k]] = true;
}

static sumac_status touch_periodic_faces(const sumac_mesh *mesh, named_pairs named, bool *touched)
{
    periodic_face *own = NULL;
    int64_t count = 0;
    sumac_status status = periodic_list_faces(mesh, &own, &count);
    for (int64_t i = 0; i < count; i++) touch_face(mesh, own[i].place, touched);
    free(own);
    for (int64_t k = 0; !status && k < 2 * named.count; k++) {
        const sumac_periodic_pair *pair = &named.pairs[k / 2];
        mesh_side *faces = NULL;
        status = mesh_select_sides(mesh, k % 2 ? pair->partner : pair->tag, &faces, &count);
        for (int64_t i = 0; !status && i < count; i++) touch_face(mesh, faces[i], touched);
        free(faces);
    }
    return status;
}

sumac_status ghosted_add_seam(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                              named_pairs named, ghosted_mesh *out)
{
    bool *touched = NULL, *everywhere = NULL;
    if (!status) status = ALLOCATE(touched, ghosted->mesh->n_vertices);
    if (!status) status = ALLOCATE(everywhere, ghosted->mesh->n_cells);
    if (!status) status = touch_periodic_faces(ghosted->mesh, named, touched);
    for (sumac_index cell = 0; !status && cell < ghosted->mesh->n_cells; cell++)
        everywhere[cell] = cell_has_flagged_vertex(ghosted->mesh, cell, touched);
    status = ghosted_send(comm, status, ghosted, (ghosted_route){ghosted->ranks, false, everywhere}, out);
    free(touched);
    free(everywhere);
    return status;
}

sumac_status part_seam_create(sumac_comm *comm, sumac_status status, const ghosted_mesh *ghosted,
                              named_pairs named, part_seam *out)
{
    if (status || !mesh_has_seam(ghosted->mesh, named)) return status;
    status = ghosted_add_seam(comm, status, ghosted, named, &out->ghosted);
    return status ? status : seam_create(out->ghosted.mesh, named, true, &out->seam);
}

void part_seam_free(part_seam *part)
{
    ghosted_free(&part->ghosted);
    seam_free(&part->seam);
}

sumac_status part_seam_raise(sumac_comm *comm, sumac_status status, const part_seam *part,
                             const ghosted_mesh *ghosted, bool *raised)
{
    const ghosted_mesh *all = &part->ghosted;
    if (status || !all->mesh) return status;
    bool unused = false;
    for (sumac_index cell = 0; cell < all->mesh->n_cells; cell++)
        if (all->ranks[cell] == comm_rank(comm))
            all->marks[cell] = ghosted->marks[ghosted_find(ghosted, all->numbers[cell])];
    status = ghosted_share_marks(comm, status, all, &unused);
    if (!status) status = marks_raise_across(all->mesh, &part->seam, all->marks, &unused);
    for (sumac_index cell = 0; !status && cell < all->mesh->n_cells; cell++) {
        if (all->ranks[cell] != comm_rank(comm)) continue;
        int8_t *mark = &ghosted->marks[ghosted_find(ghosted, all->numbers[cell])];
        *raised |= all->marks[cell] != *mark;
        *mark = all->marks[cell];
    }
    return status;
}
